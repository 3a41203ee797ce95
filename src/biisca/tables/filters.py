"""Choosing rows by the value in a column."""

import re
from collections.abc import Sequence

from biisca.errors import BiiscaError
from biisca.tables.cells import Row, parse_key
from biisca.tables.columns import find_column

_CONDITION = re.compile(r"(.+?)(!=|==?)(.*)", re.DOTALL)


class RowFilter:
    """Keeps the rows that meet the conditions on every column: any of its `=`, and all of its `!=`."""

    def __init__(self, conditions: Sequence[str], columns: Sequence[str], source: str) -> None:
        self._values: dict[tuple[str, bool], set[str]] = {}
        for condition in conditions:
            match = _CONDITION.fullmatch(condition)
            if not match:
                raise BiiscaError(f"--where takes COLUMN=VALUE or COLUMN!=VALUE, not {condition!r}.")
            column = find_column(match[1], columns, source)
            self._values.setdefault((column, match[2] != "!="), set()).add(parse_key(match[3]).casefold())

    def keeps(self, row: Row) -> bool:
        return all(
            (parse_key(row.get(column)).casefold() in values) == wanted
            for (column, wanted), values in self._values.items()
        )
