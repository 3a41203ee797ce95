"""Finding each row's context: its parent by id, or the other speaker's last turn.

Texts wait in one file on disk. DuckDB joins only ids to places in that file, and spills when they outgrow memory.
"""

from collections.abc import Generator
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

from biisca.errors import BiiscaError
from biisca.tables.engine import connect, literal_path
from biisca.tables.records import Record
from biisca.tables.times import Moment

_GONE = ("", "[deleted]", "[removed]")
_SIZE_BYTES = 4
_LONGEST_KEY = 500

# `position` counts records. `place` is where a record's text starts in the file of texts.
_READ = (
    "read_csv(${name}, delim = '\t', quote = '', escape = '', header = false, auto_detect = false, "
    "hive_partitioning = false, columns = {{position: 'BIGINT', place: 'BIGINT', scope: 'VARCHAR', {columns}}})"
)
_MESSAGES = _READ.format(name="messages", columns="id: 'VARCHAR', parent: 'VARCHAR', gone: 'BIGINT'")
_TURNS = _READ.format(name="turns", columns="speaker: 'VARCHAR', day_first: 'DOUBLE', month_first: 'DOUBLE'")

# Where several rows have one id, the parent is the first that still has its text,
# among those in the reply's own file and conversation if there are any.
_QUERY = f"""
WITH messages AS NOT MATERIALIZED (FROM {_MESSAGES}),
owners AS MATERIALIZED (
    SELECT id, min(gone << 62 | place) AS best, count(*) > 1 AS repeated FROM messages WHERE id IS NOT NULL GROUP BY id
),
near_owners AS (
    SELECT id, scope, min(gone << 62 | place) AS best FROM messages
    WHERE id IN (SELECT id FROM owners WHERE repeated) GROUP BY id, scope
),
by_id AS (
    SELECT position, coalesce(near_owners.best, owners.best) & ((1::BIGINT << 62) - 1) AS place
    FROM messages
    JOIN owners ON owners.id = messages.parent
    LEFT JOIN near_owners ON near_owners.id = messages.parent AND near_owners.scope = messages.scope
    WHERE messages.parent IS DISTINCT FROM messages.id
),
timed AS (
    SELECT position, scope, CASE WHEN $day_first THEN day_first ELSE month_first END AS moment, speaker, place
    FROM {_TURNS}
),
changes AS (
    SELECT position, scope, moment,
        CASE WHEN speaker IS DISTINCT FROM lag(speaker) OVER turns THEN lag(place) OVER turns END AS place
    FROM timed WINDOW turns AS (PARTITION BY scope ORDER BY moment, position)
),
by_turn AS (
    SELECT position, last_value(place IGNORE NULLS) OVER (PARTITION BY scope ORDER BY moment, position) AS place
    FROM changes
)
FROM (FROM by_id UNION ALL FROM by_turn) WHERE place IS NOT NULL ORDER BY position
"""
_ORDERS_DIFFER = f"""
FROM {_TURNS} QUALIFY row_number() OVER (PARTITION BY scope ORDER BY day_first, position)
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

    def contexts(self) -> Generator[tuple[int, str], None, None]:
        """The position of each record whose context was found, and its text."""
        for file in (self._texts, self._messages, self._turns):
            file.close()
        paths = {name: literal_path(self._scratch / name) for name in ("messages", "turns")}
        with (
            connect("find the parents", self._scratch) as connection,
            (self._scratch / "texts").open("rb", buffering=1024) as texts,
        ):
            if self._has_two_readings and self._may_be_day_first == self._may_be_month_first:
                is_mixed = not self._may_be_day_first
                if is_mixed or connection.execute(_ORDERS_DIFFER, {"turns": paths["turns"]}).fetchall():
                    raise BiiscaError(
                        "The order of the turns depends on whether dates put the day or the month first. "
                        "Write them like 2024-03-31, or pass --time-column '' to go by the order of the rows."
                    )
            connection.execute(_QUERY, paths | {"day_first": self._may_be_day_first})
            while block := connection.fetchmany(8192):
                for position, place in block:
                    texts.seek(place)
                    size = int.from_bytes(texts.read(_SIZE_BYTES))
                    yield position, texts.read(size).decode(errors="surrogatepass")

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
