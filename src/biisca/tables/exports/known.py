"""The exports that are recognised by their shape."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from biisca.tables.cells import Row
from biisca.tables.columns import is_scored
from biisca.tables.exports import discord, reddit, x, youtube
from biisca.tables.records import Record


@dataclass(frozen=True)
class Export:
    """How to tell one platform's objects, and the messages in each."""

    name: str
    matches: Callable[[Row], bool]
    records: Callable[[Row], Iterable[Record]]
    reply_column: str


EXPORTS = (
    Export("Reddit listing", reddit.is_listing, reddit.listing_records, "body"),
    Export("Reddit dump", reddit.is_dumped, reddit.dumped_records, "body"),
    Export("X API v2", x.matches, x.records, "text"),
    Export("YouTube comments", youtube.matches, youtube.records, "text"),
    Export("DiscordChatExporter", discord.matches, discord.records, "content"),
)


def recognise(sample: Sequence[Row]) -> Export | None:
    """The export that an input's first objects belong to. Once scored, it is a plain table."""
    if sample and is_scored(sample[0]):
        return None
    return next((export for export in EXPORTS if any(map(export.matches, sample))), None)
