"""Reading CSV, TSV and plain text."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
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
_DISTRACTIONS = str.maketrans("", "", " '\r\n")  # never part of a dialect here
_QUOTED_CELL = r'"((?:[^"]++|"")*+)"'
_WELL_QUOTED = re.compile(rf'(?:(?<![^,;\t| ]){_QUOTED_CELL}(?![^,;\t|\r\n])|[^"\r\n]++)*+[\r\n]*')
_OWN_COLUMNS = {*RESULT_COLUMNS, FOUND_CONTEXT} - {"is_sarcastic"}


@dataclass(frozen=True)
class _Layout:
    above: int  # lines above the header
    delimiter: str
    is_spaced: bool  # a space follows each delimiter
    may_never_quote: bool  # as in much TSV, where a quotation mark is just text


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
    numbers, lines = _first_rows(source)
    delimiters = [_sniff_delimiter(line, below) for line, below in zip(lines, [*lines[1:], ""], strict=False)]
    rows = [split_line(line, delimiter) for line, delimiter in zip(lines, delimiters, strict=True)]
    index = find_header(rows, options)
    if index is None:
        raise BiiscaError(f"{source.name} has no header in its first {ROWS_SEARCHED} lines. Put the names on top.")
    above, delimiter, gaps = numbers[index], delimiters[index], len(rows[index]) - 1
    # A space after each delimiter is part of the dialect only if the first row has it as well as the header.
    is_spaced = gaps > 0 and all(name.startswith(" ") for name in rows[index][1:])
    is_spaced &= all(line.count(f"{delimiter} ") >= gaps for line in lines[index + 1 : index + 2])
    own_names = _OWN_COLUMNS.intersection(rows[index])
    records = partial(_records, source, _Layout(above, delimiter, is_spaced, delimiter == "\t" and not own_names))
    _, header = next(records(partial(_refuse_header, source)))
    # Our own files are guarded, but for those that say otherwise by quoting every name.
    is_guarded = any(f'"{name}"' not in lines[index] for name in own_names)
    names = unique_names([unguarded(name) for name in header] if is_guarded else header)
    # Blank cells past the header's are padding only if every row has them. In one row, a stray comma has shifted it.
    widths = [len(cells) for _, cells in islice(records(lambda *_: None), 1, ROWS_SEARCHED)]
    is_padded = len(widths) > 1 and min(widths) > len(names)

    def read(on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        width = len(names)
        for number, cells in islice(records(on_bad_line), 1, None):
            if is_guarded:
                cells = [unguarded(cell) if cell[:1] == "'" else cell for cell in cells]
            if len(cells) == width or (is_padded and len(cells) > width and not any(cells[width:])):
                yield number, dict(zip(names, cells, strict=False))
            else:
                on_bad_line(number, f"it has {len(cells)} cell{'s' * (len(cells) > 1)} where the header has {width}")

    title = f", header on line {above + 1}" if above else ""
    return Documents(f"{_DELIMITERS.get(delimiter, 'CSV')}, {source.encoding_name}{title}", read, names)


def _first_rows(source: Source) -> tuple[list[int], list[str]]:
    """The start of each row that could be the header, and how many lines lie above it. A name may hold line breaks."""
    with source.text() as text:
        lines = [line[:100_000] for line in islice(iter(partial(text.readline, MAX_ROW_CHARACTERS), ""), ROWS_SEARCHED)]
    numbers, rows, start = [], [], 0
    while start < len(lines):
        ends = (end for end in range(start + 1, len(lines) + 1) if "".join(lines[start:end]).count('"') % 2 == 0)
        end = next(ends, start + 1)
        if not _WELL_QUOTED.fullmatch("".join(lines[start:end])):
            end = start + 1
        numbers.append(start)
        rows.append("".join(lines[start:end]))
        start = end
    return numbers, rows


def _sniff_delimiter(line: str, below: str) -> str:
    """The delimiter of one row. A whole sample would mislead the sniffer by its title or its malformed lines."""

    def fit(delimiter: str) -> tuple[bool, int]:
        width = len(split_line(line, delimiter))
        return width == len(split_line(below, delimiter)), width

    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(_DELIMITERS, key=fit, reverse=True)  # left alone, it takes any comma in a name
    if any(delimiter in line for delimiter in _DELIMITERS):
        with suppress(csv.Error):
            sample = line[:_SNIFFED_CHARACTERS].translate(_DISTRACTIONS)
            return sniffer.sniff(sample, "".join(_DELIMITERS)).delimiter
    return _NO_DELIMITER


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line, read leniently."""
    try:
        return next(csv.reader([line], delimiter=delimiter), [])
    except csv.Error:  # a line break that this delimiter leaves outside the quotes
        return [line]


def _refuse_header(source: Source, number: int, fault: str) -> None:
    raise BiiscaError(f"{source.name}, line {number}: {fault}. Mend the header.")


def _records(source: Source, layout: _Layout, on_bad_line: OnBadLine) -> Iterator[tuple[int, list[str]]]:
    """The header and each row that is not blank, with the number of its first line."""
    delimiter, lines = layout.delimiter, islice(source.lines(on_bad_line), layout.above, None)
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

    number = layout.above + 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=layout.is_spaced, strict=True):
                if len(held) > 1 and layout.may_never_quote and _are_whole_rows(held, len(cells)):
                    raise csv.Error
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
                yield number, _split_typed(line.rstrip("\r\n"), delimiter)
            else:
                on_bad_line(number, "a quotation mark is never closed" + (f", or {ROW_TOO_LONG}" if is_long else ""))
            number += 1


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether a quotation that opens in one row of TSV has only by chance been closed in a later one."""
    return width > 1 and all(line.count("\t") == width - 1 for line in lines if line.strip())


def _split_typed(line: str, delimiter: str) -> list[str]:
    """In CSV, quotation marks are still taken off a cell that they enclose whole."""
    if delimiter == "\t":
        return line.split(delimiter)
    cells = re.findall(rf"[{delimiter}](?:{_QUOTED_CELL} *+(?![^{delimiter}])|([^{delimiter}]*))", delimiter + line)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]


def _is_blank(cells: list[str], line: str) -> bool:
    if cells and cells[0].strip():
        return False
    return not "".join(cells).strip() and (len(cells) != 1 or '"' not in line)  # a lone "" is an empty reply
