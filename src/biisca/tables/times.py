"""Times, as far as they are needed to put a chat's turns in order."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from email.utils import parsedate_to_datetime
from math import isfinite
from typing import Any

from biisca.tables.cells import GAPS, cell_text
from biisca.tables.limits import BadRow

# Numbers that sort as the times do, if dates put the day first and if they put the month first; None if impossible.
Moment = tuple[float | None, float | None]

# As spreadsheets write them: 3/1/2024 9:05, 01.03.24, 21:05.
_LOCAL = re.compile(r"(?:(\d{1,4})[/.-](\d\d?)[/.-](\d{1,4}),? ?)?(?:(\d{1,3}):(\d\d)(?::(\d\d(?:\.\d+)?))?)?")
_HALF_DAY = re.compile(r"(?<![\d:.])(\d\d?)((?::\d\d){1,2}(?:\.\d+)?|)\s?([AP])\.?M\b\.?", re.IGNORECASE)
_SPELT_FILLING = re.compile(r"-([A-Za-z]{3})-| at ")  # 01-Mar-2024, March 1, 2024 at 9:05
_CLOCK = re.compile(r"\s*\d\d?:\d\d")


def parse_time(cell: Any) -> Moment | None:
    """None where the cell is blank."""
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    written = (cell.isoformat() if isinstance(cell, date | time) else cell_text(cell)).strip()
    if written in GAPS:
        return None
    with suppress(ValueError):
        if isfinite(number := float(written)):
            return number, number
    text = _HALF_DAY.sub(_on_24_hours, written).removesuffix(" UTC")
    if local := _LOCAL.fullmatch(text):
        if (moment := _local_moment(*local.groups())) != (None, None):
            return moment
    else:
        for parse in (datetime.fromisoformat, _parse_spelt):
            with suppress(ValueError, OverflowError):
                parsed = parse(text)
                number = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
                return number, number
    raise BadRow(
        f"the time {written[:40]!r} is not written like 2024-03-31 17:05 (--time-column '' goes by the rows' order)"
    )


def is_clock(cell: Any) -> bool:
    """Whether a cell gives a time of day without its date."""
    return _CLOCK.match(cell_text(cell)) is not None


def on_day(day: Moment | None, clock: Moment | None) -> Moment | None:
    """A date and a time of day that stand in two columns."""
    if day is None or clock is None:
        return None
    day_first, month_first = (None if midnight is None else midnight + (clock[0] or 0) for midnight in day)
    return day_first, month_first


def _on_24_hours(clock: re.Match[str]) -> str:
    return f"{int(clock[1]) % 12 + 12 * (clock[3] in 'Pp'):02}{clock[2] or ':00'}"


def _parse_spelt(text: str) -> datetime:
    """A date with its month's name. The e-mail parser takes the parts in any usual order, but needs a time."""
    return parsedate_to_datetime(_SPELT_FILLING.sub(r" \1 ", text) + ("" if ":" in text else " 00:00"))


def _local_moment(first: str, second: str, third: str, hour: str, minute: str, seconds: str) -> Moment:
    clock = int(hour or 0) * 3600 + int(minute or 0) * 60 + float(seconds or 0)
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
