"""Training the models that ship: on a CPU, or from the teacher's transfer set."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.torch import load_file

from biisca.detection.folder import write_model
from biisca.text.tokens import EncodedPairs, TokenRows
from biisca.training.blueprint import Blueprint
from biisca.training.loop import Examples, best_device
from biisca.training.packaging import package
from recipes.corpora import by_source
from recipes.pruning import load_pruned, prune
from recipes.tfidf import fit_tfidf
from recipes.workshop import Workshop, as_examples, labels_of, prepared

BASE_RATE = 0.2
# Heads and feed-forward units kept of DistilRoBERTa's 72 and 18,432, and the share of the transfer set then read.
STAGES = ((72, 18_432, 0.8), (56, 12_288, 0.5), (46, 8_704, 0.7), (36, 6_144, 1.0))
LAST_STAGE = f"accurate-{len(STAGES) - 1}"
# The whole mix costs so small a network accuracy, and teaches it that a reply with no context is sincere.
_FAST_SHARES = {
    "sarc": 1,
    "figlang-reddit": 1,
    "figlang-twitter": 1,
    "standalone": 1,
    "casino": 0.15,
    "goemotions": 0.04,
}
_FAST_CONTEXT_DROP_RATE = 0.4


def train_fast(workshop: Workshop, blueprint: Blueprint) -> None:
    """With no GPU: from SARC's labels, softened by TF-IDF's opinion, and a little other text."""
    chance, train = random.Random(0), workshop.rows("train")
    opinions = iter(fit_tfidf(workshop).predict_proba([row.reply for row in by_source(train)["sarc"]])[:, 1])
    rows = [
        row._replace(target=(row.target + next(opinions)) / 2) if row.source == "sarc" else row
        for row in train
        if chance.random() < _FAST_SHARES.get(row.source, 0)
    ]
    rows = [row._replace(context="") if chance.random() < _FAST_CONTEXT_DROP_RATE else row for row in rows]
    schedule = replace(blueprint.schedule, epochs=3, batch_size=256, learning_rate=4e-3, pretrained_learning_rate=8e-4)
    workshop.train("fast", blueprint.network, blueprint.tokeniser, as_examples(blueprint.tokeniser, rows), schedule)


def distil_fast(workshop: Workshop, blueprint: Blueprint) -> None:
    schedule = replace(blueprint.schedule, epochs=4, batch_size=1024, learning_rate=5e-3, pretrained_learning_rate=3e-3)
    # Two texts that meet only through Bi-ISCA's attention need far more examples of a clash than a transformer does.
    contrasts = by_source(workshop.rows("train"))["contrast"]
    examples = as_examples(blueprint.tokeniser, workshop.rows("transfer") + 6 * contrasts)
    workshop.train("fast-distilled", blueprint.network, blueprint.tokeniser, examples, schedule)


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


def ship(workshop: Workshop, recipe: str, blueprint: Blueprint, output: Path) -> None:
    """Load a recipe's weights, export them, calibrate on SARC's dev set and write the model's folder."""
    if recipe == "accurate":
        load_pruned(blueprint.network, load_file(workshop.weights(LAST_STAGE)))
    else:
        blueprint.network.load_state_dict(load_file(workshop.weights(recipe)))
    dev = by_source(workshop.rows("dev"))["sarc"]
    provenance = {"recipe": f"python -m recipes {recipe}", "calibrated_on": "sarc/dev.jsonl"}
    model = package(blueprint, prepared(dev), labels_of(dev), base_rate=BASE_RATE, provenance=provenance)
    write_model(model, output, overwrite=True)


def _part(examples: Examples, share: float, seed: int) -> Examples:
    pairs = examples.pairs
    rows = np.random.default_rng(seed).permutation(len(pairs))[: int(share * len(pairs))]
    contexts, replies = (
        TokenRows(texts.ids, texts.starts[rows], texts.lengths[rows]) for texts in (pairs.contexts, pairs.replies)
    )
    return Examples(EncodedPairs(contexts, replies, pairs.truncated[rows]), examples.targets[rows])
