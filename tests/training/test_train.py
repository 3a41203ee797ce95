import csv
import re
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import biisca
from biisca.training.loop import Examples, Watcher, fit
from biisca.training.pipeline import TrainingOptions, train
from biisca.training.presets import fast_blueprint
from biisca.training.splitting import split_rows
from tests.training.toy import toy_pairs, write_tiny_encoder

QUICK = TrainingOptions(epochs=2, batch_size=32)


def test_the_command_learns_a_clash_that_neither_text_shows_alone(tmp_path, run_biisca):
    pairs, unseen = toy_pairs(900), toy_pairs(100, seed=1)
    with (tmp_path / "labelled.csv").open("w", newline="") as file:
        rows = zip(pairs.contexts, pairs.replies, np.where(pairs.labels, "Yes", "not_sarcasm"), strict=True)
        csv.writer(file).writerows([("context", "reply", "label"), *rows, ("Hello", "", "no")])
    done = run_biisca("train", "labelled.csv", "-o", "model", "--batch-size", 32, "--epochs", 6, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "epoch 1: train loss" in done.stderr
    assert float(re.search(r"phrase weights added, the dev ROC AUC is ([01]\.\d+)", done.stderr)[1]) > 0.9
    assert "Left out 1 rows with no reply" in done.stderr
    assert "Warning" not in done.stderr
    detector = biisca.load(tmp_path / "model")
    assert detector.base_rate == pytest.approx(pairs.labels.mean())
    assert np.mean((detector.probabilities(unseen.replies, unseen.contexts) >= 0.5) == unseen.labels) > 0.9
    assert sorted(path.name for path in tmp_path.iterdir()) == ["labelled.csv", "model"]


@pytest.mark.parametrize("family", ["deberta-v2", "roberta", "bert"])
def test_the_accurate_preset_trains_on_an_encoder_folder(tmp_path, family):
    options = TrainingOptions("accurate", encoder=write_tiny_encoder(tmp_path / "encoder", family), epochs=1)
    model = train(toy_pairs(100), tmp_path / "model", options)
    assert str(tmp_path) not in str(model.provenance)
    detector, pairs = biisca.load(tmp_path / "model"), toy_pairs(20, seed=1)
    together = detector.read(pairs.replies, pairs.contexts).logits
    assert len(set(together)) == 20
    assert detector.read(pairs.replies[3:4], pairs.contexts[3:4]).logits[0] == together[3]


def test_a_paper_model_gives_features_for_a_users_head(tmp_path):
    train(toy_pairs(100), tmp_path / "model", TrainingOptions("paper", epochs=1))
    assert biisca.load(tmp_path / "model").read(["Great news"]).features.shape == (1, 4 * 18 * 64)


class Killed(Exception):
    pass


@pytest.mark.parametrize("last_step", [2, 4, 6])  # within an epoch, at its end, and in the next
def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, last_step):
    def kill(done, total):
        if done == last_step:
            raise Killed

    pairs, steps = toy_pairs(110), []
    unbroken = train(pairs, tmp_path / "unbroken", QUICK)
    with pytest.raises(Killed):
        train(pairs, tmp_path / "resumed", QUICK, watcher=Watcher(on_step=kill, checkpoint_seconds=0))
    with pytest.raises(biisca.BiiscaError, match="Pass --resume"):
        train(pairs, tmp_path / "resumed", QUICK)
    with pytest.raises(biisca.BiiscaError, match="other data or settings"):
        train(pairs, tmp_path / "resumed", replace(QUICK, epochs=3), resume=True)
    watcher = Watcher(on_step=lambda done, total: steps.append(done))
    resumed = train(pairs, tmp_path / "resumed", QUICK, resume=True, watcher=watcher)
    assert steps[0] == last_step + 1
    assert resumed == unbroken


def test_a_checkpoint_of_a_network_with_other_buffers_is_refused(tmp_path):
    blueprint, pairs = fast_blueprint(), toy_pairs(40)
    words = [[text.split() for text in texts] for texts in (pairs.contexts, pairs.replies)]
    examples = Examples(blueprint.tokeniser.encode(*words), np.array(pairs.labels, np.float32))
    watcher = Watcher(checkpoint=tmp_path / "checkpoint", checkpoint_seconds=0)

    def run(rows):
        blueprint.network.register_buffer("table", torch.zeros(rows))
        fit(blueprint.network, examples, examples, replace(blueprint.schedule, epochs=1), watcher)

    run(5)
    with pytest.raises(biisca.BiiscaError, match="other data or settings"):
        run(3)


def test_a_model_trained_on_another_language_does_not_refuse_it(tmp_path):
    pairs = toy_pairs(100)
    pairs.replies = [f"Das ist doch nicht {reply}" for reply in pairs.replies]
    train(pairs, tmp_path / "model", QUICK)
    assert biisca.load(tmp_path / "model").predict("Das ist doch nicht wahr").status == "ok"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": np.ones(100, bool)}, "100 sarcastic and 0 sincere"),
        ({"labels": np.arange(100) < 3}, "3 sarcastic and 97 sincere"),
        ({"replies": [""] * 100}, "0 sarcastic and 0 sincere"),
        ({"contexts": ["The same parent"] * 100}, "pass --dev"),
    ],
)
def test_data_that_cannot_be_learnt_from_is_refused(tmp_path, change, message):
    with pytest.raises(biisca.BiiscaError, match=message):
        train(SimpleNamespace(**vars(toy_pairs(100)) | change), tmp_path / "model", QUICK)
    assert not list(tmp_path.iterdir())


def test_only_the_papers_preset_needs_gensim(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(biisca.BiiscaError, match="install_gensim"):
        train(toy_pairs(100), tmp_path / "paper", TrainingOptions("paper", epochs=1))
    assert train(toy_pairs(100), tmp_path / "fast", QUICK).settings.preset == "fast"


def test_a_missing_encoder_is_named(tmp_path):
    with pytest.raises(biisca.BiiscaError, match="Cannot load the encoder"):
        train(toy_pairs(100), tmp_path / "model", TrainingOptions("accurate", encoder=str(tmp_path)))


@given(st.lists(st.tuples(st.integers(0, 150), st.integers(0, 150), st.booleans()), min_size=1, max_size=120))
def test_no_reply_or_parent_stands_on_both_sides_of_a_split(rows):
    replies = [f"ok {reply}" if reply % 2 else f"A much longer reply, number {reply}" for reply, _, _ in rows]
    replies = [reply.upper() if index % 2 else reply for index, reply in enumerate(replies)]
    contexts = [f"parent {parent}" if parent else None for _, parent, _ in rows]
    sides = split_rows(replies, contexts, np.array([label for _, _, label in rows]), seed=0)
    assert not set.intersection(*({rows[row][0] for row in side} for side in sides))
    assert set.intersection(*({rows[row][1] for row in side} for side in sides)) <= {0}
