"""Training `accurate`: read the mix, prune, read it again, and end on the pairs where the context decides."""

import random
from dataclasses import replace

import torch
from safetensors.torch import load_file

from biisca.training.blueprint import Blueprint
from biisca.training.presets import accurate_blueprint
from recipes.corpora import Row
from recipes.mix import drawn, with_dropped_contexts
from recipes.pruning import load_pruned, prune, prune_vocabulary
from recipes.workshop import Workshop, as_examples, encoded

# How often a pass reads each corpus. Noisy and assumed labels are read least.
_READINGS = {
    "sarc": 1,
    "figlang-reddit": 1,
    "figlang-twitter": 1.5,
    "ghosh": 0.15,
    "isarcasm": 1.5,
    "isarcasm-rewrites": 1,
    "csc": 1,
    "goemotions": 0.2,
    "casino": 0.2,
    "contrast": 1.5,
    "standalone": 1.5,
}
# The contrast pairs leave it wary of any thanks after dull news, so a short last pass adds polite service talk.
_LAST_READINGS = {
    "sarc": 0.09,
    "figlang-reddit": 0.3,
    "figlang-twitter": 0.5,
    "isarcasm": 0.5,
    "goemotions": 0.015,
    "contrast": 1,
    "standalone": 0.3,
    "service": 0.8,
}
_HEADS, _UNITS = 52, 9_984  # of the encoder's 72 and 18,432
_COMMON_PIECES = 56_000  # of its 128,000


def trained(workshop: Workshop) -> Blueprint:
    """The network that ships."""
    torch.manual_seed(0)
    blueprint = accurate_blueprint()
    if workshop.weights("accurate-pruned").exists():
        load_pruned(blueprint.network, load_file(workshop.weights("accurate-pruned")))
    else:
        _read(workshop, "accurate-whole", blueprint, _rows(workshop, _READINGS, seed=0), rate=1.2e-4)
        rows = _rows(workshop, _READINGS, seed=1)
        prune(blueprint.network, as_examples(blueprint.tokeniser, rows), heads=_HEADS, units=_UNITS)
        _read(workshop, "accurate-pruned", blueprint, rows, rate=1e-4)
    _read(workshop, "accurate", blueprint, _rows(workshop, _LAST_READINGS, seed=2), rate=3e-5)
    seen = encoded(blueprint.tokeniser, workshop.rows("train"))
    return replace(blueprint, tokeniser=prune_vocabulary(blueprint.network, blueprint.tokeniser, seen, _COMMON_PIECES))


def _rows(workshop: Workshop, readings: dict[str, float], *, seed: int) -> list[Row]:
    chance = random.Random(seed)
    return with_dropped_contexts(drawn(workshop.rows("train"), readings, chance), chance)


def _read(workshop: Workshop, name: str, blueprint: Blueprint, rows: list[Row], *, rate: float) -> None:
    schedule = replace(blueprint.schedule, epochs=1, batch_size=48, pretrained_learning_rate=rate)
    workshop.taught(name, replace(blueprint, schedule=schedule), lambda: rows)
