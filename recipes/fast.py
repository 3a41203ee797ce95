"""Training `fast` on the opinions of the bundled `accurate`, which can judge text that has no label."""

import random
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import biisca
from biisca.analysis.calibrating import fit_calibration
from biisca.training.blueprint import Blueprint
from biisca.training.presets import FAST_EMBEDDING_SIZE, FAST_NETWORK, lstm_blueprint, principal_components
from biisca.training.pretrained import load_encoder
from recipes.corpora import Row, by_source
from recipes.mix import drawn, with_dropped_contexts
from recipes.workshop import Workshop, labels_of, shipped_logits

_ENCODER = "FacebookAI/roberta-base"
_WIDE_NETWORK, _WIDE_EMBEDDING_SIZE = replace(FAST_NETWORK, width=48, filters=32, dropout=0.1), 128
_JUDGED = {"sarc": 1, "figlang-reddit": 1, "ghosh": 0.4, "isarcasm": 1, "goemotions": 0.3}
# These keep their own labels, which need the context or are beyond doubt.
_AS_LABELLED = {"figlang-twitter": 2, "casino": 0.3, "contrast": 1.5, "standalone": 1.5, "service": 1}
_AS_SINCERE = {"goemotions": 1}  # the teacher's doubts about these alone would leave too many false alarms
_SHARE_OF_LABEL = 0.25  # in a judged row's target; the rest is the teacher's
_WORD_DROP_RATE = 0.3


def trained(workshop: Workshop) -> Blueprint:
    """A wide network reads the lessons first, and hands its subword vectors to the narrow one that ships."""
    torch.manual_seed(0)
    rows = cache(partial(_lessons, workshop))
    transformer, vocabulary = load_encoder(_ENCODER)
    table = principal_components(transformer.get_input_embeddings().weight, _WIDE_EMBEDDING_SIZE)
    wide = lstm_blueprint(vocabulary, table, _WIDE_NETWORK, source=_ENCODER)
    encoder: Any = workshop.taught("fast-wide", _scheduled(wide, epochs=2, rate=4e-3), rows).network.encoder
    # The narrow vectors keep what the wide LSTMs' gates make most of.
    gates = torch.cat([value for name, value in encoder.named_parameters() if "weight_ih" in name])
    table = principal_components(encoder.embedding.pretrained.weight @ gates.T, FAST_EMBEDDING_SIZE)
    narrow = lstm_blueprint(vocabulary, table.cpu(), FAST_NETWORK, source=_ENCODER)
    return workshop.taught("fast", _scheduled(narrow, epochs=3, rate=6e-3), rows)


def _scheduled(blueprint: Blueprint, *, epochs: int, rate: float) -> Blueprint:
    rates = {"learning_rate": rate, "pretrained_learning_rate": 0.625 * rate}
    return replace(blueprint, schedule=replace(blueprint.schedule, epochs=epochs, batch_size=256, **rates))


def _lessons(workshop: Workshop) -> list[Row]:
    train, chance = workshop.rows("train"), random.Random(0)
    judged = _judged(workshop, "judged", drawn(train, _JUDGED, random.Random(0)) + workshop.rows("parents"))
    judged += _judged(workshop, "variations", _variations(by_source(train)["sarc"], random.Random(0)))
    contexts = [row.context for row in judged if row.context]
    # Most rows without a context are sincere. They borrow one, or a small network would learn that instead.
    rows = [
        row._replace(context=row.context or chance.choice(contexts))
        for row in judged + drawn(train, _AS_SINCERE, chance)
    ]
    return with_dropped_contexts(rows + drawn(train, _AS_LABELLED, chance), chance)


def _variations(rows: list[Row], chance: random.Random) -> list[Row]:
    """Replies that lack some words or end as another does: they show which words the teacher goes by."""
    texts, variations = [words for row in rows if len(words := row.reply.split()) > 3], []
    for words in texts:
        other = chance.choice(texts)
        variations.append([word for word in words if chance.random() > _WORD_DROP_RATE] or words)
        variations.append(words[: chance.randrange(1, len(words))] + other[chance.randrange(1, len(other)) :])
    return [Row("variations", "", " ".join(words), None) for words in variations]


def _judged(workshop: Workshop, name: str, rows: list[Row]) -> list[Row]:
    """Rows with the teacher's calibrated opinion of each reply. They are kept under the name."""
    if workshop.has_rows(name):
        return workshop.rows(name)
    teacher, dev = biisca.load("accurate"), by_source(workshop.rows("dev"))["sarc"]

    def logits(rows: list[Row]) -> NDArray[np.float64]:
        return shipped_logits(teacher, [row._replace(context="") for row in rows])

    opinions = fit_calibration(logits(dev), labels_of(dev)).probabilities(logits(rows), 0.5).tolist()
    judged = [
        row._replace(target=opinion if row.target is None else opinion + _SHARE_OF_LABEL * (row.target - opinion))
        for row, opinion in zip(rows, opinions, strict=True)
    ]
    workshop.save_rows(name, judged)
    return judged
