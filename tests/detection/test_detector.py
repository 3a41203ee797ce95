import os
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import biisca
from biisca.bundled import BUNDLED_FOLDER, BUNDLED_NAMES
from biisca.tables.labelled import read_labelled
from recipes.corpora import contrast_pairs, service_exchanges

ROWS = contrast_pairs("dev")
REPLIES, CONTEXTS = [row.reply for row in ROWS], [row.context for row in ROWS]


@pytest.fixture(scope="module", params=BUNDLED_NAMES)
def bundled(request):
    return biisca.load(request.param)


def test_a_pair_scores_the_same_alone_in_any_batch_and_from_many_threads(bundled):
    replies, contexts = [*REPLIES[:60], "word " * 500, "a"], [*CONTEXTS[:60], None, "word " * 500]
    alone = np.array([bundled.predict(*pair).probability for pair in zip(replies, contexts, strict=True)])

    def largest_difference(seed):
        order = random.Random(seed).sample(range(len(replies)), 10 * seed + 2)
        scored = bundled.probabilities([replies[row] for row in order], [contexts[row] for row in order])
        return np.abs(scored - alone[order]).max()

    with ThreadPoolExecutor(6) as pool:
        assert max(pool.map(largest_difference, range(1, 7))) < 1e-4
    assert np.abs(biisca.load(bundled.name, threads=5).probabilities(replies, contexts) - alone).max() < 1e-4


def test_the_shipped_weights_tell_sarcasm_in_text_that_they_never_saw(bundled):
    feedback = read_labelled(Path(__file__).parents[2] / "examples/feedback-labelled.csv")
    probabilities = bundled.score(feedback.replies, feedback.contexts, trust_marks=False).filled(bundled.base_rate)
    assert roc_auc_score(feedback.labels, probabilities) > 0.8


def test_the_default_model_goes_by_the_context_on_topics_that_it_never_saw():
    probabilities = biisca.load().probabilities(REPLIES, CONTEXTS)
    assert np.mean(probabilities[::2] > probabilities[1::2]) > 0.85


def test_polite_thanks_after_dull_news_is_rarely_flagged():
    rows = service_exchanges(dev=True)
    assert np.mean(biisca.load().probabilities([row.reply for row in rows], [row.context for row in rows]) >= 0.5) < 0.1


def test_the_bundled_models_fit_the_wheel():
    assert sum(path.stat().st_size for path in BUNDLED_FOLDER.rglob("*") if path.is_file()) <= 60_000_000


def test_each_row_gets_its_status_and_none_is_lost(bundled):
    expected = [
        (float("nan"), "empty"),
        ("Sure /s", "marked"),
        ("Das ist doch nicht wahr /s", "marked"),
        ("Das ist doch nicht wahr", "not_english"),
        ("What a day. " * 8400, "truncated"),
        ("xq" * 50_000, "truncated"),
        ("a" * 100_000, "truncated"),
        ("zxqvw fnorpl", "ok"),
        ("two\nlines", "ok"),
        ("\ud800 \x00", "ok"),
        ("\ufe0f", "ok"),
        (42, "ok"),
    ]
    verdicts = bundled.predict_many([reply for reply, _ in expected])
    assert [verdict.status for verdict in verdicts] == [status for _, status in expected]
    assert verdicts[0].probability is verdicts[3].is_sarcastic is None
    assert (verdicts[1].probability, verdicts[1].is_sarcastic) == (1.0, True)
    assert all(0 < verdict.probability < 1 for verdict in verdicts[4:])
    assert bundled.predict_many([]) == []


def test_a_base_rate_scales_the_odds_by_bayes_rule(detector):
    balanced = biisca.load("fast", base_rate=0.5).probabilities(REPLIES, CONTEXTS)
    np.testing.assert_allclose(
        detector.probabilities(REPLIES, CONTEXTS), 0.2 * balanced / (0.2 * balanced + 0.8 * (1 - balanced)), atol=1e-9
    )


def test_without_trust_in_marks_the_model_judges_the_bare_reply(detector):
    assert detector.score(["Sure thing /s"], trust_marks=False).verdicts() == [detector.predict("Sure thing")]


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        iter,
        pl.Series,
        lambda cells: np.array(cells, object),
        lambda cells: pd.Series(cells, [7, 3, 5], "string"),
    ],
)
def test_any_kind_of_column_gives_the_lists_result(detector, column):
    replies, contexts = ["Great.", None, "Thanks"], ["It broke.", "Hello", None]
    assert detector.predict_many(column(replies), column(contexts)) == detector.predict_many(replies, contexts)


def test_a_context_may_be_turns(detector):
    expected = detector.predict("Great.", "It broke.")
    assert detector.predict("Great.", ["Hello", "It broke."]) == expected
    assert detector.predict_many(["Great."], pl.Series([["Hello", "It broke."]])) == [expected]
    assert detector.predict("Great.", []) == detector.predict("Great.", pd.NA) == detector.predict("Great.") != expected


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda detector: detector.predict_many("one string"), "must be a list"),
        (lambda detector: detector.predict_many(["a", "b"], "xy"), "must be a list"),
        (lambda detector: detector.predict_many(pd.DataFrame({"reply": ["a"]})), "must be a list"),
        (lambda detector: detector.predict_many(["a", "b"], ["x"]), "2 replies and 1 contexts"),
        (lambda detector: detector.predict(["a", "b"]), "Expected text"),
        (lambda detector: detector.predict(b"a"), "Expected text"),
        (lambda _: biisca.load("fast", base_rate=20), "between 0 and 1"),
        (lambda _: biisca.load("fast", base_rate=float("nan")), "between 0 and 1"),
        (lambda _: biisca.load("fast", threads=0), "1 or more"),
        (lambda _: biisca.load("fast", device="cuda"), "offers no GPU"),
        (lambda _: biisca.load("quick"), "no model 'quick'"),
    ],
)
def test_a_mistake_is_named(detector, mistake, message):
    with pytest.raises(biisca.BiiscaError, match=message):
        mistake(detector)


def test_a_pickled_detector_keeps_its_settings():
    detector = biisca.load("fast", base_rate=0.4)
    copy = pickle.loads(pickle.dumps(detector))
    assert (copy.label, copy.predict("Great.")) == (detector.label, detector.predict("Great."))


def test_scoring_leaves_nothing_behind(tmp_path, run_biisca):
    """ONNX Runtime's telemetry would store an identifier here."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TMPDIR": str(tmp_path), "LC_ALL": "C"}
    assert run_biisca("predict", "Café, great 🙃", "--model", "fast", env=environment).returncode == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import biisca; biisca.load('fast').predict('Hi')", {"torch", "sklearn", "biisca.tables", "typer"}),
        ("import biisca.cli.app", {"numpy", "onnxruntime", "sklearn", "duckdb", "polars", "matplotlib", "fastapi"}),
    ],
)
def test_nothing_heavy_is_imported_without_need(code, unwanted):
    modules = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(modules.split())
