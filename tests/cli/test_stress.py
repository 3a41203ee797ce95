"""The long commands on a machine that lets them down, and on floods."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from biisca import BiiscaError
from biisca.analysis.report.page import write_report
from biisca.analysis.sampling import write_sample
from biisca.detection.folder import write_model
from biisca.tables.reading import open_table
from biisca.tables.scoring import score_files
from biisca.tables.writing import write_rows

EXAMPLES = Path(__file__).parents[2] / "examples"
LABELLED = EXAMPLES / "feedback-labelled.csv"
BIISCA = [sys.executable, "-m", "biisca"]
EVALUATE = ["evaluate", LABELLED, "--model", "fast"]
OUTPUTS = {"score": "out.parquet", "report": "out.html", "sample": "out.xlsx", "adapt": "out"}
# The real command, which sends itself a signal in place of calling a function.
SIGNALLED = """
import os, pkgutil, sys
from biisca.cli.app import main
number, (owner, _, name) = int(sys.argv.pop(1)), sys.argv.pop(1).rpartition(".")
setattr(pkgutil.resolve_name(owner), name, lambda *_, **__: os.kill(os.getpid(), number))
main()
"""


def signalled(stop, function, arguments):
    command = [sys.executable, "-c", SIGNALLED, str(int(stop)), function, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows_of(path):
    with open_table(path) as table:
        return list(table.rows())


@pytest.fixture(scope="module")
def scored(detector, tmp_path_factory):
    path = tmp_path_factory.mktemp("stress") / "scored.csv"
    score_files(EXAMPLES / "feedback.csv", path, detector)
    return path


@pytest.fixture(params=OUTPUTS)
def overwriting(request, scored, detector, tmp_path):
    """The arguments of each command that writes, with an earlier output in its way."""
    output = tmp_path / OUTPUTS[request.param]
    if request.param == "adapt":
        write_model(detector.model, output)
    else:
        output.write_text("earlier")
    source = [LABELLED, "--model", "fast"] if request.param in ("score", "adapt") else [scored]
    return [request.param, *source, "-o", output, "--overwrite"]


def test_a_full_disk_gets_one_line_and_spares_the_earlier_output(overwriting, run_biisca, tmp_path):
    before = contents(tmp_path)
    done = run_biisca(*overwriting, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)))
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert done.stderr.endswith("Free some space and run again.\n")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stop_at_the_last_moment_spares_the_earlier_output(overwriting, stop, tmp_path):
    before = contents(tmp_path)
    done = signalled(stop, "shutil.copymode", overwriting)
    assert done.returncode in (130, -signal.SIGKILL) and "Traceback" not in done.stderr
    if stop == signal.SIGKILL:  # which leaves no time to clear up
        shutil.rmtree(next(tmp_path.glob(".biisca-draft-*")))
    assert contents(tmp_path) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_evaluation_prints_no_figure(stop):
    done = signalled(stop, "biisca.detection.graph:Graph.run", EVALUATE)
    assert (done.returncode, done.stdout, done.stderr.splitlines()[1:]) == (130, "", [])


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([*BIISCA, *EVALUATE], stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert done.returncode and done.stderr.splitlines()[1:] == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["score", "evaluate"])
def test_a_full_standard_output_gets_one_line(command):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*BIISCA, command, *EVALUATE[1:]], stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 1
    assert done.stderr.splitlines()[1:] == [b"biisca: No space left on device. Free some space and run again."]


def test_a_closed_standard_input_is_an_empty_one(run_biisca):
    done = run_biisca("score", "--model", "fast", preexec_fn=lambda: os.close(0))
    assert done.stderr == "biisca: There is nothing in standard input.\n"


def test_every_step_works_with_an_ascii_locale_and_no_writable_home(run_biisca, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL"))}
    environment |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "HOME": f"{os.devnull}/home"}
    folder = tmp_path / "Zürich"
    folder.mkdir()
    for arguments in [
        ("score", EXAMPLES / "conversation.csv", "-o", "é.parquet", "--model", "fast"),
        ("report", "é.parquet", "-o", "é.html"),
        ("sample", "é.parquet", "-o", "é.xlsx"),
        ("adapt", LABELLED, "-o", "modèle", "--model", "fast"),
        ("evaluate", LABELLED, "--model", "modèle"),
    ]:
        done = run_biisca(*arguments, env=environment, cwd=folder)
        assert done.returncode == 0, done.stderr
    assert [row["text"] for row in rows_of(folder / "é.parquet")] == [
        row["text"] for row in rows_of(EXAMPLES / "conversation.csv")
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a name cannot be any bytes")
def test_a_folder_whose_name_is_not_utf8_works_or_gets_one_line(detector, tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    assert score_files(LABELLED, folder / "a.csv", detector).read == 187
    with pytest.raises(BiiscaError, match="is not UTF-8"):
        score_files(LABELLED, folder / "a.parquet", detector)


def test_floods_go_through_scoring_the_report_and_a_sample(detector, tmp_path):
    floods = [piece * 40_000 for piece in ("😂", "🙄 ", "[", "](", "(", "{", "<b>", "@", "@a ")]
    write_rows(tmp_path / "in.jsonl", ["reply", "context"], [{"reply": text, "context": text} for text in floods])
    assert score_files(tmp_path / "in.jsonl", tmp_path / "scored.csv", detector).scored == len(floods)
    assert [row["reply"] for row in rows_of(tmp_path / "scored.csv")] == floods
    assert write_sample(tmp_path / "scored.csv", tmp_path / "sample.xlsx").rows == len(floods)
    assert write_report(tmp_path / "scored.csv", tmp_path / "report.html").rows == len(floods)
    assert (tmp_path / "report.html").stat().st_size < 500_000


def test_a_folder_that_a_bundled_name_hides_is_pointed_out(detector, run_biisca, tmp_path):
    write_model(detector.model, tmp_path / "fast")
    done = run_biisca("predict", "Fine.", "--model", "fast", "--json", cwd=tmp_path)
    assert (
        json.loads(done.stdout)["model"] == detector.label
        and "biisca: Using the bundled fast. For the folder here, write ./fast" in done.stderr
    )
