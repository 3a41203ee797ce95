"""What the recipe's steps share: their folder, and the way from rows to a trained network."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from sklearn.metrics import roc_auc_score

from biisca.analysis.calibrating import fit_calibration
from biisca.detection.detector import Detector
from biisca.outputs import replacing
from biisca.text.pairs import PreparedPairs, prepare_pairs
from biisca.text.tokens import EncodedPairs, Tokeniser
from biisca.training.blueprint import Blueprint
from biisca.training.loop import Examples, Watcher, fit
from recipes.corpora import Row, by_source

_WATCHED_ROWS = 500  # of the dev set, where a single epoch leaves nothing to choose


@dataclass(frozen=True)
class Workshop:
    """The folder in which each step leaves its result, so that the recipe can stop and go on."""

    folder: Path

    def has_rows(self, name: str) -> bool:
        return (self.folder / f"{name}.json").exists()

    def rows(self, name: str) -> list[Row]:
        return list(map(Row._make, json.loads((self.folder / f"{name}.json").read_bytes())))

    def save_rows(self, name: str, rows: list[Row]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.folder / f"{name}.json") as draft:
            draft.write_text(json.dumps(rows))

    def weights(self, name: str) -> Path:
        return self.folder / f"{name}.safetensors"

    def taught(self, name: str, blueprint: Blueprint, rows: Callable[[], list[Row]]) -> Blueprint:
        """The blueprint with the weights of this name. If there are none yet, it learns them from the rows."""
        if not self.weights(name).exists():
            self._train(name, blueprint, rows())
        blueprint.network.load_state_dict(load_file(self.weights(name)))
        return blueprint

    def _train(self, name: str, blueprint: Blueprint, rows: list[Row]) -> None:
        network, schedule = blueprint.network, blueprint.schedule
        dev = by_source(self.rows("dev"))["sarc"][: None if schedule.epochs > 1 else _WATCHED_ROWS]
        checkpoint = self.folder / f"{name}.checkpoint"
        watcher = Watcher(progress_printer(name), partial(print, name, flush=True), checkpoint, checkpoint_seconds=600)
        fit(network, as_examples(blueprint.tokeniser, rows), as_examples(blueprint.tokeniser, dev), schedule, watcher)
        halved = {
            key: value.half() if value.is_floating_point() else value for key, value in network.state_dict().items()
        }
        with replacing(self.weights(name)) as draft:
            save_file({key: value.cpu().contiguous() for key, value in halved.items()}, draft)
        checkpoint.unlink(missing_ok=True)


def prepared(rows: list[Row]) -> PreparedPairs:
    """Rows cleaned as in scoring, with the authors' marks removed."""
    return prepare_pairs([row.reply for row in rows], [row.context for row in rows], trust_marks=False)


def labels_of(rows: list[Row]) -> NDArray[np.bool_]:
    return np.array([row.target == 1 for row in rows])


def encoded(tokeniser: Tokeniser, rows: list[Row]) -> EncodedPairs:
    pairs = prepared(rows)
    return tokeniser.encode(pairs.contexts, pairs.replies)


def as_examples(tokeniser: Tokeniser, rows: list[Row]) -> Examples:
    return Examples(encoded(tokeniser, rows), np.array([row.target for row in rows], np.float32))


def shipped_logits(detector: Detector, rows: list[Row]) -> NDArray[np.float64]:
    """An exported model's logits, with 0 where it gives no verdict."""
    return np.nan_to_num(detector.read([row.reply for row in rows], [row.context for row in rows]).logits)


def dev_summary(dev: dict[str, list[Row]], logits: Callable[[list[Row]], NDArray[np.float64]]) -> str:
    """Accuracy at base rate 0.5 / ROC AUC / share of sarcasm caught at 0.2; of sincere corpora, the share flagged."""
    scores = {source: logits(rows) for source, rows in dev.items()}
    calibration = fit_calibration(scores["sarc"], labels_of(dev["sarc"]))
    figures = []
    for source, rows in dev.items():
        labels = labels_of(rows)
        balanced, flagged = (calibration.probabilities(scores[source], rate) >= 0.5 for rate in (0.5, 0.2))
        if labels.any():
            auc = roc_auc_score(labels, scores[source])
            figures.append(f"{source} {np.mean(balanced == labels):.3f}/{auc:.3f}/{flagged[labels].mean():.3f}")
        else:
            figures.append(f"{source} {flagged.mean():.3f}")
        if source == "contrast":
            ranked = np.mean(scores[source][::2] > scores[source][1::2])
            figures.append(f"ranked {ranked:.3f}, both right {np.mean(flagged[::2] & ~flagged[1::2]):.3f}")
    return ", ".join(figures)


def progress_printer(name: str) -> Callable[[int, int], None]:
    """Prints a line for each twentieth of a job, which suits a log better than a bar does."""
    started = time.monotonic()

    def show(done: int, total: int) -> None:
        if done % max(1, total // 20) == 0:
            print(f"{name} {done}/{total} after {time.monotonic() - started:.0f} s", flush=True)

    return show
