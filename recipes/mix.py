"""The training mix, and the dev rows on which every choice is made."""

import random
import re
from pathlib import Path

from recipes.corpora import (
    DEV_FILES,
    TEST_FILES,
    TRAIN_FILES,
    Row,
    contrast_pairs,
    read_corpora,
    service_exchanges,
    written_lines,
)
from recipes.workshop import Workshop

BASE_RATE = 0.2  # the share of sarcasm that the bundled models expect by default
# How often the phrase weights of `fast` read each corpus.
PHRASE_READINGS = {
    "sarc": 1,
    "figlang-reddit": 1,
    "figlang-twitter": 2,
    "ghosh": 0.15,
    "isarcasm": 4,
    "goemotions": 1,
    "casino": 0.2,
    "standalone": 2,
    "service": 0.3,
}
# Corpora with no dev file lend this share of their training file.
_DEV_SHARES = {"figlang-reddit": 0.1, "figlang-twitter": 0.1, "isarcasm": 0.12, "casino": 0.05}
# A contrast pair's reply is mostly sincere when nothing says otherwise.
_TARGET_WITHOUT_CONTEXT = 0.25
_CONTEXT_DROP_RATE = 0.35
_LONGEST_PARENT = 200  # characters
_NAMES = "Trump Obama Sarah Mike James Priya Chen Maria Omar Emma Tom Aisha Kevin Jordan Lisa Diego Anna Ben".split()
_FAITHS = "Christian Muslim Jewish Hindu Buddhist Catholic".split()


def make_mix(workshop: Workshop, data: Path) -> None:
    """Save the dev rows, the training rows, and real parents as unlabelled replies. None repeats a held-out row."""
    if workshop.has_rows("parents"):
        return
    chance = random.Random(0)
    train, dev = [], read_corpora(data, DEV_FILES) + contrast_pairs("dev") + service_exchanges(dev=True)
    for row in read_corpora(data, TRAIN_FILES) + _written_rows():
        # Drawn from the reply, so that a repeated reply stays on one side.
        is_dev = row.source in _DEV_SHARES and random.Random(_spelling(row.reply)).random() < _DEV_SHARES[row.source]
        (dev if is_dev else train).append(row._replace(reply=_with_names(row.reply, chance)))
    held_out = dev + read_corpora(data, TEST_FILES)
    train = without_repeats(train, held_out)
    parents = dict.fromkeys(
        Row("parents", "", row.context, None)
        for row in train
        if row.source.startswith(("sarc", "figlang")) and 0 < len(row.context) <= _LONGEST_PARENT
    )
    workshop.save_rows("dev", dev)
    workshop.save_rows("train", train)
    workshop.save_rows("parents", without_repeats(list(parents), held_out))


def without_repeats(rows: list[Row], held_out: list[Row]) -> list[Row]:
    """Drop rows whose reply is a held-out one, unless it is a stock phrase that answers something else."""
    taken = {_identity(row) for row in held_out}
    return [row for row in rows if _identity(row) not in taken]


def drawn(rows: list[Row], readings: dict[str, float], chance: random.Random) -> list[Row]:
    """Each corpus read so many times: 1.5 gives every row once, and half of them twice."""
    return [row for row in rows for _ in range(int(readings.get(row.source, 0) + chance.random()))]


def with_dropped_contexts(rows: list[Row], chance: random.Random) -> list[Row]:
    """Blank some contexts, so that a missing one says nothing of the corpus. A contrast pair's label needs its own."""
    return [
        row._replace(context="") if chance.random() < _CONTEXT_DROP_RATE and row.source != "contrast" else row
        for row in rows
    ]


def _written_rows() -> list[Row]:
    rows = contrast_pairs("train")
    for index, (reply, bad_news, _, plain_reply) in enumerate(written_lines("contrast/train")):
        alone = (
            Row("contrast", "", reply, _TARGET_WITHOUT_CONTEXT) if index % 2 else Row("contrast", "", plain_reply, 0.0)
        )
        rows += [Row("contrast", bad_news, plain_reply, 0.0), alone]
    for remarks in written_lines("standalone"):
        rows += [Row("standalone", "", remark, float(index == 0)) for index, remark in enumerate(remarks)]
    return rows + service_exchanges(dev=False)


def _with_names(reply: str, chance: random.Random) -> str:
    """GoEmotions' placeholders would give its label away."""
    return re.sub(r"\[(NAME|RELIGION)\]", lambda found: chance.choice(_NAMES if found[1] == "NAME" else _FAITHS), reply)


def _spelling(text: str) -> str:
    return re.sub(r"@\w+|<url>|http\S+|[\W_]", "", text.lower())


def _identity(row: Row) -> tuple[str, str]:
    reply = _spelling(row.reply)
    return reply, _spelling(row.context) if len(reply) < 20 else ""
