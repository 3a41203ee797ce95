"""`biisca train` from end to end: labelled pairs in, a model folder out."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from biisca.analysis.audit import Labelled, audit
from biisca.detection.folder import Model, check_model_output, write_model
from biisca.errors import BiiscaError
from biisca.text.pairs import PreparedPairs, prepare_pairs
from biisca.text.tokens import Indices
from biisca.training.blueprint import Blueprint
from biisca.training.loop import Examples, Watcher, best_device, best_epoch, fit, predict_logits
from biisca.training.packaging import package
from biisca.training.paper import paper_blueprint
from biisca.training.phrases import with_phrases
from biisca.training.presets import accurate_blueprint, fast_blueprint
from biisca.training.splitting import split_rows

_FEWEST_TRAINING_ROWS, _FEWEST_DEV_ROWS = 10, 2  # of each class
_SHARE_WITHOUT_CONTEXT = 0.15
# Past this share of replies in other languages, the model is meant for them, and must not refuse them.
_FOREIGN_SHARE = 0.05


@dataclass(frozen=True)
class TrainingOptions:
    """What a user may choose. None leaves it to the preset."""

    preset: str = "fast"
    variant: str | None = None
    encoder: str | None = None
    epochs: int | None = None
    batch_size: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.preset not in ("paper", "fast", "accurate"):
            raise BiiscaError(f"The presets are paper, fast and accurate, not {self.preset!r}.")
        if self.preset == "paper" and self.encoder:
            raise BiiscaError("The paper preset trains its own word vectors. Leave out --encoder.")
        if self.preset != "paper" and self.variant:
            raise BiiscaError("Only the paper preset has variants. Add --preset paper, or leave out --variant.")


@dataclass(frozen=True)
class _Pairs:
    replies: Sequence[Any]
    contexts: Sequence[Any]
    labels: NDArray[np.bool_]

    @classmethod
    def with_text(cls, pairs: Labelled, remark: Callable[[str], None]) -> _Pairs:
        everything = cls(pairs.replies, pairs.contexts, np.array(list(pairs.labels), np.bool_))
        has_text = np.array([status != "empty" for status in everything.prepared().statuses], np.bool_)
        if not has_text.all():
            remark(f"Left out {np.sum(~has_text):,} rows with no reply.")
        return everything.only(np.flatnonzero(has_text))

    def only(self, rows: Indices) -> _Pairs:
        return _Pairs([self.replies[row] for row in rows], [self.contexts[row] for row in rows], self.labels[rows])

    def prepared(self) -> PreparedPairs:
        return prepare_pairs(list(self.replies), list(self.contexts), trust_marks=False)

    def require(self, fewest: int, name: str, fix: str) -> None:
        sarcastic, sincere = int(self.labels.sum()), int((~self.labels).sum())
        if min(sarcastic, sincere) < fewest:
            raise BiiscaError(
                f"{name} has {sarcastic:,} sarcastic and {sincere:,} sincere rows, and needs {fewest} of each. {fix}"
            )


def train(
    labelled: Labelled,
    output: Path,
    options: TrainingOptions,
    *,
    dev: Labelled | None = None,
    resume: bool = False,
    overwrite: bool = False,
    watcher: Watcher | None = None,
    remark: Callable[[str], None] = lambda message: None,
) -> Model:
    """Train, export and calibrate a model, and write its folder. Until then a checkpoint lies beside the folder."""
    check_model_output(output, overwrite=overwrite)
    checkpoint = output.resolve().with_name(f"{output.resolve().name}.checkpoint")
    if checkpoint.exists() and not resume:
        raise BiiscaError(f"An unfinished run is saved in {checkpoint}. Pass --resume, or delete it to start again.")
    if resume:
        remark("Resuming from the checkpoint." if checkpoint.exists() else "No checkpoint yet: starting afresh.")
    everything = _Pairs.with_text(labelled, remark)
    train_pairs, dev_pairs = _train_and_dev(
        everything, None if dev is None else _Pairs.with_text(dev, remark), options.seed
    )
    for warning in audit(train_pairs, dev_pairs).warnings("dev"):
        remark(warning)
    train_words, dev_words = train_pairs.prepared(), dev_pairs.prepared()
    remark(
        f"Training {options.preset} on {len(train_pairs.labels):,} rows, with {len(dev_pairs.labels):,} dev rows, "
        f"on the {'GPU' if best_device().type == 'cuda' else 'CPU'}."
    )
    blueprint = _blueprint(train_words, options)
    dev_examples = _examples(blueprint, dev_words, dev_pairs.labels, 0)
    reports = fit(
        blueprint.network,
        _examples(
            blueprint, train_words, train_pairs.labels, 0 if options.preset == "paper" else _SHARE_WITHOUT_CONTEXT
        ),
        dev_examples,
        blueprint.schedule,
        replace(watcher or Watcher(), checkpoint=checkpoint),
    )
    best = best_epoch(reports, blueprint.schedule)
    remark(f"Exporting and calibrating the weights of epoch {best.epoch}.")
    if blueprint.phrase_share:
        blueprint = with_phrases(blueprint, _examples(blueprint, train_words, train_pairs.labels, 0), dev_examples)
        roc_auc = roc_auc_score(dev_pairs.labels, predict_logits(blueprint.network, dev_examples.pairs))
        remark(f"With the phrase weights added, the dev ROC AUC is {roc_auc:.4f}.")
    provenance = {"rows": len(train_pairs.labels), "schedule": asdict(blueprint.schedule), "best_epoch": asdict(best)}
    base_rate = float(everything.labels.mean())
    model = package(blueprint, dev_words, dev_pairs.labels, base_rate=base_rate, provenance=provenance)
    write_model(model, output, overwrite=overwrite)
    checkpoint.unlink(missing_ok=True)
    return model


def _train_and_dev(pairs: _Pairs, dev: _Pairs | None, seed: int) -> tuple[_Pairs, _Pairs]:
    pairs.require(2 * _FEWEST_TRAINING_ROWS, "The training data", "Label more rows of both kinds.")
    if dev is not None:
        dev.require(_FEWEST_DEV_ROWS, "The dev file", "Label more rows of both kinds.")
        return pairs, dev
    rest, held_out = map(pairs.only, split_rows(pairs.replies, pairs.contexts, pairs.labels, seed))
    fix = "Too many rows share a reply or a parent to split them; pass --dev FILE."
    held_out.require(_FEWEST_DEV_ROWS, "The dev split", fix)
    rest.require(_FEWEST_TRAINING_ROWS, "The training split", fix)
    return rest, held_out


def _blueprint(words: PreparedPairs, options: TrainingOptions) -> Blueprint:
    torch.manual_seed(options.seed)
    if options.preset == "paper":
        blueprint = paper_blueprint(words, variant=options.variant or "reddit", seed=options.seed)
    else:
        blueprint = (fast_blueprint if options.preset == "fast" else accurate_blueprint)(options.encoder)
    schedule = replace(
        blueprint.schedule,
        epochs=options.epochs or blueprint.schedule.epochs,
        batch_size=options.batch_size or blueprint.schedule.batch_size,
        seed=options.seed,
    )
    english_only = words.statuses.count("not_english") <= _FOREIGN_SHARE * len(words.statuses)
    return replace(blueprint, schedule=schedule, settings=replace(blueprint.settings, english_only=english_only))


def _examples(blueprint: Blueprint, words: PreparedPairs, labels: NDArray[np.bool_], share_again: float) -> Examples:
    """The pairs, and a share of them again without their context, so that the model works when it is missing."""
    drawn = np.random.default_rng(blueprint.schedule.seed).random(len(labels)) < share_again
    again = [row for row in np.flatnonzero(drawn) if words.contexts[row]]
    pairs = blueprint.tokeniser.encode(
        words.contexts + [[] for _ in again], words.replies + [words.replies[row] for row in again]
    )
    return Examples(pairs, np.concatenate([labels, labels[again]]).astype(np.float32))
