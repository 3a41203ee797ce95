"""The training mix, and the dev rows on which every choice is made."""

import random
import re
from pathlib import Path

from recipes.corpora import DEV_FILES, TEST_FILES, TRAIN_FILES, Row, contrast_pairs, read_corpora, written_lines

# Above 1, a corpus is repeated; below, its rows count for less. Noisy and assumed labels count least.
EMPHASIS = {
    "sarc": 1,
    "figlang-reddit": 1,
    "figlang-twitter": 2,
    "ghosh": 0.35,
    "isarcasm": 3,
    "isarcasm-rewrites": 2,
    "csc": 1,
    "goemotions": 0.3,
    "casino": 0.4,
    "contrast": 1,
    "standalone": 2,
}
CONTEXT_DROP_RATE = 0.15
# Corpora with no dev file lend this share of their training file.
_DEV_SHARES = {"figlang-reddit": 0.1, "figlang-twitter": 0.1, "isarcasm": 0.12, "casino": 0.05}
# A contrast pair's reply is mostly sincere when nothing says otherwise.
_TARGET_WITHOUT_CONTEXT = 0.25
_NAMES = "Trump Obama Sarah Mike James Priya Chen Maria Omar Emma Tom Aisha Kevin Jordan Lisa Diego Anna Ben".split()
_FAITHS = "Christian Muslim Jewish Hindu Buddhist Catholic".split()


def split_corpora(data: Path) -> tuple[list[Row], list[Row]]:
    """Training and dev rows. No training row repeats a dev or test row: the corpora overlap."""
    chance = random.Random(0)
    train, dev = [], read_corpora(data, DEV_FILES) + contrast_pairs("dev")
    for row in read_corpora(data, TRAIN_FILES) + _written_rows():
        # Drawn from the reply, so that a repeated reply stays on one side.
        is_dev = row.source in _DEV_SHARES and random.Random(_spelling(row.reply)).random() < _DEV_SHARES[row.source]
        (dev if is_dev else train).append(row._replace(reply=_with_names(row.reply, chance)))
    return without_repeats(train, dev + read_corpora(data, TEST_FILES)), dev


def without_repeats(rows: list[Row], held_out: list[Row]) -> list[Row]:
    """Drop rows whose reply is a held-out one, unless it is a stock phrase that answers something else."""
    taken = {_identity(row) for row in held_out}
    return [row for row in rows if _identity(row) not in taken]


def emphasised(rows: list[Row]) -> list[Row]:
    """Rows repeated as their corpus deserves."""
    return [row for row in rows for _ in range(max(1, int(EMPHASIS[row.source])))]


def weight(row: Row) -> float:
    """How much a row counts in the loss."""
    return min(1, EMPHASIS[row.source])


def with_dropped_contexts(rows: list[Row], chance: random.Random) -> list[Row]:
    """Blank some contexts, so that a missing one says nothing of the corpus. A contrast pair's label needs its own."""
    return [
        row._replace(context="")
        if chance.random() < CONTEXT_DROP_RATE and (row.source != "contrast" or row.target is None)
        else row
        for row in rows
    ]


def _written_rows() -> list[Row]:
    rows = contrast_pairs("train")
    for index, (reply, bad_news, _, plain_reply) in enumerate(written_lines("contrast/train")):
        rows.append(Row("contrast", bad_news, plain_reply, 0.0))
        rows.append(
            Row("contrast", "", reply, _TARGET_WITHOUT_CONTEXT) if index % 2 else Row("contrast", "", plain_reply, 0.0)
        )
    for remarks in written_lines("standalone"):
        rows += [Row("standalone", "", remark, float(index == 0)) for index, remark in enumerate(remarks)]
    return rows


def _with_names(reply: str, chance: random.Random) -> str:
    """GoEmotions' placeholders would give its label away."""
    return re.sub(r"\[(NAME|RELIGION)\]", lambda found: chance.choice(_NAMES if found[1] == "NAME" else _FAITHS), reply)


def _spelling(text: str) -> str:
    return re.sub(r"@\w+|<url>|http\S+|[\W_]", "", text.lower())


def _identity(row: Row) -> tuple[str, str]:
    reply = _spelling(row.reply)
    return reply, _spelling(row.context) if len(reply) < 20 else ""
