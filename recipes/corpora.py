"""The public corpora and our model-written examples, as rows."""

import json
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple

WRITTEN = Path(__file__).parent
_FIGLANG = "figlang/sarcasm_detection_shared_task_{}.jsonl"

TRAIN_FILES = {
    "sarc": "sarc/train.jsonl",
    "figlang-reddit": _FIGLANG.format("reddit_training"),
    "figlang-twitter": _FIGLANG.format("twitter_training"),
    "ghosh": "ghosh/train.jsonl",
    "isarcasm": "isarcasm/train.jsonl",
    "isarcasm-rewrites": "isarcasm/train_rewrites.jsonl",
    "csc": "csc/train.jsonl",
    "goemotions": "goemotions/train.jsonl",
    "casino": "casino/train.jsonl",
}
DEV_FILES = {"sarc": "sarc/dev.jsonl", "goemotions": "goemotions/dev.jsonl"}
TEST_FILES = {
    "sarc": "sarc/test.jsonl",
    "figlang-reddit": _FIGLANG.format("reddit_testing"),
    "figlang-twitter": _FIGLANG.format("twitter_testing"),
    **{source: f"{source}/test.jsonl" for source in ("ghosh", "isarcasm", "iac", "goemotions", "casino", "sgd")},
}


class Row(NamedTuple):
    """One pair. The context is its last turn, or empty."""

    source: str
    context: str
    reply: str
    target: float | None  # the probability of sarcasm; None where only a teacher can say


def read_corpora(data: Path, files: dict[str, str]) -> list[Row]:
    """The rows of several corpora."""
    rows = []
    for source, name in files.items():
        with (data / name).open(encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                context = record["context"][-1] if record["context"] else ""
                reply = record["reply"] if "reply" in record else record["response"]
                rows.append(Row(source, context, reply, float(record["label"] in (1, "SARCASM"))))
    return rows


def written_lines(folder: str) -> list[list[str]]:
    """The fields of every line in a folder of model-written examples, topic by topic."""
    files = sorted((WRITTEN / folder).glob("*.txt"))
    return [line.split(" | ") for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def contrast_pairs(split: str) -> list[Row]:
    """Each reply twice in a row: after the context that makes it sarcastic, then after the one that does not."""
    return [
        row
        for reply, sarcastic, sincere, _ in written_lines(f"contrast/{split}")
        for row in (Row("contrast", sarcastic, reply, 1.0), Row("contrast", sincere, reply, 0.0))
    ]


def service_exchanges(*, dev: bool) -> list[Row]:
    """Sincere service talk: each agent's turn with each customer's turn of its file. Every fifth of both is for dev."""
    rows = []
    for file in sorted((WRITTEN / "service").glob("*.txt")):
        turns = [line.split(" | ") for line in file.read_text(encoding="utf-8").splitlines()]
        kept = [turn for index, turn in enumerate(turns) if (index % 5 == 0) == dev]
        agents, customers = ([text for speaker, text in kept if speaker == side] for side in ("agent", "customer"))
        rows += [Row("service", context, reply, 0.0) for context, reply in product(agents, customers)]
    return rows


def by_source(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Rows grouped by their corpus, in order."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.source, []).append(row)
    return groups
