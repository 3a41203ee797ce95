"""Remake a bundled model: `python -m recipes fast --data DIR`. Finished steps are kept, so it resumes."""

import argparse
from pathlib import Path

import torch

from biisca.bundled import BUNDLED_FOLDER
from biisca.training.blueprint import Blueprint
from biisca.training.presets import accurate_blueprint, fast_blueprint
from recipes.corpora import TEST_FILES, read_corpora
from recipes.generator import Generator
from recipes.mix import split_corpora
from recipes.students import LAST_STAGE, distil_accurate, distil_fast, ship, train_fast
from recipes.teacher import label_transfer_set, train_teacher, variations
from recipes.workshop import Workshop

RECIPES = {"fast": train_fast, "fast-distilled": distil_fast, "accurate": distil_accurate}


def make_mix(workshop: Workshop, data: Path) -> None:
    train, dev = split_corpora(data)
    workshop.save_rows("dev", dev)
    workshop.save_rows("variations", variations(train, dev + read_corpora(data, TEST_FILES)))
    workshop.save_rows("train", train)


def generate(workshop: Workshop, name: str, count: int) -> None:
    generator = Generator(name)
    generator.tune(workshop.rows("train"))
    workshop.save_rows("generated", generator.write(count))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes", description=__doc__)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True, help="the corpora, laid out as recipes/README.md says")
    parser.add_argument("--work", type=Path, default=Path("runs/recipe"))
    parser.add_argument("--teacher", default="FacebookAI/roberta-large")
    parser.add_argument("--generator", default="openai-community/gpt2")
    parser.add_argument("--encoder", help="what the model starts from")
    parser.add_argument("--generated", type=int, default=1_000_000, help="how many pairs the generator writes")
    parser.add_argument("--output", type=Path, help="by default, the bundled model's own folder")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    workshop, recipe = Workshop(options.work), options.recipe

    def untrained() -> Blueprint:
        torch.manual_seed(0)
        if recipe == "accurate":
            return accurate_blueprint(options.encoder)
        return fast_blueprint(options.encoder or "FacebookAI/roberta-base")

    steps = {"train.json": lambda: make_mix(workshop, options.data)}
    if recipe != "fast":
        steps |= {
            "generated.json": lambda: generate(workshop, options.generator, options.generated),
            "teacher.safetensors": lambda: train_teacher(workshop, options.teacher),
            "transfer.json": lambda: label_transfer_set(workshop, options.teacher),
        }
    weights = workshop.weights(LAST_STAGE if recipe == "accurate" else recipe)
    steps[weights.name] = lambda: RECIPES[recipe](workshop, untrained())
    for result, step in steps.items():
        if not (workshop.folder / result).exists():
            step()
    ship(workshop, recipe, untrained(), options.output or BUNDLED_FOLDER / recipe.removesuffix("-distilled"))


if __name__ == "__main__":
    main()
