"""Reading back what `biisca score` wrote."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import nan
from operator import itemgetter
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from biisca.errors import BiiscaError
from biisca.tables.cells import Context, Row, cell_text
from biisca.tables.columns import MODEL, PROBABILITY, STATUS, simplified
from biisca.tables.options import ReadOptions
from biisca.tables.reading import Paths, Remark, Table, open_table

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})  # as R, pandas, SQL and spreadsheets write it
_BATCH_ROWS = 160  # few enough to be freed before the garbage collector takes an interest


@dataclass(frozen=True)
class ScoredBatch:
    """Neighbouring rows of a scored file, as columns."""

    numbers: list[int]  # of each row in the file, from 1, not counting the header
    rows: list[Row]
    replies: list[str]
    contexts: list[Context]
    probabilities: NDArray[np.float64]  # NaN where there is no verdict
    statuses: list[str]
    models: list[str]

    def cells(self, column: str) -> list[str]:
        """One column as text."""
        return _texts(self.rows, column)

    @cached_property
    def judged_by_model(self) -> NDArray[np.bool_]:
        """The rows whose probability is the model's, and not an author's mark."""
        unmarked: NDArray[np.bool_] = np.array([status != "marked" for status in self.statuses])
        return unmarked & ~np.isnan(self.probabilities)


@contextmanager
def open_scored(paths: Paths, options: ReadOptions, remark: Remark) -> Iterator[Table]:
    """Open scored files. They hold their contexts already, so none is looked up again."""
    no_lookup: dict[str, Any] = {f"{role}_column": "" for role in ("id", "parent", "speaker", "conversation", "time")}
    with open_table(paths, replace(options, **no_lookup), remark=remark) as table:
        for column in (PROBABILITY, STATUS):
            if _stored_name(table, column) not in table.columns:
                raise BiiscaError(f"{table.name} has no column {column}. Run biisca score on it first.")
        yield table


def scored_batches(table: Table) -> Iterator[ScoredBatch]:
    """Every row that the filter keeps, of which there must be one."""
    numbered = ((table.read, record.row or {}, record.reply, record.context) for record in table.records())
    probability, status, model = (_stored_name(table, column) for column in (PROBABILITY, STATUS, MODEL))
    is_empty = True
    while batch := list(islice(numbered, _BATCH_ROWS)):
        is_empty = False
        numbers, rows, replies, contexts = map(list, zip(*batch, strict=True))
        yield ScoredBatch(
            numbers,
            rows,
            replies,
            contexts,
            _probabilities(_texts(rows, probability), numbers, table.name),
            _texts(rows, status),
            _texts(rows, model),
        )
    if is_empty:
        raise BiiscaError(f"{table.name} has no rows{' that --where keeps' if table.read else ''}.")


def as_number(text: str) -> float:
    """A number, with a decimal point or comma; NaN for anything else."""
    try:
        plain = text if text.isascii() else normalize("NFKC", text).replace("−", "-")
        return float(plain.replace(",", "."))
    except ValueError:
        return nan


def _stored_name(table: Table, column: str) -> str:
    """A result column's name, whatever case and spacing a spreadsheet's user has given it."""
    alike = [name for name in table.columns if simplified(name) == simplified(column)]
    return column if column in alike or not alike else alike[0]


def _texts(rows: list[Row], column: str) -> list[str]:
    try:
        return list(map(str.strip, map(itemgetter(column), rows)))
    except KeyError, TypeError:  # only a text file's cells are all there, and all text
        return [cell_text(row.get(column)).strip() for row in rows]


def _probabilities(texts: list[str], numbers: list[int], source: str) -> NDArray[np.float64]:
    values = np.array(list(map(as_number, texts)))
    for index in np.flatnonzero(~((values >= 0) & (values <= 1))):
        if texts[index].casefold() not in MISSING:
            raise BiiscaError(
                f"{source}, row {numbers[index]:,}: {PROBABILITY} is {texts[index][:40]!r}, "
                "not a number from 0 to 1. Score the file again."
            )
    return values
