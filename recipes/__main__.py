"""Remake a bundled model: `python -m recipes accurate --data DIR`. Finished steps are kept, so it resumes."""

import argparse
import random
from functools import partial
from pathlib import Path

from biisca.bundled import BUNDLED_FOLDER
from biisca.detection.detector import Detector
from biisca.detection.folder import check_model_output, write_model
from biisca.training.packaging import package
from biisca.training.phrases import with_phrases
from recipes import accurate, fast
from recipes.corpora import by_source
from recipes.mix import BASE_RATE, PHRASE_READINGS, drawn, make_mix
from recipes.workshop import Workshop, as_examples, dev_summary, labels_of, prepared, shipped_logits

RECIPES = {"accurate": accurate.trained, "fast": fast.trained}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes", description=__doc__)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True, help="the corpora, laid out as recipes/README.md says")
    parser.add_argument("--work", type=Path, default=Path("runs/recipe"))
    parser.add_argument("--output", type=Path, help="by default, the bundled model's own folder")
    options = parser.parse_args()
    workshop, output = Workshop(options.work), options.output or BUNDLED_FOLDER / options.recipe
    check_model_output(output, overwrite=True)
    make_mix(workshop, options.data)
    blueprint, dev = RECIPES[options.recipe](workshop), by_source(workshop.rows("dev"))
    if blueprint.phrase_share:
        rows = drawn(workshop.rows("train"), PHRASE_READINGS, random.Random(0))
        blueprint = with_phrases(blueprint, *(as_examples(blueprint.tokeniser, part) for part in (rows, dev["sarc"])))
    provenance = {"recipe": f"python -m recipes {options.recipe}", "calibrated_on": "sarc/dev.jsonl"}
    model = package(
        blueprint, prepared(dev["sarc"]), labels_of(dev["sarc"]), base_rate=BASE_RATE, provenance=provenance
    )
    write_model(model, output, overwrite=True)
    print(dev_summary(dev, partial(shipped_logits, Detector(model))))


if __name__ == "__main__":
    main()
