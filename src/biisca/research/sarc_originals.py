"""From SARC 2.0's own files to JSON Lines with a context, a reply and a label."""

import bz2
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from biisca.errors import BiiscaError
from biisca.outputs import replacing

NAMES = ("train-balanced.csv.bz2", "test-balanced.csv.bz2", "comments.json.bz2")

_CHUNK_CHARACTERS = 1 << 20  # far more than any one comment
_KEY = re.compile(r'\s*[{,]\s*"([^"]*)"\s*:\s*')

Response = tuple[list[str], str, int]  # its ancestors' ids, oldest first, its own id and its label


def convert(folder: Path, train: Path, test: Path, *, on_progress: Callable[[str, int, int | None], None]) -> None:
    """Write whichever of the two files is missing."""
    *lists, comments = (folder / name for name in NAMES)
    missing = {
        target: _responses(path) for target, path in zip((train, test), lists, strict=True) if not target.exists()
    }
    wanted = {name for responses in missing.values() for ancestors, own, _ in responses for name in (*ancestors, own)}
    texts, size = {}, comments.stat().st_size
    with _reading(comments) as (file, compressed):
        for name, comment in _entries(file, lambda: on_progress(f"Reading {comments.name}", compressed.tell(), size)):
            if name in wanted:
                texts[name] = comment["text"]
        if absent := wanted - texts.keys():
            raise ValueError(f"it lacks the comment {min(absent)}")
    for target, responses in missing.items():
        with replacing(target) as draft, draft.open("w", encoding="utf-8") as output:
            for ancestors, own, label in responses:
                row = {"context": [texts[name] for name in ancestors], "reply": texts[own], "label": label}
                output.write(json.dumps(row) + "\n")


@contextmanager
def _reading(path: Path) -> Iterator[tuple[TextIO, BinaryIO]]:
    with path.open("rb") as compressed, bz2.open(compressed, "rt", encoding="utf-8", errors="replace") as file:
        try:
            yield file, compressed
        except (OSError, EOFError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise BiiscaError(f"{path} is damaged ({error}). Delete it and run this again.") from error


def _responses(path: Path) -> list[Response]:
    """Each line is `ancestor ids|response ids|labels`."""
    responses: list[Response] = []
    with _reading(path) as (file, _):
        for line in filter(str.strip, file):
            ancestors, names, labels = (part.split() for part in line.split("|"))
            responses += [(ancestors, name, int(label)) for name, label in zip(names, labels, strict=True)]
    return responses


def _entries(file: TextIO, on_chunk: Callable[[], None]) -> Iterator[tuple[str, Any]]:
    """The entries of one JSON object of millions of comments, which `json.load` would hold in memory all at once."""
    decoder, text, position, ended = json.JSONDecoder(), "", 0, False
    while True:
        if not ended and len(text) - position < _CHUNK_CHARACTERS:
            chunk = file.read(_CHUNK_CHARACTERS)
            text, position, ended = text[position:] + chunk, 0, not chunk
            on_chunk()
        key = _KEY.match(text, position)
        if key is None:
            if text[position:].strip() != "}":
                raise ValueError("it is not one JSON object")
            return
        comment, position = decoder.raw_decode(text, key.end())
        yield key[1], comment
