"""Times, as far as they are needed to put a chat's turns in order."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from email.utils import parsedate_to_datetime
from math import isfinite
from typing import Any

from biisca.tables.cells import cell_text
from biisca.tables.limits import BadRow

# Numbers that sort as the times do, if dates put the day first and if they put the month first; None if impossible.
Moment = tuple[float | None, float | None]

# As spreadsheets write them: 3/1/2024 9:05 PM, 01.03.24, 21:05.
_LOCAL = re.compile(
    r"(?:(\d{1,4})[/.-](\d\d?)[/.-](\d{1,4}),? ?)?(?:(\d{1,3}):(\d\d)(?::(\d\d(?:\.\d+)?))?\s?([AP]M)?)?", re.IGNORECASE
)


def parse_time(cell: Any) -> Moment | None:
    """None where the cell is blank."""
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    text = (cell.isoformat() if isinstance(cell, date | time) else cell_text(cell)).strip()
    if not text:
        return None
    with suppress(ValueError):
        if isfinite(number := float(text)):
            return number, number
    if local := _LOCAL.fullmatch(text):
        if (moment := _local_moment(*local.groups())) != (None, None):
            return moment
    else:
        # The e-mail parser would pass over "PM".
        for parse in (datetime.fromisoformat, parsedate_to_datetime)[: 1 if text[-2:].upper() in ("AM", "PM") else 2]:
            with suppress(ValueError, OverflowError):
                parsed = parse(text.removesuffix(" UTC"))
                number = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
                return number, number
    raise BadRow(f"the time {text[:40]!r} is not a number or written like 2024-03-31 17:05")


def _local_moment(first: str, second: str, third: str, hour: str, minute: str, seconds: str, half: str) -> Moment:
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour or 0)
    clock = hours * 3600 + int(minute or 0) * 60 + float(seconds or 0)
    if not first:
        return clock, clock

    def on(year: str, month: str, day: str) -> float | None:
        with suppress(ValueError):
            return datetime(int(year) + 2000 * (len(year) < 3), int(month), int(day), tzinfo=UTC).timestamp() + clock
        return None

    if len(first) == 4:
        moment = on(first, second, third)
        return moment, moment
    return on(third, second, first), on(third, first, second)
