"""Train a rival on SARC and keep its verdicts on every test file: `python -m benchmarks.rivals NAME --data DIR`.

`benchmarks.accuracy` trains TF-IDF itself, and adds RoBERTa-base to its table once that has been trained here.
"""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Memory
from numpy.typing import NDArray

from benchmarks.options import parser_for
from benchmarks.plain import plain_roberta
from biisca.analysis.calibrating import fit_calibration
from biisca.detection.folder import Settings
from biisca.research.baselines import tfidf_classifier
from biisca.training.blueprint import Blueprint
from biisca.training.loop import Schedule, best_device, predict_logits
from biisca.training.presets import FINE_TUNING
from recipes.corpora import TEST_FILES, Row, by_source, contrast_pairs, read_corpora
from recipes.mix import make_mix
from recipes.workshop import Workshop, encoded, labels_of

Logits = Callable[[list[Row]], NDArray[np.float64]]

# All of SARC would take RoBERTa hours on a CPU. It learns from a sample, with its lowest layers frozen.
_ROBERTA_PAIRS, _FROZEN_LAYERS = 37_000, 5
_SCHEDULE = Schedule(epochs=1, batch_size=32, learning_rate=5e-5, half_precision=True, by_length="total", **FINE_TUNING)


def measured_sets(data: Path) -> dict[str, list[Row]]:
    """Every test file, and once more without its contexts where it has any."""
    sets = by_source(read_corpora(data, TEST_FILES) + contrast_pairs("test"))
    for source, rows in list(sets.items()):
        if any(row.context for row in rows):
            sets[f"{source} alone"] = [row._replace(context="") for row in rows]
    return sets


def rivals(data: Path, workshop: Workshop) -> dict[str, dict[str, NDArray[np.float64]]]:
    """TF-IDF's probabilities, and RoBERTa's if it has been trained."""
    names = [name for name in _TRAINERS if name == "TF-IDF" or _kept(name, workshop).exists()]
    return {name: rival_probabilities(name, data, workshop) for name in names}


def rival_probabilities(name: str, data: Path, workshop: Workshop) -> dict[str, NDArray[np.float64]]:
    """A rival's probabilities at base rate 0.5, calibrated on SARC's dev set as ours are."""
    kept = _kept(name, workshop)
    if not kept.exists():
        make_mix(workshop, data)
        logits = _TRAINERS[name](workshop)
        dev = by_source(workshop.rows("dev"))["sarc"]
        calibration = fit_calibration(logits(dev), labels_of(dev))
        sets = measured_sets(data)
        np.savez(kept, **{key: calibration.probabilities(logits(rows), 0.5) for key, rows in sets.items()})
    return dict(np.load(kept))


def fitted_tfidf(workshop: Workshop) -> Any:
    """TF-IDF of the reply, trained on all of SARC. It is kept in the work folder."""
    return Memory(workshop.folder, verbose=0).cache(_fit_tfidf)(workshop)


def _fit_tfidf(workshop: Workshop) -> Any:
    rows = by_source(workshop.rows("train"))["sarc"]
    return tfidf_classifier().fit([row.reply for row in rows], labels_of(rows))


def _tfidf(workshop: Workshop) -> Logits:
    pipeline = fitted_tfidf(workshop)
    return lambda rows: pipeline.decision_function([row.reply for row in rows])


def _roberta(workshop: Workshop) -> Logits:
    network, tokeniser = plain_roberta()
    for part in (network.pretrained.embeddings, network.pretrained.encoder.layer[:_FROZEN_LAYERS]):
        part.requires_grad_(False)
    rows = random.Random(0).sample(by_source(workshop.rows("train"))["sarc"], _ROBERTA_PAIRS)
    workshop.taught("roberta", Blueprint(tokeniser, network, _SCHEDULE, Settings("roberta")), lambda: rows)
    network.to(best_device())
    return lambda rows: predict_logits(network, encoded(tokeniser, rows), batch_size=96, half_precision=True)


def _kept(name: str, workshop: Workshop) -> Path:
    return workshop.folder / f"{name}.npz"


_TRAINERS = {"RoBERTa-base": _roberta, "TF-IDF": _tfidf}

if __name__ == "__main__":
    parser = parser_for(__doc__, work=True)
    parser.add_argument("name", choices=_TRAINERS)
    options = parser.parse_args()
    rival_probabilities(options.name, options.data, Workshop(options.work))
