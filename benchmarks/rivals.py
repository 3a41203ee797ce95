"""Train a rival on SARC and keep its verdicts on every test file: `python -m benchmarks.rivals NAME --data DIR`.

NAME is `tfidf` or a Hugging Face encoder. `benchmarks.accuracy` puts TF-IDF and RoBERTa-base in its table.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biisca.analysis.calibrating import fit_calibration
from biisca.training.loop import Schedule
from biisca.training.presets import FINE_TUNING
from recipes.__main__ import make_mix
from recipes.corpora import TEST_FILES, Row, by_source, contrast_pairs, read_corpora
from recipes.teacher import plain_classifier
from recipes.tfidf import fit_tfidf
from recipes.workshop import Workshop, as_examples, encoded, labels_of, logits_of

ROBERTA = "FacebookAI/roberta-base"
Logits = Callable[[list[Row]], NDArray[np.float64]]
_SCHEDULE = Schedule(epochs=2, batch_size=64, learning_rate=3e-5, half_precision=True, **FINE_TUNING)


def measured_sets(data: Path) -> dict[str, list[Row]]:
    """Every test file, and once more without its contexts where it has any."""
    sets = by_source(read_corpora(data, TEST_FILES) + contrast_pairs("test"))
    for source, rows in list(sets.items()):
        if any(row.context for row in rows):
            sets[f"{source} alone"] = [row._replace(context="") for row in rows]
    return sets


def rivals(data: Path, workshop: Workshop) -> dict[str, dict[str, NDArray[np.float64]]]:
    """TF-IDF's probabilities, and RoBERTa's if it has been trained: that takes hours without a GPU."""
    names = {"RoBERTa-base": ROBERTA} if _kept(ROBERTA, workshop).exists() else {}
    return {title: rival_probabilities(name, data, workshop) for title, name in (names | {"TF-IDF": "tfidf"}).items()}


def _kept(name: str, workshop: Workshop) -> Path:
    return workshop.folder / f"{Path(name).name}.npz"


def rival_probabilities(name: str, data: Path, workshop: Workshop) -> dict[str, NDArray[np.float64]]:
    """A rival's probabilities at base rate 0.5, calibrated on SARC's dev set as ours are."""
    kept = _kept(name, workshop)
    if not kept.exists():
        if not (workshop.folder / "train.json").exists():
            workshop.folder.mkdir(parents=True, exist_ok=True)
            make_mix(workshop, data)
        logits = _train(name, workshop)
        dev = by_source(workshop.rows("dev"))["sarc"]
        calibration = fit_calibration(logits(dev), labels_of(dev))
        sets = measured_sets(data)
        np.savez(kept, **{key: calibration.probabilities(logits(rows), 0.5) for key, rows in sets.items()})
    return dict(np.load(kept))


def _train(name: str, workshop: Workshop) -> Logits:
    if name == "tfidf":
        pipeline = fit_tfidf(workshop)
        return lambda rows: pipeline.decision_function([row.reply for row in rows])
    train = by_source(workshop.rows("train"))["sarc"]
    network, tokeniser = plain_classifier(name)
    workshop.train(Path(name).name, network, tokeniser, as_examples(tokeniser, train), _SCHEDULE)
    return lambda rows: logits_of(network, encoded(tokeniser, rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, default=Path("runs/recipe"))
    options = parser.parse_args()
    rival_probabilities(options.name, options.data, Workshop(options.work))
