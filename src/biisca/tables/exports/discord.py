"""DiscordChatExporter's JSON."""

from collections.abc import Iterator

from biisca.tables.cells import Row, parse_key, parse_text
from biisca.tables.records import Record


def matches(document: Row) -> bool:
    return "guild" in document and "channel" in document and isinstance(document.get("messages"), list)


def records(document: Row) -> Iterator[Record]:
    """A row for each message, with the names that an analyst groups by."""
    channel = document["channel"].get("name")
    for message in document["messages"]:
        reference = message.get("reference") or {}
        parent = None if reference.get("type") == "Forward" else reference.get("messageId")
        row = {**message, "channel": channel, "username": (message.get("author") or {}).get("name")}
        yield Record(row, parse_text(message["content"]), parse_key(message["id"]), parse_key(parent))
