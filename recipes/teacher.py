"""The teacher, RoBERTa-large, and the transfer set that it labels for both students."""

import random

import numpy as np
import torch
from safetensors.torch import load_file

from biisca.analysis.calibrating import fit_calibration
from biisca.text.subwords import SubwordTokeniser
from biisca.training.loop import Schedule, best_device
from biisca.training.plain import PlainClassifier
from biisca.training.presets import FINE_TUNING, REPLY_TOKENS
from biisca.training.pretrained import load_encoder, pair_tokeniser
from recipes.corpora import Row, by_source
from recipes.mix import emphasised, weight, with_dropped_contexts, without_repeats
from recipes.workshop import Workshop, as_examples, encoded, labels_of, logits_of

_SCHEDULE = Schedule(
    epochs=2,
    batch_size=192,
    learning_rate=1e-4,
    pretrained_learning_rate=2.2e-5,
    stop_on="accuracy",
    half_precision=True,
    **FINE_TUNING,
)
_SHARE_OF_LABEL = 0.3  # in a labelled row's target; the rest is the teacher's


def plain_classifier(encoder: str) -> tuple[PlainClassifier, SubwordTokeniser]:
    """An encoder with the usual head, and its tokeniser."""
    torch.manual_seed(0)
    transformer, vocabulary = load_encoder(encoder)
    return PlainClassifier(transformer), pair_tokeniser(vocabulary, context=(40, 24), reply=REPLY_TOKENS)


def train_teacher(workshop: Workshop, encoder: str) -> None:
    network, tokeniser = plain_classifier(encoder)
    rows = with_dropped_contexts(emphasised(workshop.rows("train")), random.Random(0))
    workshop.train("teacher", network, tokeniser, as_examples(tokeniser, rows, weight), _SCHEDULE)


def label_transfer_set(workshop: Workshop, encoder: str) -> None:
    """Give the teacher's calibrated probability to the mix, to variations of it, and to the generated pairs."""
    network, tokeniser = plain_classifier(encoder)
    network.load_state_dict(load_file(workshop.weights("teacher")))
    network.to(best_device())
    dev = by_source(workshop.rows("dev"))["sarc"]
    calibration = fit_calibration(logits_of(network, encoded(tokeniser, dev)), labels_of(dev))
    if calibration.slope < 0.01:  # large encoders now and then collapse to a constant
        raise SystemExit(f"The teacher learnt nothing. Delete {workshop.weights('teacher')} and lower its rate.")
    train = workshop.rows("train")
    rows = train + workshop.rows("variations") + with_dropped_contexts(workshop.rows("generated"), random.Random(1))
    opinions = calibration.probabilities(logits_of(network, encoded(tokeniser, rows)), 0.5)
    opinions[: len(train)] += _SHARE_OF_LABEL * (np.array([row.target for row in train]) - opinions[: len(train)])
    labelled = [Row(*row[:3], opinion) for row, opinion in zip(rows, opinions.round(4).tolist(), strict=True)]
    # Real text counts twice, and more where its corpus is emphasised.
    workshop.save_rows("transfer", labelled + emphasised(labelled[: len(train)]))


def variations(train: list[Row], held_out: list[Row]) -> list[Row]:
    """Unlabelled pairs made of the mix's own texts: contexts dropped, swapped, and read as replies."""
    chance, rows = random.Random(0), []
    for source, group in by_source(row for row in train if row.context).items():
        for index, row in enumerate(group):
            rows.append(Row(source, "", row.reply, None))
            # Contexts are ordinary text, and the only long text that the mix has.
            rows.append(Row(source, chance.choice(group).context if index % 2 else "", row.context, None))
            # Near rows share a topic in our own examples, so those swaps often make sense.
            neighbours = group[max(0, index - 100) : index + 100]
            swaps = 8 if source == "contrast" else index % 2
            rows += [Row(source, chance.choice(neighbours).context, row.reply, None) for _ in range(swaps)]
    return without_repeats(list(dict.fromkeys(rows)), held_out)
