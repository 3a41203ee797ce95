"""Distilling the two bundled models from the transfer set."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from biisca.detection.folder import write_model
from biisca.text.tokens import EncodedPairs, TokenRows
from biisca.training.blueprint import Blueprint
from biisca.training.loop import Examples, best_device
from biisca.training.packaging import package
from biisca.training.presets import accurate_blueprint, fast_blueprint
from recipes.corpora import by_source
from recipes.pruning import load_pruned, prune
from recipes.workshop import Workshop, as_examples, labels_of, prepared

BASE_RATE = 0.2
# Heads and feed-forward units kept of DistilRoBERTa's 72 and 18,432, and the share of the transfer set then read.
STAGES = ((72, 18_432, 0.8), (56, 12_288, 0.5), (46, 8_704, 0.7), (36, 6_144, 1.0))


def distil_fast(workshop: Workshop, blueprint: Blueprint, name: str = "fast") -> None:
    schedule = replace(blueprint.schedule, epochs=4, batch_size=1024, learning_rate=5e-3, pretrained_learning_rate=3e-3)
    # Two texts that meet only through Bi-ISCA's attention need far more examples of a clash than a transformer does.
    contrasts = by_source(workshop.rows("train"))["contrast"]
    examples = as_examples(blueprint.tokeniser, workshop.rows("transfer") + 6 * contrasts)
    workshop.train(name, blueprint.network, blueprint.tokeniser, examples, schedule)


def distil_accurate(workshop: Workshop, blueprint: Blueprint) -> None:
    """Learn, then in turn prune and learn again."""
    examples = as_examples(blueprint.tokeniser, workshop.rows("transfer"))
    network = blueprint.network
    for stage, (heads, units, share) in enumerate(STAGES):
        name = f"accurate-{stage}"
        if workshop.weights(name).exists():
            load_pruned(network, load_file(workshop.weights(name)))
            continue
        if stage:
            prune(network.to(best_device()), examples, heads=heads, units=units)
        schedule = replace(blueprint.schedule, epochs=1, batch_size=512, pretrained_learning_rate=1.5e-4, seed=stage)
        workshop.train(name, network, blueprint.tokeniser, _part(examples, share, stage), schedule)


def untrained(name: str, encoder: str) -> Blueprint:
    """The preset of that name."""
    torch.manual_seed(0)
    return fast_blueprint(encoder) if name == "fast" else accurate_blueprint(encoder)


def ship(workshop: Workshop, name: str, encoder: str, output: Path) -> None:
    """Export a distilled student, calibrate it on SARC's dev set and write its folder."""
    blueprint = untrained(name, encoder)
    if name == "fast":
        blueprint.network.load_state_dict(load_file(workshop.weights(name)))
    else:
        load_pruned(blueprint.network, load_file(workshop.weights(f"accurate-{len(STAGES) - 1}")))
    dev = by_source(workshop.rows("dev"))["sarc"]
    provenance = {"recipe": f"python -m recipes {name}", "calibrated_on": "sarc/dev.jsonl"}
    model = package(blueprint, prepared(dev), labels_of(dev), base_rate=BASE_RATE, provenance=provenance)
    write_model(model, output, overwrite=True)


def _part(examples: Examples, share: float, seed: int) -> Examples:
    pairs = examples.pairs
    rows = np.random.default_rng(seed).permutation(len(pairs))[: int(share * len(pairs))]
    contexts, replies = (
        TokenRows(texts.ids, texts.starts[rows], texts.lengths[rows]) for texts in (pairs.contexts, pairs.replies)
    )
    return Examples(EncodedPairs(contexts, replies, pairs.truncated[rows]), examples.targets[rows])
