import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics as reference

from biisca import BiiscaError
from biisca.analysis.metrics import intervals, measure

# Few distinct values, so that ties and the threshold itself come up often.
ROWS = st.lists(st.tuples(st.booleans(), st.integers(1, 19).map(lambda step: step / 20)), min_size=2, max_size=40)


@given(ROWS)
def test_figures_agree_with_scikit_learn(rows):
    labels, probabilities = map(np.array, zip(*rows, strict=True))
    assume(0 < labels.sum() < len(labels))
    flagged = probabilities >= 0.5
    expected = {
        "accuracy": reference.accuracy_score(labels, flagged),
        "precision": reference.precision_score(labels, flagged, zero_division=0),
        "recall": reference.recall_score(labels, flagged),
        "f1_macro": reference.f1_score(labels, flagged, average="macro"),
        "f1_sarcastic": reference.f1_score(labels, flagged),
        "roc_auc": reference.roc_auc_score(labels, probabilities),
        "average_precision": reference.average_precision_score(labels, probabilities),
        "log_loss": reference.log_loss(labels, probabilities),
    }
    figures = measure(labels, probabilities)
    assert {name: figures[name] for name in expected} == pytest.approx(expected)


def test_calibration_error_weighs_each_bins_gap_by_its_rows():
    # Three rows average 0.15 where a third are sarcastic; one says 1.0 and is right.
    figures = measure([0, 0, 1, 1], [0.12, 0.15, 0.18, 1.0])
    assert figures["calibration_error"] == pytest.approx(3 / 4 * (1 / 3 - 0.15))


def test_one_class_leaves_only_the_ranking_undefined():
    figures = measure([0, 0, 0], [0.0, 0.2, 1.0])
    assert [name for name, value in figures.items() if not np.isfinite(value)] == ["roc_auc", "average_precision"]


@pytest.mark.parametrize(
    ("labels", "probabilities"),
    [([], []), ([1], [0.1, 0.2]), ([1], [np.nan]), ([1], [1.5]), (["no"], [0.1]), ([np.nan], [0.1]), ([None], [0.1])],
)
def test_what_cannot_be_measured_is_refused(labels, probabilities):
    with pytest.raises(BiiscaError):
        measure(labels, probabilities)


@pytest.mark.parametrize("rows", [800, 40_000])  # the larger has its neighbouring probabilities merged
def test_intervals_match_the_binomial_formula_and_hold_the_figure(rows):
    generator = np.random.default_rng(1)
    probabilities = generator.random(rows)
    labels = generator.random(rows) < probabilities
    figures, ranges = measure(labels, probabilities), intervals(labels, probabilities, resamples=400)
    half_width = 1.96 * np.sqrt(figures["accuracy"] * (1 - figures["accuracy"]) / rows)
    assert np.ptp(ranges["accuracy"]) / 2 == pytest.approx(half_width, rel=0.15)
    for name in ("accuracy", "precision", "recall", "f1_macro", "roc_auc", "average_precision", "log_loss"):
        assert ranges[name][0] < figures[name] < ranges[name][1]
