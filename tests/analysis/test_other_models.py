"""Files and folders from an earlier release, whose bundled weights are gone, and models that are slow."""

import json
import time
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest

import biisca
from biisca.analysis.adapting import adapt
from biisca.analysis.evaluating import evaluate
from biisca.analysis.report.options import ReportOptions
from biisca.analysis.report.page import write_report
from biisca.analysis.report.sentiment import OwnSentiment
from biisca.analysis.sampling import write_sample
from biisca.detection.calibration import Calibration
from biisca.detection.folder import read_model, write_model
from biisca.tables import scoring
from biisca.tables.labelled import read_labelled
from biisca.tables.options import ReadOptions
from biisca.tables.scoring import score_files

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def earlier(detector):
    """Another `fast`, so like this one that only the fingerprint tells them apart."""
    calibration = detector.model.calibration
    model = replace(detector.model, calibration=Calibration(calibration.slope, calibration.intercept + 1e-6))
    return biisca.Detector(model, name="fast")


@pytest.fixture
def scored(earlier, tmp_path):
    score_files(EXAMPLES / "feedback.csv", tmp_path / "scored.csv", earlier)
    return tmp_path / "scored.csv"


@pytest.mark.parametrize("model", [None, "fast"])
def test_the_report_is_whole_and_borrows_no_highlights(scored, earlier, model):
    page = scored.with_name("report.html")
    found = write_report(scored, page, ReportOptions(model=model))
    assert (found.rows, found.models) == (187, [earlier.label])
    assert found.examples and not any(example.explanation for example in found.examples)
    assert f"fast#{earlier.model.fingerprint}, is not this release's fast" in found.highlight_note
    assert "not at hand to confirm" in page.read_text(encoding="utf-8")


def test_a_copy_of_the_earlier_weights_gives_the_highlights(scored, earlier):
    write_model(earlier.model, scored.with_name("kept"))
    found = write_report(scored, scored.with_name("report.html"), ReportOptions(model=str(scored.with_name("kept"))))
    assert {example.explanation.model for example in found.examples} == {earlier.label}
    assert found.column_note == found.highlight_note == ""


@pytest.mark.parametrize(("named", "warnings"), [({}, 1), ({"reply_column": "comment", "context_column": ""}, 0)])
def test_a_sample_says_that_its_columns_are_unconfirmed(scored, named, warnings):
    remarks = []
    assert write_sample(scored, scored.with_name("a.csv"), 9, ReadOptions(**named), remark=remarks.append).rows == 9
    assert sum("to confirm that it read the reply 'comment'" in remark for remark in remarks) == warnings


def test_a_stored_folder_keeps_the_fingerprint_that_scored_files_name(tmp_path):
    files = {"model.onnx": b"graph", "tokeniser.json": b"{}"}
    card = {
        "format_version": 1,
        "settings": {"preset": "fast", "turns": 1, "english_only": True, "batch_size": 48},
        "calibration": {"slope": 1.5, "intercept": -0.25},
        "base_rate": 0.3,
        "provenance": {"biisca": "0.1.0", "adapted": {"from": "fast#0123abcd@0.2", "rows": 300, "sarcastic": 90}},
        "sha256": {name: sha256(content).hexdigest() for name, content in files.items()},
        "head": [0.5, -1.0],
    }
    for name, content in {**files, "model.json": json.dumps(card).encode()}.items():
        (tmp_path / name).write_bytes(content)
    assert read_model(tmp_path).fingerprint == "c9ec2fd4"


def test_ctrl_c_in_the_report_waits_for_one_explanation_at_most(detector, tmp_path, monkeypatch):
    score_files(EXAMPLES / "feedback.csv", tmp_path / "scored.csv", biisca.load("fast", base_rate=0.9))
    explained = []

    def slow(_detector, reply, _context):
        explained.append(reply)
        time.sleep(0.2)
        return explain(detector, reply)

    def interrupt(_sentiment):
        raise KeyboardInterrupt

    explain = biisca.Detector.explain
    monkeypatch.setattr(biisca.Detector, "explain", slow)
    monkeypatch.setattr(OwnSentiment, "finish", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_report(tmp_path / "scored.csv", tmp_path / "report.html")
    assert len(explained) <= 1


def test_a_model_that_takes_one_pair_a_call_gets_short_batches(detector):
    one_by_one = replace(detector.model, settings=replace(detector.model.settings, batch_size=1))
    assert scoring.batch_rows(biisca.Detector(one_by_one)) == 256


@pytest.mark.parametrize(
    "figures",
    [
        lambda *pairs, **options: adapt(*pairs, **options).before,
        lambda *pairs, **options: {name: one.value for name, one in evaluate(*pairs, **options).metrics.items()},
    ],
    ids=["adapt", "evaluate"],
)
def test_labelled_rows_show_progress_and_give_the_same_figures_in_batches(detector, monkeypatch, figures):
    pairs, told = read_labelled(EXAMPLES / "feedback-labelled.csv"), []
    arguments = detector, pairs.replies, pairs.contexts, pairs.labels
    whole = figures(*arguments)
    monkeypatch.setattr(scoring, "_BATCH_ROWS", 80)
    assert figures(*arguments, progress=lambda *step: told.append(step)) == pytest.approx(whole, abs=1e-3)
    assert [rows for stage, rows, _ in told if stage == "Scoring"] == [0, 80, 160, len(pairs)]
