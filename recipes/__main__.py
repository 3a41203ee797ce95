"""Remake a bundled model: `python -m recipes accurate --data DIR`. Finished steps are kept, so it resumes."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biisca.bundled import BUNDLED_FOLDER
from biisca.detection.detector import Detector
from biisca.detection.folder import write_model
from biisca.training.packaging import package
from recipes import accurate, fast
from recipes.corpora import Row, by_source
from recipes.mix import BASE_RATE, make_mix
from recipes.workshop import Workshop, dev_summary, labels_of, prepared

RECIPES = {"accurate": accurate.trained, "fast": fast.trained}


def _logits(detector: Detector, rows: list[Row]) -> NDArray[np.float64]:
    return np.nan_to_num(detector.read([row.reply for row in rows], [row.context for row in rows]).logits)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes", description=__doc__)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True, help="the corpora, laid out as recipes/README.md says")
    parser.add_argument("--work", type=Path, default=Path("runs/recipe"))
    parser.add_argument("--output", type=Path, help="by default, the bundled model's own folder")
    options = parser.parse_args()
    workshop = Workshop(options.work)
    make_mix(workshop, options.data)
    blueprint, dev = RECIPES[options.recipe](workshop), by_source(workshop.rows("dev"))["sarc"]
    provenance = {"recipe": f"python -m recipes {options.recipe}", "calibrated_on": "sarc/dev.jsonl"}
    model = package(blueprint, prepared(dev), labels_of(dev), base_rate=BASE_RATE, provenance=provenance)
    write_model(model, options.output or BUNDLED_FOLDER / options.recipe, overwrite=True)
    print(dev_summary(by_source(workshop.rows("dev")), partial(_logits, Detector(model))))


if __name__ == "__main__":
    main()
