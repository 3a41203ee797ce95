"""What every file format is read into."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from biisca.tables.cells import Row
from biisca.tables.limits import OnBadLine


@dataclass(frozen=True)
class Documents:
    """An input's rows or JSON objects, before any meaning is given to them."""

    description: str
    read: Callable[[OnBadLine], Iterator[tuple[int, Row]]]  # from the start, each with its line's number
    columns: list[str] | None = None  # None where each object has keys of its own
    types: dict[str, str] = field(default_factory=dict)  # DuckDB's, where the format stores them
    unit: str = "line"
