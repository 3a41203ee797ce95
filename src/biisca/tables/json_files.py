"""Reading JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import IO, Any

from biisca.errors import BiiscaError
from biisca.tables.cells import Row
from biisca.tables.documents import Documents
from biisca.tables.limits import MAX_DOCUMENT_CHARACTERS, MAX_NESTING, MAX_ROW_CHARACTERS, TOO_DEEP, OnBadLine
from biisca.tables.options import ReadOptions
from biisca.tables.sources import Source, is_undecoded

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_BLOCK = 1 << 18


def open_json_lines(source: Source, _options: ReadOptions) -> Documents:
    """An object a line."""

    def read(on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        for number, line in enumerate(source.lines(on_bad_line), 1):
            if line.isspace():
                continue
            try:
                value = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                on_bad_line(number, _fault(error))
                continue
            members = value if isinstance(value, list) and value else (value,)
            if fault := _refusal(members, line, source):
                on_bad_line(number, fault)
            else:
                yield from zip(repeat(number), members)

    return Documents(f"JSON Lines, {source.encoding_name}", read)


def open_json(source: Source, _options: ReadOptions) -> Documents:
    """An array of objects, read one at a time, or whole objects one after another."""

    def read(on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        with source.text() as text:
            scanner = Scanner(text, source.name)
            while character := scanner.peek():
                limit = MAX_ROW_CHARACTERS if character == "[" else MAX_DOCUMENT_CHARACTERS
                for _ in scanner.entries("[]") if character == "[" else (None,):
                    number, value, written = scanner.value(limit)
                    if fault := _refusal((value,), written, source):
                        on_bad_line(number, fault)
                    else:
                        yield number, value

    return Documents(f"JSON, {source.encoding_name}", read)


class Scanner:
    """Steps through the outermost array or object of a text that may be larger than memory."""

    def __init__(self, text: IO[str], name: str) -> None:
        self._text, self._name = text, name
        self._buffer, self._position, self._line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            self._advance(_SPACE.match(self._buffer, self._position).end())  # type: ignore[union-attr]
            if self._position < len(self._buffer) or not self._read(_BLOCK):
                return self._buffer[self._position : self._position + 1]

    def expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._error(f"it is not valid JSON (expecting '{character}')")
        self._position += 1

    def entries(self, brackets: str) -> Iterator[None]:
        """Stop before each entry between two brackets, for the caller to read it."""
        self.expect(brackets[0])
        is_first = True
        while self.peek() != brackets[1]:
            if not is_first:
                self.expect(",")
            is_first = False
            yield
        self.expect(brackets[1])

    def value(self, limit: int) -> tuple[int, Any, str]:
        """The next value's line, the value and its text."""
        self.peek()
        while True:
            held = len(self._buffer) - self._position
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
                break
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._buffer) - 12 or error.msg.startswith("Unterminated")
                if is_cut and held > limit:
                    raise self._error(f"one JSON value is longer than {limit:,} characters") from None
                if not is_cut or not self._read(min(max(3 * held, _BLOCK), limit + 1 - held)):
                    self._advance(error.pos)
                    raise self._error(_fault(error)) from None
            except (ValueError, RecursionError) as error:
                raise self._error(_fault(error)) from None
        found = self._line, value, self._buffer[self._position : end]
        self._advance(end)
        return found

    def _read(self, size: int) -> bool:
        block = self._text.read(size)
        self._buffer, self._position = self._buffer[self._position :] + block, 0
        return bool(block)

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _error(self, fault: str) -> BiiscaError:
        return BiiscaError(f"{self._name}, line {self._line:,}: {fault}. Mend it, or export the file again.")


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting').lower()})"
    return TOO_DEEP if isinstance(error, RecursionError) else "a number has too many digits"


def _refusal(values: Sequence[Any], written: str, source: Source) -> str | None:
    for value in values:
        if not isinstance(value, dict):
            return "it is not a JSON object"
    if is_undecoded(written):
        return source.encoding_fault
    might_be_deep = len(written) > 2 * MAX_NESTING and written.count("{") + written.count("[") > MAX_NESTING
    return TOO_DEEP if might_be_deep and _is_too_deep(values) else None


def _is_too_deep(level: Sequence[Any]) -> bool:
    for _ in range(MAX_NESTING):
        children = (child for parent in level for child in (parent.values() if isinstance(parent, dict) else parent))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return False
    return True
