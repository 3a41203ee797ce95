"""The arguments that the benchmarks share."""

import argparse
from pathlib import Path

from biisca.bundled import DEFAULT_MODEL


def parser_for(description: str | None, *, model: bool = False, work: bool = False) -> argparse.ArgumentParser:
    """A parser with `--data`, and with `--model` or `--work` if asked."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the corpora, laid out as recipes/README.md says")
    if model:
        parser.add_argument("--model", default=DEFAULT_MODEL)
    if work:
        parser.add_argument("--work", type=Path, default=Path("runs/recipe"), help="where slow results are kept")
    return parser
