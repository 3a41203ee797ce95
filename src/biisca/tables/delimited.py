"""Reading CSV, TSV and plain text."""

import csv
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from biisca.errors import BiiscaError
from biisca.tables.cells import Row
from biisca.tables.columns import FOUND_CONTEXT, RESULT_COLUMNS
from biisca.tables.documents import Documents
from biisca.tables.formulas import unguarded
from biisca.tables.headers import ROWS_SEARCHED, find_header, unique_names
from biisca.tables.limits import MAX_ROW_CHARACTERS, ROW_TOO_LONG, OnBadLine
from biisca.tables.options import ReadOptions
from biisca.tables.sources import Source, is_undecoded

_DELIMITERS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}
_NO_DELIMITER = "\udfff"  # no decoded text holds it, so in a table of one column a comma is text
_SNIFFED_CHARACTERS = 500  # the sniffer's time grows with the square of this
_OWN_COLUMNS = {*RESULT_COLUMNS, FOUND_CONTEXT} - {"is_sarcastic"}


def open_text(source: Source, _options: ReadOptions) -> Documents:
    """A reply a line."""

    def read(on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        for number, line in enumerate(source.lines(on_bad_line), 1):
            if is_undecoded(line):
                on_bad_line(number, source.encoding_fault)
            elif not line.isspace():
                yield number, {"reply": line.rstrip("\r\n")}

    return Documents(f"plain text, {source.encoding_name}", read, ["reply"])


def open_delimited(source: Source, options: ReadOptions) -> Documents:
    """A table whose header names its columns and shows its delimiter."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    lines = first_lines(source)
    delimiters = [sniff_delimiter(line) for line in lines]
    rows = [split_line(line, delimiter) for line, delimiter in zip(lines, delimiters, strict=True)]
    above = find_header(rows, options)
    if above is None:
        raise BiiscaError(f"{source.name} has no header in its first {ROWS_SEARCHED} lines. Put the names on top.")
    delimiter = delimiters[above]
    # A space after each delimiter is part of the dialect only if the first row has it as well as the header.
    gaps = len(rows[above]) - 1
    is_spaced = gaps > 0 and all(line.count(f"{delimiter} ") >= gaps for line in lines[above : above + 2])
    records = partial(_records, source, above, delimiter, is_spaced)
    _, header = next(records(partial(_refuse_header, source)))
    # Our own files are guarded, but for those that say otherwise by quoting every name.
    is_guarded = any(name in _OWN_COLUMNS and f'"{name}"' not in lines[above] for name in header)
    names = unique_names([unguarded(name) for name in header] if is_guarded else header)

    def read(on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        width = len(names)
        for number, cells in islice(records(on_bad_line), 1, None):
            if is_guarded:
                cells = [unguarded(cell) if cell[:1] == "'" else cell for cell in cells]
            if len(cells) == width or (len(cells) > width and not any(cells[width:])):
                yield number, dict(zip(names, cells, strict=False))
            else:
                on_bad_line(number, f"it has {len(cells)} cell{'s' * (len(cells) > 1)} where the header has {width}")

    title = f", header on line {above + 1}" if above else ""
    return Documents(f"{_DELIMITERS.get(delimiter, 'CSV')}, {source.encoding_name}{title}", read, names)


def first_lines(source: Source) -> list[str]:
    """The start of each line that could be the header."""
    with source.text() as text:
        return [line[:100_000] for line in islice(iter(partial(text.readline, MAX_ROW_CHARACTERS), ""), ROWS_SEARCHED)]


def sniff_delimiter(line: str) -> str:
    """The delimiter of one line. A whole sample would mislead the sniffer by its title or its malformed lines."""
    if any(delimiter in line for delimiter in _DELIMITERS):
        # Spaces and apostrophes are never part of a dialect here, and only distract the sniffer.
        sample = line[:_SNIFFED_CHARACTERS].replace(" ", "").replace("'", "").rstrip("\r\n")
        with suppress(csv.Error):
            return csv.Sniffer().sniff(sample, "".join(_DELIMITERS)).delimiter
    return _NO_DELIMITER


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line, read leniently."""
    return next(csv.reader([line], delimiter=delimiter), [])


def _refuse_header(source: Source, number: int, fault: str) -> None:
    raise BiiscaError(f"{source.name}, line {number}: {fault}. Mend the header.")


def _records(
    source: Source, above: int, delimiter: str, is_spaced: bool, on_bad_line: OnBadLine
) -> Iterator[tuple[int, list[str]]]:
    """The header and each row that is not blank, with the number of its first line."""
    lines = islice(source.lines(on_bad_line), above, None)
    held: list[str] = []  # the lines of the row being read
    returned: deque[str] = deque()  # lines that a broken quotation had swallowed

    def feed() -> Iterator[str]:
        size = 0
        # Of the returned lines, only the last may start a row of several: any other would be read again and again.
        while line := ("" if held else returned.popleft()) if returned else next(lines, ""):
            size = size + len(line) if held else len(line)
            held.append(line)
            if size > MAX_ROW_CHARACTERS:
                raise csv.Error
            yield line

    number = above + 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=is_spaced, strict=True):
                if any(map(is_undecoded, held)):
                    on_bad_line(number, source.encoding_fault)
                elif not _is_blank(cells, held[0]):
                    yield number, cells
                number += len(held)
                held.clear()
            return
        except csv.Error:
            line, is_long = held[0], sum(map(len, held)) > MAX_ROW_CHARACTERS
            returned.extendleft(reversed(held[1:]))
            held.clear()
            # A text that merely starts with a quotation, as typed by hand or in TSV that never quotes.
            if (delimiter == "\t" or line.count('"') % 2 == 0) and not is_undecoded(line):
                yield number, line.rstrip("\r\n").split(delimiter)
            else:
                on_bad_line(number, "a quotation mark is never closed" + (f", or {ROW_TOO_LONG}" if is_long else ""))
            number += 1


def _is_blank(cells: list[str], line: str) -> bool:
    if cells and cells[0].strip():
        return False
    return not "".join(cells).strip() and (len(cells) != 1 or '"' not in line)  # a lone "" is an empty reply
