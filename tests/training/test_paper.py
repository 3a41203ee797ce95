import os
import pickle
import subprocess
import sys
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest
import torch

from biisca.detection.detector import Detector
from biisca.errors import BiiscaError
from biisca.text.pairs import prepare_pairs
from biisca.training.experiment import train_paper_network
from biisca.training.fasttext import VectorSettings, WordVectors, train_fasttext
from biisca.training.loop import Examples, Schedule, fit
from biisca.training.packaging import package
from biisca.training.paper import VARIANTS, PaperSettings, blueprint_on, paper_blueprint

THINGS = ["train", "printer", "kettle", "lift", "boiler", "router", "alarm", "oven", "bus", "door"]
REPLIES = [f"{opening} the {thing}" for thing in THINGS for opening in ("oh wonderful, love", "sorry about")]
CONTEXTS = [f"my {thing} broke" for thing in THINGS for _ in range(2)]
LABELS = np.array([True, False] * len(THINGS))
PAIRS = prepare_pairs(REPLIES, CONTEXTS)
SMALL = PaperSettings(VectorSettings(buckets=500), schedule=Schedule(epochs=6, batch_size=4))


@pytest.fixture(scope="module")
def fasttext():
    return train_fasttext(PAIRS, SMALL.vectors, seed=0)


@pytest.mark.parametrize("trained_from_count", [1, 5, None])
def test_seen_and_unseen_words_get_gensims_vectors(fasttext, trained_from_count):
    blueprint = blueprint_on(WordVectors.of(fasttext), replace(SMALL, trained_from_count=trained_from_count), 0)
    words = ["the", "kettle", "kettles", "naïveté", "😒", "q"]
    _, rows = blueprint.tokeniser.encode([[]], [words]).batch(np.array([0]))
    vectors = blueprint.network.encoder.embedding(torch.from_numpy(rows))[0].detach().numpy()
    assert [word in fasttext.wv.key_to_index for word in words] == [True, True, False, False, False, False]
    np.testing.assert_allclose(vectors[: len(words)], [fasttext.wv[word] for word in words], atol=1e-7)
    assert not vectors[len(words) :].any()


def test_the_seed_repeats_the_vectors_in_another_process(fasttext):
    script = (
        "import pickle, sys, hashlib; from biisca.training.fasttext import *;"
        "print(hashlib.sha256(WordVectors.of(train_fasttext(*pickle.load(sys.stdin.buffer))).table).hexdigest())"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        input=pickle.dumps((PAIRS, SMALL.vectors, 0)),
        env={**os.environ, "PYTHONHASHSEED": "7"},
    )
    table = WordVectors.of(fasttext).table
    assert printed.decode().strip() == sha256(table).hexdigest()
    assert not np.array_equal(table, WordVectors.of(train_fasttext(PAIRS, SMALL.vectors, seed=1)).table)


@pytest.mark.parametrize(("variant", "length"), [("reddit", 20), ("twitter", 40)])
def test_the_variants_have_the_papers_shapes(variant, length):
    network = paper_blueprint(PAIRS, variant=variant).network
    lstms = 4 * 4 * 30 * (30 + 30 + 2)
    blocks = 4 * ((2 * 30 + 1) * 64 + (2 * 64 + 1) * 64)
    head = 4 * (length - 2) * 64 + 1
    words = len({*THINGS, "oh", "wonderful", ",", "love", "the", "sorry", "about", "my", "broke"})
    assert sum(value.numel() for value in network.parameters()) == lstms + blocks + head + 30 * words
    assert VARIANTS[variant].schedule.batch_size == {"reddit": 2000, "twitter": 500}[variant]


def test_an_unknown_variant_and_wordless_texts_are_refused():
    with pytest.raises(BiiscaError, match="reddit and twitter"):
        paper_blueprint(PAIRS, variant="mastodon")
    with pytest.raises(BiiscaError, match="no words"):
        paper_blueprint(prepare_pairs([" "], [None]))


@pytest.mark.parametrize("trained_from_count", [1, None])
def test_an_exported_pair_scores_the_same_beside_unseen_words(fasttext, trained_from_count):
    settings = replace(SMALL, trained_from_count=trained_from_count, unit_vectors=True)
    blueprint = blueprint_on(WordVectors.of(fasttext), settings, 0)
    examples = Examples(blueprint.tokeniser.encode(PAIRS.contexts, PAIRS.replies), LABELS.astype(np.float32))
    fit(blueprint.network, examples, examples, replace(blueprint.schedule, epochs=3))
    detector = Detector(package(blueprint, PAIRS, LABELS, base_rate=0.5, provenance={}))
    replies = ["love the kettle", "love the kettles", "love the antidisestablishmentarian"]
    readings = detector.read(replies, ["my kettle broke"] * 3)
    together = readings.logits
    assert readings.features.shape == (3, 4 * 18 * 64)
    np.testing.assert_allclose(
        together, [detector.read([reply], ["my kettle broke"]).logits[0] for reply in replies], atol=1e-5
    )
    rows = blueprint.tokeniser.encode([["my", "kettle", "broke"]] * 3, [reply.split() for reply in replies]).batch(
        np.arange(3)
    )
    np.testing.assert_allclose(together, blueprint.network(*map(torch.from_numpy, rows)).logit.detach(), atol=1e-4)
    assert len(set(together.round(4))) == 3


@pytest.mark.parametrize("rival", [False, True])
def test_both_networks_learn_and_frozen_vectors_stay(fasttext, rival):
    vectors, data = WordVectors.of(fasttext), (PAIRS, LABELS)
    settings = replace(SMALL, trained_from_count=None, unit_vectors=True)
    trained = train_paper_network(vectors, settings, data, data, seed=0, rival=rival)
    unseen = prepare_pairs(["oh wonderful, love the tram", "sorry about the tram"], ["my tram broke"] * 2)
    assert (trained.probabilities(unseen) > 0.5).tolist() == [True, False]
    assert trained.parameters()["embeddings"] == 0
