"""Finding each row's context: its parent by id, or the other speaker's last turn.

Texts wait in one file on disk. DuckDB joins only ids to places in that file, and spills when they outgrow memory.
"""

from collections.abc import Generator
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from biisca.errors import BiiscaError
from biisca.tables.engine import connect, literal_path
from biisca.tables.records import Record
from biisca.tables.times import Moment

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_GONE = ("", "[deleted]", "[removed]")
_SIZE_BYTES = 4
_LONGEST_KEY = 500

# `position` counts records, and `place` is where a record's text starts in the file of texts.
# Each step is a statement of its own, so that it has all of the engine's memory.
_LOAD = """
CREATE TABLE {name} AS FROM read_csv(
    ?, delim = '\t', quote = '', escape = '', header = false, auto_detect = false, hive_partitioning = false,
    buffer_size = 4_000_000, columns = {{position: 'BIGINT', place: 'BIGINT', scope: 'VARCHAR', {columns}}}
)
"""
_COLUMNS = {
    "messages": "id: 'VARCHAR', parent: 'VARCHAR', gone: 'BIGINT'",
    "turns": "speaker: 'VARCHAR', day_first: 'DOUBLE', month_first: 'DOUBLE'",
}
# Where several rows have one id, the parent is the first that still has its text,
# among those in the reply's own file and conversation if there are any.
_BY_ID = """
CREATE TABLE owners AS
    SELECT id, min(gone << 62 | place) AS best, count(*) > 1 AS repeated FROM messages WHERE id IS NOT NULL GROUP BY id;
CREATE TABLE repeats AS FROM messages SEMI JOIN (FROM owners WHERE repeated) USING (id);
CREATE TABLE near_owners AS SELECT id AS parent, scope, min(gone << 62 | place) AS nearest FROM repeats GROUP BY ALL;
CREATE TABLE answers AS
    SELECT position, scope, parent, best FROM messages JOIN owners ON owners.id = parent
    WHERE parent IS DISTINCT FROM messages.id;
DROP TABLE messages; DROP TABLE owners; DROP TABLE repeats;
CREATE TABLE found AS
    SELECT position, coalesce(nearest, best) & ((1::BIGINT << 62) - 1) AS place
    FROM answers LEFT JOIN near_owners USING (parent, scope);
DROP TABLE answers; DROP TABLE near_owners;
"""
# A speaker's first turn in a run answers the turn before it, and the rest of the run answers the same one.
_BY_TURN = """
CREATE TABLE changes AS
    SELECT position, scope, {moment},
        CASE WHEN speaker IS DISTINCT FROM lag(speaker) OVER in_order THEN lag(place) OVER in_order END AS place
    FROM turns WINDOW in_order AS (PARTITION BY scope ORDER BY {moment}, position);
INSERT INTO found
    SELECT position, last_value(place IGNORE NULLS) OVER (PARTITION BY scope ORDER BY {moment}, position) FROM changes;
"""
_ORDERS_DIFFER = """
FROM turns QUALIFY row_number() OVER (PARTITION BY scope ORDER BY day_first, position)
    <> row_number() OVER (PARTITION BY scope ORDER BY month_first, position) LIMIT 1
"""


class ParentFinder:
    """Takes every record once, in order, and then gives the contexts in the same order."""

    def __init__(self, scratch: Path, resources: ExitStack) -> None:
        self._scratch = scratch
        self._texts, self._messages, self._turns = (
            resources.enter_context((scratch / name).open("wb", buffering=1 << 18))
            for name in ("texts", "messages", "turns")
        )
        self._place = 0
        self._last_time: Moment = (0.0, 0.0)
        self._may_be_day_first = self._may_be_month_first = True
        self._has_two_readings = False

    def add_message(self, position: int, record: Record, input_number: int) -> None:
        """A record that may name a parent, or be one."""
        if record.id or record.parent:
            scope = f"{input_number}{_key(record.conversation)}"
            gone = record.reply in _GONE
            line = f"{position}\t{self._keep(record)}\t{scope}\t{_key(record.id)}\t{_key(record.parent)}\t{gone:d}\n"
            self._messages.write(line.encode())

    def add_turn(self, position: int, record: Record, input_number: int | None) -> None:
        """A turn of a chat. Without a conversation column, `input_number` stands for the conversation."""
        if record.time is not None:  # a turn with no time follows the row above it
            self._last_time = record.time
        day_first, month_first = self._last_time
        self._may_be_day_first &= day_first is not None
        self._may_be_month_first &= month_first is not None
        self._has_two_readings |= day_first != month_first
        if scope := _key(record.conversation) if input_number is None else str(input_number):
            line = f"{position}\t{self._keep(record)}\t{scope}\t{_key(record.speaker)}"
            self._turns.write(f"{line}\t{day_first or 0}\t{month_first or 0}\n".encode())

    def contexts(self) -> Generator[tuple[int, str]]:
        """The position of each record whose context was found, and its text."""
        for file in (self._texts, self._messages, self._turns):
            file.close()
        with (
            connect("find the parents", self._scratch) as connection,
            (self._scratch / "texts").open("rb", buffering=1024) as texts,
        ):
            connection.execute("SET preserve_insertion_order = false")
            for name, columns in _COLUMNS.items():
                connection.execute(_LOAD.format(name=name, columns=columns), [literal_path(self._scratch / name)])
            connection.execute(_BY_ID)
            connection.execute(_BY_TURN.format(moment=self._date_reading(connection)))
            connection.execute("FROM found WHERE place IS NOT NULL ORDER BY position")
            while block := connection.fetchmany(8192):
                for position, place in block:
                    texts.seek(place)
                    size = int.from_bytes(texts.read(_SIZE_BYTES))
                    yield position, texts.read(size).decode(errors="surrogatepass")

    def _date_reading(self, connection: "DuckDBPyConnection") -> str:
        """The one way to read dates such as 01/02/2024 that fits them all, or either if they order turns alike."""
        if self._has_two_readings and self._may_be_day_first == self._may_be_month_first:
            is_mixed = not self._may_be_day_first
            if is_mixed or connection.execute(_ORDERS_DIFFER).fetchall():
                raise BiiscaError(
                    "The order of the turns depends on whether dates put the day or the month first. "
                    "Write them like 2024-03-31, or pass --time-column '' to go by the order of the rows."
                )
        return "day_first" if self._may_be_day_first else "month_first"

    def _keep(self, record: Record) -> int:
        text = record.reply.encode(errors="surrogatepass")
        place = self._place
        self._place += self._texts.write(len(text).to_bytes(_SIZE_BYTES) + text)
        return place


def _key(key: str) -> str:
    """A key with no tab or line break in it, and of bounded length."""
    if len(key) > _LONGEST_KEY:
        return sha256(ascii(key).encode()).hexdigest()
    return ascii(key) if key else ""
