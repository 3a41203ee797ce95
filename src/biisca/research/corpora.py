"""The corpora of the paper, read from a data folder."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from biisca.errors import BiiscaError

_FIGLANG = "figlang/sarcasm_detection_shared_task_{}_{}.jsonl"
# For each corpus, its training file and its test file.
FILES = {
    "sarc": ("sarc/train.jsonl", "sarc/test.jsonl"),
    "twitter": (_FIGLANG.format("twitter", "training"), _FIGLANG.format("twitter", "testing")),
    "reddit": (_FIGLANG.format("reddit", "training"), _FIGLANG.format("reddit", "testing")),
}
_SARC_DEV = "sarc/dev.jsonl"  # where there is one, it joins the training file
_LABELS = {0: False, 1: True, "0": False, "1": True, "NOT_SARCASM": False, "SARCASM": True}


@dataclass(frozen=True, slots=True)
class Conversation:
    """A labelled reply and the turns before it, oldest first."""

    source: str  # FILE:LINE
    turns: tuple[str, ...]
    reply: str
    label: bool


@dataclass(frozen=True)
class Corpus:
    """A corpus as its makers split it."""

    train: list[Conversation]
    test: list[Conversation]


def default_data_folder() -> Path:
    """Where `download` keeps corpora."""
    from platformdirs import user_cache_path

    return user_cache_path("biisca") / "data"


def corpus_files(data: Path, corpus: str) -> list[Path]:
    """The corpus's files in a data folder, the test file last."""
    train, test = (data / name for name in FILES[corpus])
    for path in (train, test):
        if not path.is_file():
            raise BiiscaError(
                f"{path} is missing. Run `biisca download {path.parent.name}`, name another folder with --data, "
                "or choose other settings with --setting."
            )
    dev = data / _SARC_DEV
    return [train, dev, test] if corpus == "sarc" and dev.is_file() else [train, test]


def corpus_checksum(data: Path, corpus: str) -> str:
    """Changes whenever the corpus does."""
    return sha256(b"".join(sha256(path.read_bytes()).digest() for path in corpus_files(data, corpus))).hexdigest()[:16]


def read_corpus(data: Path, corpus: str) -> Corpus:
    """Read `sarc`, `twitter` or `reddit`."""
    *train, test = map(_read, corpus_files(data, corpus))
    return Corpus([conversation for part in train for conversation in part], test)


def _read(path: Path) -> list[Conversation]:
    conversations = []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    conversations.append(_conversation(f"{path.name}:{number}", json.loads(line)))
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                raise BiiscaError(
                    f"{path}, line {number}: expected a JSON object in UTF-8 with context, reply (or response) and "
                    "label (0, 1, SARCASM or NOT_SARCASM). Mend the line, or download the corpus again."
                ) from error
    return conversations


def _conversation(source: str, row: Any) -> Conversation:
    context, reply = row["context"] or "", row["reply" if "reply" in row else "response"]
    turns = tuple(context) if isinstance(context, list) else (context,)
    if not all(isinstance(text, str) for text in (*turns, reply)):
        raise TypeError("not text")
    return Conversation(source, turns, reply, _LABELS[row["label"]])
