from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import biisca
from biisca import BiiscaError, Detector
from biisca.analysis.adapting import adapt, adapt_readings
from biisca.analysis.head import fit_head
from biisca.analysis.summaries import adaptation_text
from biisca.detection.folder import write_model
from biisca.detection.results import Readings

LABELLED = Path(__file__).parents[2] / "examples" / "feedback-labelled.csv"


@pytest.fixture(scope="module")
def pairs():
    table = pd.read_csv(LABELLED)
    return table["comment"], table["context"], (table["label"] == "yes").to_numpy()


def made_up_readings(rows, seed, *, hidden_weight):
    """A model whose logit misses `hidden_weight` times the first feature, in text with little sarcasm."""
    generator = np.random.default_rng(seed)
    logits, features = generator.normal(0, 1.5, rows), generator.normal(3, 1, (rows, 12))
    labels = generator.random(rows) < expit(logits + hidden_weight * (features[:, 0] - 3) - 1)
    return Readings(logits, features.astype(np.float32), ["ok"] * rows), labels


def test_many_labels_recover_the_rule_that_made_them():
    readings, labels = made_up_readings(20_000, 0, hidden_weight=2)
    head = fit_head(readings.logits, readings.features.astype(float), labels)
    assert head.slope == pytest.approx(1, abs=0.06)
    assert head.weights == pytest.approx([2] + [0] * 11, abs=0.1)
    assert head.intercept + 3 * head.weights.sum() == pytest.approx(-1, abs=0.08)


def test_the_figures_promised_are_those_met_on_new_rows(detector):
    readings, labels = made_up_readings(1500, 1, hidden_weight=2)
    adaptation = adapt_readings(detector, readings, labels, np.arange(1500))
    model = adaptation.model
    assert adaptation.has_new_head and model.base_rate == labels.mean()

    fresh, fresh_labels = made_up_readings(20_000, 2, hidden_weight=2)
    logits = fresh.logits + fresh.features @ model.head
    assert adaptation.after["roc_auc"] == pytest.approx(roc_auc_score(fresh_labels, logits), abs=0.03)
    assert model.calibration.probabilities(logits, model.base_rate).mean() == pytest.approx(labels.mean(), abs=0.03)
    assert len(adaptation.settings) == 5
    for setting in adaptation.settings:
        flagged = model.calibration.probabilities(logits, setting.base_rate) >= 0.5
        met = (fresh_labels[flagged].mean(), flagged[fresh_labels].mean())
        assert (setting.precision, setting.recall) == pytest.approx(met, abs=0.06)


def test_a_head_with_nothing_to_learn_is_not_kept(detector):
    readings, labels = made_up_readings(50, 3, hidden_weight=0)
    adaptation = adapt_readings(detector, readings, labels, np.arange(50))
    assert not adaptation.has_new_head and adaptation.model.head is None
    assert adaptation.after["roc_auc"] == adaptation.before["roc_auc"]


def test_labels_against_the_model_never_turn_it_upside_down(detector):
    readings, labels = made_up_readings(800, 4, hidden_weight=0)
    assert adapt_readings(detector, readings, ~labels, np.arange(800)).model.calibration.slope > 0


def test_repeated_rows_do_not_make_a_lucky_head_look_sure(detector):
    rows = np.tile(np.arange(40), 20)
    for seed in (14, 15):
        readings, labels = made_up_readings(40, seed, hidden_weight=0)
        repeated = Readings(readings.logits[rows], readings.features[rows], ["ok"] * len(rows))
        assert not adapt_readings(detector, repeated, labels[rows], rows).has_new_head


def test_adapting_twice_says_that_the_figures_may_flatter(detector, pairs):
    first = adapt(detector, *pairs)
    second = adapt(Detector(first.model), *pairs)
    assert "adapted before" in adaptation_text(second, 0) and "adapted before" not in adaptation_text(first, 0)


@pytest.mark.parametrize("form", ["{reply}", "@user{copy} {reply} https://example.com/{copy}"])
def test_copies_of_a_reply_do_not_flatter_the_figures(detector, pairs, form):
    replies = [form.format(reply=reply, copy=copy) for copy in range(20) for reply in pairs[0].dropna()[:40]]
    coin_tosses = np.tile(np.random.default_rng(0).random(40) < 0.5, 20)
    assert adapt(detector, replies, None, coin_tosses).after["roc_auc"] < 0.75


def test_the_saved_model_scores_as_the_fit_did_even_over_an_earlier_head(detector, pairs, tmp_path):
    replies, contexts, _ = pairs
    adapted_before = Detector(replace(detector.model, head=(0.01,) * detector.graph.feature_count))
    readings = adapted_before.read(replies, contexts)
    read = ~np.isnan(readings.logits)
    features = readings.features[read].astype(float)
    # A rule that the features can express, whatever the weights.
    scores = readings.features[:, features.std(0).argmax()]
    labels = scores > np.nanmedian(scores)

    adaptation = adapt(adapted_before, replies, contexts, labels)
    assert adaptation.has_new_head
    assert (adaptation.rows, adaptation.no_verdict) == (read.sum(), (~read).sum())
    write_model(adaptation.model, tmp_path / "mine")
    old = detector.model.calibration
    old_odds = old.slope * readings.logits[read] + old.intercept
    expected = fit_head(old_odds, features, labels[read]).log_odds(old_odds, features)
    scored = biisca.load(tmp_path / "mine").score(replies, contexts, trust_marks=False).probabilities[read]
    assert logit(scored) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("labels", "advice"), [([1] * 20, "Label the sincere rows"), ([1] * 4 + [0] * 16, "more")])
def test_too_few_of_a_class_is_refused_with_advice(detector, labels, advice):
    with pytest.raises(BiiscaError, match=advice):
        adapt(detector, [f"reply number {row}" for row in range(20)], None, labels)
