"""Writing rows in any output format."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import IO, Any

from biisca.errors import BiiscaError
from biisca.outputs import check_output, replacing
from biisca.tables import compression
from biisca.tables.cells import Row, as_json, cell_text
from biisca.tables.formulas import FIRST_CHARACTERS, guarded
from biisca.tables.parquet import write_parquet
from biisca.tables.workbooks import write_workbook

_TEXT_FORMATS = ("csv", "tsv", "jsonl")
_FORMATS = (*_TEXT_FORMATS, "parquet", "xlsx")
_STRICT_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


def choose_format(output: Path | None, named: str | None = None) -> str:
    """The format that was named, or else that of the extension. Standard output gets CSV."""
    chosen = (named or (compression.format_suffix(output.name) if output else "csv")).lower().replace("ndjson", "jsonl")
    if chosen not in _FORMATS:
        fix = "Choose" if named else "End the output's name with"
        raise BiiscaError(f"Cannot write {named or output}. {fix} one of {', '.join(_FORMATS)}.")
    if chosen not in _TEXT_FORMATS and (output is None or output.suffix.lower() in compression.SUFFIXES):
        raise BiiscaError(f"{chosen} is written only to a plain file. Name one, such as -o scored.{chosen}.")
    return chosen


def write_rows(
    output: str | os.PathLike[str] | None,
    columns: Sequence[str],
    rows: Iterable[Row],
    *,
    overwrite: bool = False,
    inputs: Iterable[Path] = (),
    types: Mapping[str, str] | None = None,
    guard_formulas: bool = True,
) -> None:
    """Write a complete file in the format of its extension, or CSV to standard output if `output` is None."""
    path = None if output is None else Path(output)
    output_format = choose_format(path)
    if path:
        check_output(path, overwrite=overwrite, inputs=inputs)
    stream = iter(rows)
    batches = iter(lambda: [{name: row[name] for name in columns if name in row} for row in islice(stream, 1024)], [])
    with replacing(path) if path else nullcontext() as draft:
        write_batches(draft, output_format, columns, batches, types or {}, guard_formulas=guard_formulas)


def write_batches(
    path: Path | None,
    output_format: str,
    columns: Sequence[str],
    batches: Iterable[Sequence[Row]],
    types: Mapping[str, str],
    *,
    guard_formulas: bool,
) -> None:
    """Write straight to `path`, or to standard output."""
    if output_format != "jsonl":
        batches = _within(columns, batches)
    if path and output_format == "parquet":
        write_parquet(path, columns, batches, types)
    elif path and output_format == "xlsx":
        write_workbook(path, columns, batches)
    else:
        if output_format == "jsonl":
            blocks: Iterable[str] = ("".join([f"{_json_line(row)}\n" for row in rows]) for rows in batches)
        else:
            blocks = _delimited(columns, batches, "\t" if output_format == "tsv" else ",", guard_formulas)
        with compression.create(path) if path else nullcontext(sys.stdout.buffer) as file:
            _write_text(file, blocks)


def _write_text(file: IO[bytes], blocks: Iterable[str]) -> None:
    for block in blocks:
        # Half an emoji, as JSON may hold, is written as the escape that it came as.
        file.write(block.encode(errors="backslashreplace"))
        if file is sys.stdout.buffer:
            file.flush()


def _within(columns: Sequence[str], batches: Iterable[Sequence[Row]]) -> Iterator[Sequence[Row]]:
    for rows in batches:
        if late := set().union(*rows).difference(columns):
            raise BiiscaError(
                f"The key {min(late)!r} first comes after the header was written. "
                "Read the input from a file, or write JSON Lines."
            )
        yield rows


def _json_line(row: Row) -> str:
    try:
        return _STRICT_JSON.encode(row)
    except ValueError:  # JSON has no NaN and no infinity
        return as_json(json.loads(as_json(row), parse_constant=lambda name: None if name == "NaN" else name))


def _delimited(columns: Sequence[str], batches: Iterable[Sequence[Row]], delimiter: str, guard: bool) -> Iterator[str]:
    """RFC 4180 with plain line feeds. With those, `csv.writer` leaves a carriage return unquoted; it is also slower."""
    risky = FIRST_CHARACTERS if guard else frozenset()

    def fields(cells: Iterable[Any]) -> list[str]:
        texts = [
            (guarded(cell) if cell[:1] in risky else cell) if type(cell) is str else cell_text(cell) for cell in cells
        ]
        return [
            _quoted(text) if delimiter in text or '"' in text or "\n" in text or "\r" in text else text
            for text in texts
        ]

    # Quoting every name tells our reader that there is no guard to take off.
    yield delimiter.join(fields(columns) if guard else map(_quoted, columns)) + "\n"
    for rows in batches:
        lines = map(delimiter.join, zip(*(fields([row.get(name) for row in rows]) for name in columns), strict=True))
        yield "".join([f"{line}\n" if line else '""\n' for line in lines])


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
