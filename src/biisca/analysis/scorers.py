"""Finding the model that scored a file, and checking with it that the file is read as it was scored.

A scored file does not say which columns were its reply and context. Only scoring some rows again can tell.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from biisca.analysis.lottery import Lottery
from biisca.analysis.scored import ScoredBatch
from biisca.bundled import BUNDLED_NAMES
from biisca.detection.detector import Detector
from biisca.detection.folder import Model, read_model
from biisca.detection.results import Verdict
from biisca.errors import BiiscaError
from biisca.tables.cells import Context
from biisca.tables.options import ReadOptions
from biisca.tables.reading import Table

_LABEL = re.compile(r"(.*)#([0-9a-f]{8})@(0\.\d+|\d(?:\.\d+)?e-\d+)", re.DOTALL)
_SAME_PROBABILITY = 0.0051  # a spreadsheet may have rounded it to two decimals
_CHECKED_ROWS = 20
_SHARE_THAT_MAY_DIFFER = 0.2  # and may have changed a cell here and there


@dataclass(frozen=True)
class Scorer:
    """What a `sarcasm_model` cell says."""

    name: str
    fingerprint: str
    base_rate: float

    @classmethod
    def parse(cls, label: str) -> Scorer | None:
        match = _LABEL.fullmatch(label)
        return cls(match[1], match[2], float(match[3])) if match and 0 < float(match[3]) < 1 else None

    @property
    def absence(self) -> str:
        """Says that this model cannot be had, and what to do."""
        if self.name in BUNDLED_NAMES:
            return f"{self.name}#{self.fingerprint}, is not this release's {self.name} (score the file again)"
        return f"{self.name[:60]!r}, was not found (--model names it)"


@dataclass(frozen=True)
class ScoredRow:
    """One row that a model judged."""

    number: int
    reply: str
    context: Context
    probability: float
    scorer: Scorer | None

    @classmethod
    def at(cls, batch: ScoredBatch, index: int) -> ScoredRow:
        probability, scorer = float(batch.probabilities[index]), Scorer.parse(batch.models[index])
        return cls(batch.numbers[index], batch.replies[index], batch.contexts[index], probability, scorer)

    def agrees_with(self, verdict: Verdict) -> bool:
        return verdict.probability is not None and abs(verdict.probability - self.probability) <= _SAME_PROBABILITY


class Scorers:
    """Looks at the model that was given, the bundled ones, beside the scored files and in the working folder."""

    def __init__(self, scored: list[Path], given: str | None = None) -> None:
        self._folders = [*(path.parent for path in scored), Path()]
        self._given = read_model(given) if given else None
        self._given_name = given
        self._found: dict[Scorer, Detector | None] = {}

    def find(self, scorer: Scorer | None) -> Detector | None:
        """The very model that a cell names, at its base rate."""
        if scorer is None:
            return None
        if scorer not in self._found:
            model = next((one for one in self._candidates(scorer.name) if one.fingerprint == scorer.fingerprint), None)
            self._found[scorer] = Detector(model, name=scorer.name, base_rate=scorer.base_rate) if model else None
        return self._found[scorer]

    def check_given(self, labels: Iterable[str]) -> None:
        """Refuse a given model that scored none of the rows. A bundled name also means other releases' weights."""
        scorers = [scorer for scorer in map(Scorer.parse, labels) if scorer]
        if self._given_name in BUNDLED_NAMES and self._given_name in {scorer.name for scorer in scorers}:
            return
        if self._given and self._given.fingerprint not in {scorer.fingerprint for scorer in scorers}:
            actual = f"{scorers[0].name[:60]}#{scorers[0].fingerprint}" if scorers else "a model that it does not name"
            raise BiiscaError(
                f"The file was scored by {actual}, not by {self._given_name}#{self._given.fingerprint}. "
                "Give that model, leave out --model, or score the file again."
            )

    def _candidates(self, name: str) -> Iterator[Model]:
        if self._given:
            yield self._given
        places: list[str | Path] = [name] if name in BUNDLED_NAMES else []
        if Path(name).name == name:  # the name comes from a file, and must not lead out of these folders
            places += [folder.absolute() / name for folder in self._folders]
        for place in places:
            with suppress(BiiscaError, OSError):
                yield read_model(place)


class ColumnCheck:
    """Draws a few rows to score again."""

    def __init__(self) -> None:
        self._lottery: Lottery[ScoredRow] = Lottery(_CHECKED_ROWS)

    def add(self, batch: ScoredBatch) -> None:
        self._lottery.enter(batch.judged_by_model, partial(ScoredRow.at, batch))

    def finish(self, table: Table, options: ReadOptions, scorers: Scorers) -> str:
        """Refuse columns that do not give the stored probabilities, unless the user has named both.

        Returns a warning where the model is not there to check them.
        """
        if options.reply_column is not None and options.context_column is not None:
            return ""
        rows = self._lottery.winners()
        agreements = [
            row.agrees_with(detector.predict(row.reply, row.context))
            for row in rows
            if (detector := scorers.find(row.scorer))
        ]
        context = f"the context {table.context_column!r}" if table.context_column else "no context"
        columns = f"the reply {table.reply_column!r} and {context}"
        fix = "both --reply-column and --context-column ('' for none)."
        if agreements.count(False) > _SHARE_THAT_MAY_DIFFER * len(agreements):
            raise BiiscaError(f"{table.name} was not scored from {columns} as they stand. Pass {fix}")
        if rows and not agreements:
            return (
                f"The model that scored the rows is not at hand to confirm that it read {columns}. "
                f"If it read other columns, pass {fix}"
            )
        return ""
