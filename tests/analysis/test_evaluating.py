import json

import numpy as np
import pytest

from biisca.analysis.evaluating import evaluate
from biisca.analysis.summaries import evaluation_text

REPLIES = ["What a lovely surprise", "The train is at six", "Sure, that will work", "Thank you"]


def test_a_mark_does_not_give_the_label_away(detector):
    marked = [f"{REPLIES[0]} /s", REPLIES[1], f"{REPLIES[2]} #sarcasm", REPLIES[3]]
    assert evaluate(detector, marked, None, [1, 0, 1, 0]) == evaluate(detector, REPLIES, None, [1, 0, 1, 0])


def test_rows_with_no_verdict_count_with_the_base_rate(detector):
    evaluation = evaluate(detector, ["", "[deleted]"], None, [1, 0])
    assert (evaluation.rows, evaluation.no_verdict) == (2, 2)
    assert evaluation.metrics["log_loss"].value == pytest.approx(-(np.log(0.2) + np.log(0.8)) / 2)
    assert "pass --base-rate 0.50" in evaluation_text(evaluation, 0)


def test_the_command_gives_strict_json_for_labels_of_one_class(detector, run_biisca, tmp_path):
    (tmp_path / "in.csv").write_text("reply,label\nThank you,no\nSee you soon,\n[removed],NO\n")
    done = run_biisca("evaluate", tmp_path / "in.csv", "--json", "--model", "fast", "--base-rate", "0.01")
    figures = json.loads(done.stdout, parse_constant=pytest.fail)
    counts = {name: figures[name] for name in ("base_rate", "rows", "sarcastic", "no_verdict", "unlabelled")}
    assert counts == {"base_rate": 0.01, "rows": 2, "sarcastic": 0, "no_verdict": 1, "unlabelled": 1}
    assert figures["metrics"]["roc_auc"] is None
    assert figures["metrics"]["accuracy"] == {"value": 1.0, "low": 1.0, "high": 1.0}
