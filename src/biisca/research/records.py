"""The output folder: what each finished run leaves there, so that a reproduction resumes."""

import csv
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from biisca.errors import BiiscaError
from biisca.outputs import replacing
from biisca.research.plan import Run


@dataclass(frozen=True)
class Record:
    """What a run measured."""

    setting: str
    system: str
    seed: int
    quick: bool
    corpus_checksum: str
    validation: dict[str, float]  # as `measure` gives them
    test: dict[str, float]
    statistics: dict[str, list[list[float]]]  # for each part and class: pairs, mean words of a context and of a reply
    test_replies_in_train: float
    parameters: dict[str, int]  # trainable: in `embeddings` and in the `rest`; empty for a baseline
    epochs: list[dict[str, float]]
    seconds: float

    @property
    def training_pairs(self) -> int:
        """How many pairs it learned from."""
        return int(sum(pairs for pairs, _, _ in self.statistics["train"]))


@dataclass(frozen=True)
class Workspace:
    """Where a reproduction reads and writes."""

    data: Path
    output: Path
    checksums: dict[str, str]  # of each corpus in use

    @property
    def vectors_folder(self) -> Path:
        """Holds FastText vectors until the runs that share them have finished."""
        return self.output / "vectors"

    def vectors_path(self, run: Run) -> Path:
        """Where a run's vectors are, or will be."""
        return self.vectors_folder / f"{run.vectors_name}.{self.checksums[run.corpus]}.npz"

    def create(self) -> None:
        """Make the folders."""
        for folder in (self.output / "runs", self.output / "predictions", self.vectors_folder):
            folder.mkdir(parents=True, exist_ok=True)

    def save(self, run: Run, record: Record, predictions: Iterable[Iterable[Any]]) -> None:
        """The record is written last: it is what marks the run as finished."""
        write_csv(self.output / "predictions" / f"{run.name}.csv", predictions)
        write_text(self.output / "runs" / f"{run.name}.json", json.dumps(asdict(record)) + "\n")

    def records(self) -> list[Record]:
        """Every finished run in the folder."""
        return [_read_record(path) for path in sorted(self.output.glob("runs/*.json"))]


def write_text(path: Path, text: str) -> None:
    """Whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    """Whole or not at all."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def _read_record(path: Path) -> Record:
    try:
        return Record(**json.loads(path.read_bytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise BiiscaError(f"{path} is not the record of a run. Delete it, and the run is done again.") from error
