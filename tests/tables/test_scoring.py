"""Scoring files: the result, the summary, and runs that are stopped."""

import csv
import io
import json
import os
import resource
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import biisca
from biisca import BiiscaError
from biisca.detection.calibration import Calibration
from biisca.detection.results import Scores
from biisca.tables import journal, scoring
from biisca.tables.options import ReadOptions
from biisca.tables.scoring import score_files

EXAMPLE = Path(__file__).parents[2] / "examples" / "conversation.csv"
SCORE = [sys.executable, "-m", "biisca", "score", "--model", "fast"]
# The real command, with small batches, which sends itself a signal after the third.
SIGNALLED = """
import os, sys
from biisca.cli.app import main
from biisca.tables import journal, scoring
journal.SAVE_SECONDS, scoring._BATCH_ROWS, number, put = 0, 10, int(sys.argv.pop(1)), journal.Journal.put
calls = iter(range(1, 1000))
def put_then_signal(*arguments):
    put(*arguments)
    if next(calls) == 3:
        os.kill(os.getpid(), number)
journal.Journal.put = put_then_signal
main()
"""


def numbered(count):
    return "reply,context\n" + "".join(f"Oh good {number} more delays,Train {number}\n" for number in range(count))


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(scoring, "_BATCH_ROWS", 10)
    monkeypatch.setattr(journal, "SAVE_SECONDS", 0)


def test_the_command_scores_the_example(run_biisca, detector):
    done = run_biisca("score", EXAMPLE, "--model", "fast", "--threads", 1, env={**os.environ, "LC_ALL": "C"})
    scored = list(csv.DictReader(io.StringIO(done.stdout)))
    verdicts = detector.predict_many([row["text"] for row in scored], [row["sarcasm_context"] for row in scored])
    assert [row["sarcasm_status"] for row in scored] == [*["ok"] * 7, "marked", "empty", "not_english"]
    assert [float(row["sarcasm_probability"]) for row in scored[:8]] == pytest.approx(
        [verdict.probability for verdict in verdicts[:8]], abs=1e-3
    )
    assert [row["is_sarcastic"] for row in scored[7:]] == ["true", "", ""]
    assert {row["sarcasm_model"] for row in scored} == {detector.label}
    assert "reply = 'text', id = 'id', parent = 'parent_id'" in done.stderr
    assert f"Read 10 rows, scored 8, flagged {sum(bool(one.is_sarcastic) for one in verdicts)} " in done.stderr
    assert "8 had a context.\nStatuses: ok 7, marked 1, empty 1, not_english 1." in done.stderr


def test_a_thread_on_standard_input_is_joined_and_filtered(run_biisca):
    arguments = ["--model", "fast", "--where", "author=Mara", "--output-format", "jsonl"]
    done = run_biisca("score", *arguments, input=EXAMPLE.read_text(encoding="utf-8"))
    (row,) = map(json.loads, done.stdout.splitlines())
    assert row["sarcasm_context"].startswith("The 08:15")
    assert "Read 10 rows, kept 1, scored 1" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which file standard input is")
def test_a_file_on_standard_input_is_never_the_output(save, run_biisca):
    path = save("a.csv", numbered(2))
    with path.open() as file:
        done = run_biisca("score", "--model", "fast", "-o", path, "--overwrite", stdin=file)
    assert "would destroy an input" in done.stderr
    assert path.read_text() == numbered(2)


def test_an_endless_input_is_streamed_and_a_closed_pipe_is_quiet():
    endless = "print('reply')\nwhile True: print('Fine by me')"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", endless], **pipes) as producer,
        subprocess.Popen([*SCORE, "-"], stdin=producer.stdout, **pipes) as scorer,
    ):
        producer.stdout.close()
        assert [scorer.stdout.readline()[:10] for _ in range(2)] == [b"reply,sarc", b"Fine by me"]
        scorer.stdout.close()
        assert scorer.stderr.read().splitlines()[1:] == []


@pytest.mark.parametrize("threads", [1, 3])
def test_rows_keep_their_order_across_batches_and_inputs(save, rows, small_batches, threads):
    detector, output = biisca.load("fast", threads=threads), save("scored.jsonl")
    summary = score_files([save("a.csv", numbered(55)), save("b.txt", "word " * 20_000)], output, detector)
    scored = rows(output)
    assert [row.get("context") for row in scored] == [*(f"Train {number}" for number in range(55)), None]
    expected = detector.probabilities([row["reply"] for row in scored], [row.get("context") for row in scored])
    assert [row["sarcasm_probability"] for row in scored] == pytest.approx(expected, abs=1e-3)
    assert (summary.read, summary.with_context, summary.statuses) == (56, 55, {"ok": 55, "truncated": 1})
    assert list(output.parent.iterdir()) == [output]


def test_scoring_again_changes_nothing_even_after_a_filter(save, detector):
    once, twice = save("once.csv"), save("twice.csv")
    score_files(EXAMPLE, once, detector, ReadOptions(where=("author=Tomas",)))
    score_files(once, twice, detector)
    assert once.read_bytes() == twice.read_bytes()


def test_an_inputs_own_is_sarcastic_is_kept(save, rows, detector):
    output = save("scored.csv")
    score_files(save("a.csv", "is_sarcastic,reply\n0,Sure /s\n"), output, detector)
    assert [(row["is_sarcastic_original"], row["is_sarcastic"]) for row in rows(output)] == [("0", "true")]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_a_header_alone_gives_a_header(save, rows, detector, suffix):
    output = save(f"scored.{suffix}")
    assert score_files(save("a.csv", "id,parent_id,reply\n"), output, detector).read == 0
    assert rows(output) == []


def test_rounding_never_crosses_the_threshold(save, rows, detector, monkeypatch):
    monkeypatch.setattr(detector, "score", lambda *_: Scores(np.array([0.4999999, 0.5]), ["ok", "ok"]))
    output = save("scored.jsonl")
    score_files(save("a.csv", numbered(2)), output, detector)
    assert [(row["sarcasm_probability"], row["is_sarcastic"]) for row in rows(output)] == [
        (0.499999, False),
        (0.5, True),
    ]


def test_no_file_is_replaced_unasked_or_by_half_a_one(save, detector):
    source, output = save("a.csv", numbered(300) + "a,b,c\n"), save("scored.csv", "earlier")
    for target, overwrite, message in [
        (source, True, "destroy an input"),
        (output, False, "--overwrite"),
        (output, True, "line 302"),
        (output.with_suffix(".doc"), True, "one of csv"),
    ]:
        with pytest.raises(BiiscaError, match=message):
            score_files(source, target, detector, overwrite=overwrite)
    assert [path.read_text() for path in output.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_is_resumed(save, detector, small_batches, stop):
    source, output, unbroken = save("a.csv", numbered(95)), save("scored.csv"), save("unbroken.csv")
    command = [sys.executable, "-c", SIGNALLED, str(int(stop)), *SCORE[3:], source, "-o", output]
    stopped = subprocess.run(command, capture_output=True, text=True, check=False)
    assert stopped.returncode and "Traceback" not in stopped.stderr
    assert not output.exists()
    assert score_files(source, output, detector).resumed == 30
    score_files(source, unbroken, detector)
    assert output.read_bytes() == unbroken.read_bytes()
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize(("base_rate", "edit", "resumed"), [(None, "bad 3 ", 20), (0.41, "good 3 ", 0)])
def test_only_unchanged_rows_and_models_are_resumed(save, detector, small_batches, base_rate, edit, resumed):
    def stop(_stage, done, _share):
        if done == 30:
            raise KeyboardInterrupt

    output = save("scored.csv")
    with pytest.raises(KeyboardInterrupt):
        score_files(save("a.csv", numbered(95)), output, detector, progress=stop)
    changed = save("a.csv", numbered(95).replace("good 3 ", edit))
    assert score_files(changed, output, biisca.load("fast", base_rate=base_rate)).resumed == resumed


def test_a_run_is_not_resumed_by_other_weights_of_the_same_name(save, rows, detector, small_batches):
    def stop(_stage, done, _share):
        if done == 30:
            raise KeyboardInterrupt

    source, output = save("a.csv", numbered(45)), save("scored.csv")
    earlier = biisca.Detector(replace(detector.model, calibration=Calibration(1.0, 4.0)), name="fast")
    with pytest.raises(KeyboardInterrupt):
        score_files(source, output, earlier, progress=stop)
    assert score_files(source, output, detector).resumed == 0
    assert {row["sarcasm_model"] for row in rows(output)} == {detector.label}


def test_a_run_that_filled_the_disk_is_resumed(save, detector, small_batches):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    source, output, unbroken = save("a.csv", numbered(600)), save("scored.csv"), save("unbroken.csv")
    command = [sys.executable, "-c", SIGNALLED, "0", *SCORE[3:], source, "-o", output]
    stopped = subprocess.run(command, capture_output=True, text=True, check=False, preexec_fn=limit_files)
    assert "Free some space" in stopped.stderr
    assert score_files(source, output, detector).resumed > 0
    score_files(source, unbroken, detector)
    assert output.read_bytes() == unbroken.read_bytes()


def test_two_runs_do_not_share_an_output(save, detector):
    output, refusals = save("scored.csv"), []

    def start_another(_message):
        with pytest.raises(BiiscaError, match="Another run is writing") as refused:
            score_files(EXAMPLE, output, detector)
        refusals.append(refused)

    assert score_files(EXAMPLE, output, detector, remark=start_another).read == 10
    assert refusals


@pytest.mark.parametrize(("suffix", "room"), [("csv", 100), ("csv", 50_000), ("parquet", 50_000), ("xlsx", 50_000)])
def test_a_full_disk_gets_one_line_and_leaves_nothing(save, run_biisca, suffix, room):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    output = save(f"scored.{suffix}")
    done = run_biisca(*SCORE[3:], save("a.csv", numbered(1500)), "-o", output, preexec_fn=limit_files)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("biisca: ") and len(done.stderr.splitlines()) <= 2
    assert list(output.parent.iterdir()) == []
