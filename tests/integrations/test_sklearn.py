import pickle
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import biisca
from biisca.analysis.adapting import adapt
from biisca.integrations.sklearn import SarcasmClassifier

THINGS = ("parcel", "train", "invoice", "update", "taxi", "refund", "order", "flight")
SARCASTIC = ("Oh brilliant, I just love waiting for my {}.", "Yeah, because a late {} is exactly what I needed.")
SINCERE = ("Thanks, please tell me when the {} is due.", "I see. Is there a number for the {}?", "Noted for the {}.")
ROWS = [
    (f"Your {thing} is delayed.", reply.format(thing), reply in SARCASTIC)
    for thing, reply in product(THINGS, SARCASTIC + SINCERE)
]
CONTEXTS, REPLIES, LABELS = map(list, zip(*ROWS, strict=True))
PAIRS = list(zip(CONTEXTS, REPLIES, strict=True))
TABLE = pd.DataFrame({"Comment": REPLIES, "stars": 1, "parent_comment": CONTEXTS}, index=range(500, 460, -1))


@pytest.fixture(scope="module")
def classifier():
    return SarcasmClassifier("fast")


@pytest.mark.parametrize(
    ("X", "contexts"),
    [
        (TABLE, CONTEXTS),
        (pl.DataFrame({"reply": REPLIES, "context": CONTEXTS}), CONTEXTS),
        (PAIRS, CONTEXTS),
        ([(["Hello.", context], reply) for context, reply in PAIRS], CONTEXTS),
        (np.array(PAIRS), CONTEXTS),
        (pd.DataFrame(PAIRS), CONTEXTS),
        (REPLIES, None),
        (TABLE["Comment"], None),
        (pd.DataFrame({"said": REPLIES}), None),
        (np.array(REPLIES)[:, None], None),
    ],
)
def test_every_shape_of_input_gives_the_detectors_probabilities(classifier, detector, X, contexts):
    expected = detector.probabilities(REPLIES, contexts)
    assert classifier.predict_proba(X) == pytest.approx(np.column_stack([1 - expected, expected]), abs=0.001)
    assert classifier.predict(X).tolist() == (expected >= 0.5).tolist()


@pytest.mark.parametrize("X", [TABLE, PAIRS, np.array(PAIRS), pd.DataFrame(PAIRS)])
def test_an_empty_context_column_means_no_context_for_every_shape(detector, X):
    probabilities = SarcasmClassifier("fast", context_column="").predict_proba(X)[:, 1]
    assert probabilities == pytest.approx(detector.probabilities(REPLIES), abs=0.001)


def test_a_row_with_no_verdict_gets_the_base_rate_even_after_set_params():
    classifier = SarcasmClassifier("fast")
    rows = ["", None, float("nan"), "Sure /s"]
    assert classifier.predict_proba(rows)[:, 1].tolist() == [0.2, 0.2, 0.2, 1]
    assert classifier.set_params(base_rate=0.3).predict_proba(rows)[:, 1].tolist() == [0.3, 0.3, 0.3, 1]


def test_fit_adapts_as_the_library_does_and_survives_pickling_and_saving(classifier, detector, tmp_path):
    expected = biisca.Detector(adapt(detector, REPLIES, CONTEXTS, LABELS).model).probabilities(REPLIES, CONTEXTS)
    fitted = clone(classifier).fit(TABLE, LABELS).fit(TABLE, LABELS)
    assert fitted.detector_.base_rate == pytest.approx(0.4)
    assert pickle.loads(pickle.dumps(fitted)).predict_proba(PAIRS)[:, 1] == pytest.approx(expected, abs=0.001)
    fitted.save(tmp_path / "mine")
    assert biisca.load(tmp_path / "mine").probabilities(REPLIES, CONTEXTS) == pytest.approx(expected, abs=0.001)
    assert not hasattr(clone(fitted), "detector_")


@pytest.mark.parametrize("spelling", [(0, 1), (-1, 1), (0.0, 1.0), ("NOT_SARCASM", "SARCASM"), ("no", "Yes")])
def test_labels_keep_their_spelling_and_meaning_however_they_sort(spelling):
    fitted = SarcasmClassifier("fast", adapt=False).fit(REPLIES, [spelling[label] for label in LABELS])
    assert fitted.classes_.tolist() == sorted(spelling)
    assert fitted.predict(["Sure /s", ""]).tolist() == [spelling[1], spelling[0]]
    assert fitted.classes_[fitted.predict_proba(["Sure /s"]).argmax()] == spelling[1]


def test_cross_validating_a_pipeline_without_adapting_measures_the_detector(detector):
    select = ColumnTransformer([("pair", "passthrough", ["parent_comment", "Comment"])])
    pipeline = make_pipeline(FunctionTransformer(), select, SarcasmClassifier("fast", adapt=False))
    probabilities, labels = detector.probabilities(REPLIES, CONTEXTS), np.array(LABELS)
    expected = [roc_auc_score(labels[held], probabilities[held]) for _, held in StratifiedKFold(2).split(TABLE, labels)]
    scores = cross_val_score(pipeline, TABLE, labels, cv=2, scoring="roc_auc", error_score="raise")
    assert scores == pytest.approx(expected, abs=0.02)


def test_the_manuals_grid_search_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"table": TABLE, "labels": LABELS}
    exec(example("GridSearchCV(").replace("scoring=", "cv=2, error_score='raise', scoring="), names)
    assert len(set(names["search"].cv_results_["mean_test_score"])) == 2
    assert biisca.load("my-model").model.fingerprint == names["search"].best_estimator_.detector_.model.fingerprint


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        (["a", "b"], [1, 2], "two labels"),
        (["a", "b"], [1, 1], "two labels"),
        (["a", "b", "c"], [0, 1, None], "two labels"),
        (["a", "b", "c"], pd.array([True, False, None]), "two labels"),
        (["a", "b", "c"], [0, 1], "3 rows and 2 labels"),
        ("ab", [0, 1], "must be a list"),
        ([("a", "b", "c")] * 2, [0, 1], "3 entries"),
        (np.eye(2), [0, 1], "holds numbers"),
        (pd.DataFrame({"reply": ["a", "b"], "text": ["c", "d"]}), [0, 1], "Choose with reply_column"),
    ],
)
def test_input_that_would_be_misread_is_refused(X, y, cause):
    with pytest.raises(biisca.BiiscaError, match=cause):
        SarcasmClassifier("fast", adapt=False).fit(X, y)


def test_the_manuals_process_pool_gives_the_local_scores(example, detector, tmp_path):
    (tmp_path / "pool.py").write_text(example("ProcessPoolExecutor("))
    printed = subprocess.run([sys.executable, tmp_path / "pool.py"], capture_output=True, text=True, check=True).stdout
    expected = detector.probabilities(["Wonderful, thanks.", "See you at six.", "Oh good, another meeting."])
    assert np.concatenate(eval(printed, {"array": np.array})) == pytest.approx(expected, abs=0.001)
