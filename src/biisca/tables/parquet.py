"""Reading and writing Parquet, with each column's type kept."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from biisca.errors import BiiscaError
from biisca.tables.cells import Row, as_json, cell_text
from biisca.tables.columns import roles_named
from biisca.tables.documents import Documents
from biisca.tables.engine import connect, engine_path, literal_path, quoted
from biisca.tables.limits import OnBadLine
from biisca.tables.options import ReadOptions
from biisca.tables.sources import Source

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Python holds these exactly. Any other type travels as its text, and a nested one as JSON.
_NATIVE = {"VARCHAR", "BOOLEAN", "DOUBLE"} | {
    f"{sign}{size}" for sign in ("", "U") for size in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
}
_INFERRED: dict[frozenset[Any], str] = {
    frozenset([bool]): "BOOLEAN",
    frozenset([int]): "BIGINT",
    frozenset(["long"]): "BIGINT",
    frozenset([int, "long"]): "BIGINT",
    frozenset([float]): "DOUBLE",
    frozenset([int, float]): "DOUBLE",
    frozenset([date]): "DATE",
    frozenset([time]): "TIME",
    frozenset([datetime]): "TIMESTAMP",
    frozenset([date, datetime]): "TIMESTAMP",
    frozenset(["texts"]): "VARCHAR[]",
}
_DECIMAL = re.compile(r"DECIMAL\(\d+,\d+\)")  # as a JSON number, it would lose digits
# Hive, Impala and older writers store text as raw binary. These types of ours stand for such columns.
_BINARY_TEXT = {"BLOB": "UTF-8 BLOB", "BLOB[]": "UTF-8 BLOB[]"}
_READ = "FROM read_parquet($path, hive_partitioning = false)"


def open_parquet(source: Source, options: ReadOptions) -> Documents:
    """A Parquet file's rows, a few thousand in memory at a time."""
    parameters = {"path": literal_path(source.as_file())}
    doing = f"read {source.name} as Parquet"
    with connect(doing) as connection:
        types = {name: kind for name, kind, *_ in connection.execute(f"DESCRIBE {_READ}", parameters).fetchall()}
        [(total,)] = connection.execute(f"SELECT count(*) {_READ}", parameters).fetchall()
        binary = [name for name, kind in types.items() if _holds_text(connection, parameters, name, kind, options)]
    types |= {name: _BINARY_TEXT[types[name]] for name in binary}
    query = f"SELECT {', '.join(_as_python(quoted(name), kind) for name, kind in types.items())} {_READ}"
    parsed = [name for name, kind in types.items() if _is_nested(kind) and name not in binary]

    def read(on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        number = 0
        with connect(doing) as connection:
            connection.execute(query, parameters)
            while block := connection.fetchmany(2048):
                for cells in block:
                    row = dict(zip(types, cells, strict=True))
                    for name in parsed:
                        row[name] = json.loads(row[name] or "null")
                    number += 1
                    source.share_read = number / total
                    try:
                        for name in binary:
                            row[name] = _decoded(row[name])
                    except UnicodeError:
                        on_bad_line(number, f"the text in {name!r} is not UTF-8")
                    else:
                        yield number, row

    return Documents("Parquet", read, list(types), types, unit="row")


def _holds_text(
    connection: "DuckDBPyConnection", parameters: dict[str, str], name: str, kind: str, options: ReadOptions
) -> bool:
    """Whether a column is binary, and either is named as a reply or a context is or holds nothing but UTF-8."""
    if kind not in _BINARY_TEXT:
        return False
    if roles_named([name], options) & {"reply", "context"}:
        return True
    cells = f"SELECT {quoted(name) if kind == 'BLOB' else f'unnest({quoted(name)})'} AS cell {_READ}"
    undecoded = f"FROM ({cells}) WHERE cell IS NOT NULL AND try(decode(cell)) IS NULL LIMIT 1"
    return not connection.execute(undecoded, parameters).fetchall()


def _decoded(cell: Any) -> Any:
    return list(map(_decoded, cell)) if isinstance(cell, list) else None if cell is None else cell.decode()


def write_parquet(
    path: Path, columns: Sequence[str], batches: Iterable[Sequence[Row]], types: Mapping[str, str]
) -> None:
    """Stage the cells as text beside `path`, since a column's type is known only once all of it has been seen."""
    _check_names(columns)
    kinds: list[set[Any]] = [set() for _ in columns]
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        staged, longest = Path(scratch, "rows.jsonl"), 0
        with staged.open("wb") as file:
            for rows in batches:
                texts = [
                    _staged([row.get(name) for row in rows], seen) for name, seen in zip(columns, kinds, strict=True)
                ]
                lines = [as_json(cells).encode(errors="replace") for cells in zip(*texts, strict=True)]
                longest = max(longest, *map(len, lines), 0)
                file.writelines(b'{"c":%b}\n' % line for line in lines)
        selected = ", ".join(
            f"{_from_text(f'c[{number}]', types.get(name) or _INFERRED.get(frozenset(seen), 'VARCHAR'))} "
            f"AS {quoted(name.encode(errors='replace').decode() or f'column_{number}')}"
            for number, (name, seen) in enumerate(zip(columns, kinds, strict=True), 1)
        )
        with connect("write Parquet", Path(scratch)) as connection:
            connection.execute(
                f"COPY (SELECT {selected} FROM read_ndjson($staged, columns = {{c: 'VARCHAR[]'}}, "
                f"hive_partitioning = false, maximum_object_size = {max(longest + 100, 1 << 22)})) "
                f"TO $path (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {_group_size(len(columns))})",
                {"staged": literal_path(staged), "path": engine_path(path)},
            )


def _check_names(columns: Sequence[str]) -> None:
    """DuckDB would quietly rename the second of two names that differ only in case."""
    first_spelling: dict[bytes, str] = {}
    for name in columns:
        if (other := first_spelling.setdefault(name.encode(errors="replace").lower(), name)) != name:
            raise BiiscaError(f"In Parquet, the columns {other!r} and {name!r} clash. Rename one, or write CSV.")


def _group_size(width: int) -> int:
    """A row group is held in memory, so a wide table gets short ones."""
    return max(2048, min(30_720, 400_000 // max(width, 1)))


def _staged(cells: list[Any], seen: set[Any]) -> list[Any]:
    """One column's cells as text or None. What kinds they were is added to `seen`."""
    present = set(map(type, cells)) - {type(None)}
    if present <= {str}:
        seen |= present
        return cells
    seen.update(_kind(cell) for cell in cells if cell is not None)
    return [None if cell is None else repr(cell) if type(cell) is float else cell_text(cell) for cell in cells]


def _kind(cell: Any) -> Any:
    if type(cell) is int and abs(cell) > 2**53:  # no float holds it
        return "long" if -(2**63) <= cell < 2**63 else str
    if type(cell) is list and all(isinstance(turn, str) for turn in cell):
        return "texts"
    return type(cell)


def _is_nested(kind: str) -> bool:
    return kind.endswith("]") or kind.startswith(("STRUCT", "MAP"))


def _as_python(column: str, kind: str) -> str:
    if kind in _NATIVE or kind in _BINARY_TEXT.values():
        return column
    if kind == "FLOAT":  # through its text, or 0.1 would read 0.10000000149
        return f"{column}::VARCHAR::DOUBLE"
    return f"to_json({column}::{_DECIMAL.sub('VARCHAR', kind)})::VARCHAR" if _is_nested(kind) else f"{column}::VARCHAR"


def _from_text(cell: str, kind: str) -> str:
    if kind in _BINARY_TEXT.values():
        return f"[encode(turn) FOR turn IN {cell}::JSON::VARCHAR[]]" if _is_nested(kind) else f"encode({cell})"
    return f"{cell}::JSON::{_DECIMAL.sub('VARCHAR', kind)}::{kind}" if _is_nested(kind) else f"{cell}::{kind}"
