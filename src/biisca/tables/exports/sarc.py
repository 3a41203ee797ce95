"""SARC 2.0: lines of `ancestors|responses|labels`, whose texts are in `comments.json` beside them."""

import re
from collections.abc import Iterator
from pathlib import Path

from biisca.errors import BiiscaError
from biisca.tables import compression
from biisca.tables.cells import Row, cell_text
from biisca.tables.documents import Documents
from biisca.tables.json_files import Scanner
from biisca.tables.limits import MAX_ROW_CHARACTERS, OnBadLine
from biisca.tables.options import ReadOptions
from biisca.tables.sources import Source

_TEXTS = tuple(f"comments.json{suffix}" for suffix in ("", *compression.SUFFIXES))
_INDEX_LINE = re.compile(r"(\w++(?: \w++)*+)\|(\w++(?: \w++)*+)\|([01](?: [01])*+)\s*")


def is_index(line: str) -> bool:
    return _INDEX_LINE.fullmatch(line) is not None


def holds_texts(source: Source, others: list[Source]) -> bool:
    """Whether an input is the `comments.json` of another, which reads it anyway."""
    first_lines = (other.head.partition(b"\n")[0].decode("latin-1") for other in others)
    return source.path.name in _TEXTS and any(map(is_index, first_lines))


def open_index(source: Source, options: ReadOptions) -> Documents:
    """A row for each response. Only the texts that the index names are kept in memory."""
    wanted = {key for line in source.lines(lambda *_: None) for key in line.replace("|", " ").split()}
    texts = _read_texts(Source(_find_texts(source), options.encoding, source.resources), wanted)

    def read(on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        for number, line in enumerate(source.lines(on_bad_line), 1):
            match = _INDEX_LINE.fullmatch(line)
            ancestors, responses, labels = (part.split() for part in match.groups()) if match else ([], [], [])
            if not line.isspace() and not 0 < len(responses) == len(labels):
                on_bad_line(number, "it is not ancestors|responses|labels with a label for each response")
                continue
            context = [texts.get(key, "") for key in ancestors]
            for key, label in zip(responses, labels, strict=True):
                yield number, {"id": key, "context": context, "reply": texts.get(key), "label": int(label)}

    return Documents("SARC 2.0", read, ["id", "context", "reply", "label"])


def _find_texts(index: Source) -> Path:
    for name in _TEXTS:
        if (path := index.path.parent / name).is_file():
            return path
    raise BiiscaError(f"{index.name} is an index of SARC 2.0 and holds no text. Put its comments.json beside it.")


def _read_texts(source: Source, wanted: set[str]) -> dict[str, str]:
    texts = {}
    with source.text() as text:
        scanner = Scanner(text, source.name)
        for _ in scanner.entries("{}"):
            key = cell_text(scanner.value(MAX_ROW_CHARACTERS)[1])
            scanner.expect(":")
            comment = scanner.value(MAX_ROW_CHARACTERS)[1]
            if key in wanted and isinstance(comment, dict):
                texts[key] = cell_text(comment.get("text"))
    return texts
