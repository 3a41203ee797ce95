"""Remake a bundled model: `python -m recipes accurate --data DIR`. Finished steps are kept, so it resumes."""

import argparse
from pathlib import Path

from biisca.detection.folder import BUNDLED_FOLDER, BUNDLED_NAMES
from biisca.training.presets import DEFAULT_ENCODER
from recipes.corpora import TEST_FILES, read_corpora
from recipes.generator import Generator
from recipes.mix import split_corpora
from recipes.students import distil_accurate, distil_fast, ship, untrained
from recipes.teacher import label_transfer_set, train_teacher, variations
from recipes.workshop import Workshop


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
    parser.add_argument("model", choices=BUNDLED_NAMES)
    parser.add_argument("--data", type=Path, required=True, help="the corpora, laid out as recipes/README.md says")
    parser.add_argument("--work", type=Path, default=Path("runs/recipe"))
    parser.add_argument("--teacher", default="FacebookAI/roberta-large")
    parser.add_argument("--generator", default="openai-community/gpt2")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--generated", type=int, default=1_000_000, help="how many pairs the generator writes")
    parser.add_argument("--output", type=Path, help="by default, the bundled model's own folder")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    workshop, name = Workshop(options.work), options.model
    distil = distil_fast if name == "fast" else distil_accurate
    steps = {
        "train.json": lambda: make_mix(workshop, options.data),
        "generated.json": lambda: generate(workshop, options.generator, options.generated),
        "teacher.safetensors": lambda: train_teacher(workshop, options.teacher),
        "transfer.json": lambda: label_transfer_set(workshop, options.teacher),
        f"{name}.safetensors": lambda: distil(workshop, untrained(name, options.encoder)),
    }
    for result, step in steps.items():
        if not (workshop.folder / result).exists():
            step()
    ship(workshop, name, options.encoder, options.output or BUNDLED_FOLDER / name)


if __name__ == "__main__":
    main()
