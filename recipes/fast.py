"""Training `fast` on the opinions of `accurate`, which can judge text that has no label."""

import random
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file

from biisca.analysis.calibrating import fit_calibration
from biisca.training.blueprint import Blueprint
from biisca.training.presets import fast_blueprint
from recipes import accurate
from recipes.corpora import Row, by_source
from recipes.mix import drawn, with_dropped_contexts
from recipes.workshop import Workshop, as_examples, encoded, labels_of, logits_of

_JUDGED = {"sarc": 1, "figlang-reddit": 1, "ghosh": 0.4, "isarcasm": 1, "goemotions": 0.3}
# These keep their own labels, which need the context or are beyond doubt.
_AS_LABELLED = {"figlang-twitter": 1, "casino": 0.3, "contrast": 2, "standalone": 1}
_SHARE_OF_LABEL = 0.25  # in a judged row's target; the rest is the teacher's
_WORD_DROP_RATE = 0.3


def trained(workshop: Workshop) -> Blueprint:
    """The network that ships."""
    torch.manual_seed(0)
    blueprint = fast_blueprint("FacebookAI/roberta-base")
    if not workshop.weights("fast").exists():
        examples = as_examples(blueprint.tokeniser, _lessons(workshop))
        schedule = replace(
            blueprint.schedule, epochs=3, batch_size=256, learning_rate=4e-3, pretrained_learning_rate=2.5e-3
        )
        workshop.train("fast", blueprint.network, blueprint.tokeniser, examples, schedule)
    blueprint.network.load_state_dict(load_file(workshop.weights("fast")))
    return blueprint


def _lessons(workshop: Workshop) -> list[Row]:
    train, chance = workshop.rows("train"), random.Random(0)
    judged = _judged(workshop, "judged", drawn(train, _JUDGED, random.Random(0)) + workshop.rows("parents"))
    judged += _judged(workshop, "variations", _variations(by_source(train)["sarc"], random.Random(0)))
    contexts = [row.context for row in judged if row.context]
    # Most rows without a context are sincere. They borrow one, or a small network would learn that instead.
    rows = [row._replace(context=row.context or chance.choice(contexts)) for row in judged]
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
    teacher, dev = accurate.whole(workshop), by_source(workshop.rows("dev"))["sarc"]

    def logits(rows: list[Row]) -> NDArray[np.float64]:
        return logits_of(teacher.network, encoded(teacher.tokeniser, [row._replace(context="") for row in rows]))

    opinions = fit_calibration(logits(dev), labels_of(dev)).probabilities(logits(rows), 0.5).tolist()
    judged = [
        row._replace(target=opinion if row.target is None else opinion + _SHARE_OF_LABEL * (row.target - opinion))
        for row, opinion in zip(rows, opinions, strict=True)
    ]
    workshop.save_rows(name, judged)
    return judged
