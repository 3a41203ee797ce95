"""The one shape that every table and export is mapped onto."""

from dataclasses import dataclass

from biisca.tables.cells import Context, Row, parse_context, parse_id, parse_key, parse_label, parse_link, parse_text
from biisca.tables.columns import Roles
from biisca.tables.times import Moment, on_day, parse_time


@dataclass(slots=True)
class Record:
    """One message. Ids are compared as they stand here, and an empty one is missing."""

    row: Row | None  # its own columns; None if it only serves as other messages' context
    reply: str = ""
    id: str = ""
    parent: str = ""
    context: Context = None
    speaker: str = ""
    conversation: str = ""
    time: Moment | None = None
    label: bool | None = None


def fill(record: Record, row: Row, roles: Roles) -> None:
    """Set the fields that have a column. It runs for every row, so plain text takes the short way."""
    if roles.reply is not None:
        reply = row.get(roles.reply)
        record.reply = reply if type(reply) is str else parse_text(reply)
    if roles.context is not None:
        context = row.get(roles.context)
        record.context = context or None if type(context) is str and context[:1] != "[" else parse_context(context)
    if roles.id is not None:
        record.id = parse_id(row.get(roles.id))
    if roles.parent is not None:
        record.parent = parse_link(row.get(roles.parent), "parent")
    if roles.speaker is not None:
        record.speaker = parse_key(row.get(roles.speaker)).casefold()
    if roles.conversation is not None:
        record.conversation = parse_link(row.get(roles.conversation), "conversation")
    if roles.time is not None:
        record.time = parse_time(row.get(roles.time))
    if roles.date is not None:
        record.time = on_day(parse_time(row.get(roles.date)), record.time)
    if roles.label is not None:
        record.label = parse_label(row.get(roles.label))
