"""An input's bytes and text, from a file or a pipe, as often as they are needed."""

import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from biisca.errors import BiiscaError
from biisca.tables import compression
from biisca.tables.limits import MAX_ROW_CHARACTERS, ROW_TOO_LONG, OnBadLine

STANDARD_INPUT = "-"

_BLOCK = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_UNDECODED = re.compile("[\udc80-\udcff]")


class Source:
    """One input. What a pipe gives is recorded while `keep` is true, so that it can be read again."""

    def __init__(self, path: str | os.PathLike[str], encoding: str | None, resources: ExitStack) -> None:
        is_standard = os.fspath(path) == STANDARD_INPUT
        self.path = Path(path)
        self.name = "standard input" if is_standard else str(self.path)
        self.keep = True
        self.share_read = 0.0
        self.resources = resources
        self._named_encoding = encoding
        self._pipe: IO[bytes] | None = None
        if not is_standard and not self.path.exists():
            raise BiiscaError(f"There is no file {self.path}. Check its name.")
        if not is_standard and self.path.is_dir():
            raise BiiscaError(f"{self.path} is a folder. Name the files in it.")
        if is_standard or not self.path.is_file():
            self._pipe = sys.stdin.buffer if is_standard else resources.enter_context(self.path.open("rb"))
            self._recording = resources.enter_context(tempfile.SpooledTemporaryFile(1 << 22))  # noqa: SIM115
        self.size = None if self._pipe else self.path.stat().st_size
        with self._stored() as stored:
            self._start = stored.read(10)
            self._is_plain_file = not self._pipe and compression.decompressing(stored, self._start) is stored
        with self.binary() as stream:
            self.head = stream.read(_BLOCK)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The content from its start, decompressed."""
        with self._stored() as stored, compression.decompressing(stored, self._start) as stream:
            try:
                yield stream
            except compression.DAMAGE as error:
                if getattr(error, "errno", None):  # the disk's fault, not the file's
                    raise
                raise BiiscaError(f"{self.name} is damaged or cut short ({error}). Fetch it again.") from error

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The text from its start. A byte that the encoding lacks becomes a surrogate: see `is_undecoded`."""
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding, errors="surrogateescape", newline="")
            except UnicodeError as error:
                raise BiiscaError(f"{self.name}: {self.encoding_fault}.") from error

    def lines(self, on_bad_line: OnBadLine) -> Iterator[str]:
        """The lines with their ends. A skipped one is given as blank, so that the rest keep their numbers."""
        with self.text() as text:
            read_line = partial(text.readline, MAX_ROW_CHARACTERS + 1)
            for number, line in enumerate(iter(read_line, ""), 1):
                if len(line) > MAX_ROW_CHARACTERS:
                    on_bad_line(number, ROW_TOO_LONG)
                    while line and line[-1] not in "\r\n":
                        line = read_line()
                    line = "\n"
                yield line

    def as_file(self) -> Path:
        """The content as a file on disk, for formats that are not read from front to back."""
        if self._is_plain_file:
            return self.path
        copy = Path(self.resources.enter_context(tempfile.TemporaryDirectory(prefix="biisca-")), "input")
        with self.binary() as stream, copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return copy

    @cached_property
    def encoding(self) -> str:
        """The name of the codec that reads the text and drops a byte-order mark."""
        name = self._named_encoding or self._detect_encoding()
        try:
            is_utf8 = "é".encode(name, "replace").removeprefix(b"\xef\xbb\xbf") == "é".encode()
        except (LookupError, ValueError) as error:
            raise BiiscaError(f"There is no encoding {name!r}. Try a name such as utf-8 or cp1250.") from error
        return "utf-8-sig" if is_utf8 else name

    @property
    def encoding_name(self) -> str:
        """The encoding as users know it."""
        return {"utf-8-sig": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}.get(self.encoding, self.encoding)

    @property
    def encoding_fault(self) -> str:
        return f"the text is not {self.encoding_name} (name its encoding with --encoding)"

    def _detect_encoding(self) -> str:
        sample = self.head
        if self._is_plain_file and sample.isascii():  # only the first block that is not ASCII tells anything
            with self.binary() as stream:
                blocks = iter(partial(stream.read, _BLOCK), b"")
                sample = next((block + stream.read(_BLOCK) for block in blocks if not block.isascii()), b"")
        if sample.isascii():
            return "utf_8"
        if len(sample) >= _BLOCK:  # end on a whole character
            sample = sample[: next((end for end in range(len(sample) & ~1, 0, -2) if sample[end - 1] < 0x80), 0)]
        from charset_normalizer import from_bytes

        # Comments are messy by nature, so no reading is refused for looking so.
        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
        return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")

    @contextmanager
    def _stored(self) -> Iterator[IO[bytes]]:
        if self._pipe:
            yield io.BufferedReader(_Replay(self, self._pipe, self._recording), _BLOCK)
        else:
            with io.BufferedReader(_Measured(self), _BLOCK) as file:
                yield file


def is_undecoded(text: str) -> bool:
    """Whether text from a source holds bytes that its encoding lacks."""
    return not text.isascii() and _UNDECODED.search(text) is not None


class _Measured(io.FileIO):
    """A file that tells its source how far it has been read."""

    def __init__(self, source: Source) -> None:
        super().__init__(source.path)
        self._source = source

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer)
        self._source.share_read = self.tell() / (self._source.size or 1)
        return count


class _Replay(io.RawIOBase):
    """What a pipe has given so far, and then the rest of it."""

    def __init__(self, source: Source, pipe: IO[bytes], recording: IO[bytes]) -> None:
        self._source, self._pipe, self._recording = source, pipe, recording
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._recording.seek(self._position)
        block = self._recording.read(len(buffer))
        if not block:
            block = self._pipe.read1(len(buffer))  # type: ignore[attr-defined]
            if self._source.keep:
                self._recording.write(block)
        self._position += len(block)
        buffer[: len(block)] = block
        return len(block)
