"""The share flagged over time, from dates as exports and spreadsheets write them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from biisca.analysis.report.shares import Share
from biisca.analysis.scored import ScoredBatch, as_number
from biisca.errors import BiiscaError
from biisca.tables.columns import simplified
from biisca.tables.limits import BadRow
from biisca.tables.times import Moment, parse_time

_EPOCH = datetime(1970, 1, 1)
_EARLIEST, _LATEST = 1e8, 4e9  # seconds: 1973 to 2096. Any other number is not a date
_SPELT_DATE = re.compile(r"(?:\d\d?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?),?[ -]\d{2,4}(?![\d:])")
_SHEET_DAYS = re.compile(r"[34]\d{4}(?:[.,]\d+)?")  # a spreadsheet's date that lost its format: 1982 to 2036
_SHEET_DAYS_TO_1970 = 25_569
_SPELT_ORDERS = ("%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_USUAL_NAMES = (
    re.compile(r"^(date|datetime|timestamp)$|^(created|published|posted|submitted|sent(at|on)?$)"),
    re.compile(r"^date|(date|time|timestamp)$"),
)
_UNITS = {"hour": "h", "day": "D", "week": "W", "month": "M", "year": "Y"}
_SHARE_OF_TYPING_ERRORS = 0.02  # more dates than this against the others' order mean that two sources are mixed
_MOST_PERIODS = 60
_ROWS_A_PERIOD = 20
_TO_MONDAY = np.timedelta64(4, "D")  # NumPy's weeks start on a Thursday


@dataclass(frozen=True)
class Timeline:
    """The periods that hold any verdict, by their start."""

    column: str
    unit: str
    starts: list[datetime]
    shares: list[Share]
    undated: int


def likely_columns(columns: list[str]) -> list[str]:
    """The columns whose names suggest a date, the likeliest first."""
    return list(dict.fromkeys(name for usual in _USUAL_NAMES for name in columns if usual.search(simplified(name))))


class Times:
    """One column's times. Whether 01/02 is in January is settled at the end, by all the rows together."""

    def __init__(self, column: str, day_first: bool | None) -> None:
        self._column, self._day_first = column, day_first
        self._seconds: list[NDArray[np.float64]] = []  # each row's two readings

    def suits(self, batch: ScoredBatch) -> bool:
        """Whether any of these rows has a date in the column."""
        moments = map(_moment, batch.cells(self._column))
        return any(_EARLIEST < (seconds or 0) < _LATEST for moment in moments for seconds in moment)

    def add(self, batch: ScoredBatch) -> None:
        moments = map(_moment, batch.cells(self._column))
        self._seconds.append(np.array(list(chain.from_iterable(moments)), float).reshape(-1, 2))

    def timeline(self, probabilities: NDArray[np.float64]) -> Timeline:
        seconds = self._in_one_order()
        judged = ~np.isnan(probabilities)
        dated = judged & (seconds > _EARLIEST) & (seconds < _LATEST)
        if 2 * dated.sum() <= judged.sum():
            raise BiiscaError(f"Most rows have no date in {self._column!r}. Write dates like 2025-03-31.")
        unit, starts = _periods(seconds[dated].astype("datetime64[s]"))
        order = starts.argsort()
        distinct, firsts = np.unique(starts[order], return_index=True)
        shares = list(map(Share.of, np.split(probabilities[dated][order], firsts[1:])))
        return Timeline(self._column, unit, distinct.tolist(), shares, int(judged.sum() - dated.sum()))

    def _in_one_order(self) -> NDArray[np.float64]:
        day_first, month_first = np.concatenate(self._seconds).T
        by_day, by_month = np.isfinite(day_first), np.isfinite(month_first)
        if self._day_first is not None:
            return np.asarray(day_first if self._day_first else month_first)
        if (day_first == month_first)[by_day & by_month].all():  # no row depends on the order
            return np.asarray(np.where(by_day, day_first, month_first))
        for_day, for_month = int((by_day & ~by_month).sum()), int((by_month & ~by_day).sum())
        if min(for_day, for_month) >= _SHARE_OF_TYPING_ERRORS * max(for_day, for_month):
            fault = "put the day first in some rows and the month in others" if for_day else "can be read two ways"
            raise BiiscaError(f"The dates in {self._column!r} {fault}. Pass --day-first or --month-first.")
        return np.asarray(day_first if for_day > for_month else month_first)


def _moment(text: str) -> Moment:
    """Seconds since 1970, in UTC where the time has a zone. The two usual forms take the short way."""
    try:
        if len(text) == 12 and text.startswith("20") and text.isdigit():  # 202503311705, not milliseconds in 1976
            text = f"{text[:8]}T{text[8:]}"
        if len(text) > 8 and text[:9].isdigit():
            seconds = float(text) / (1000 if float(text) > _LATEST else 1)
        else:
            moment = datetime.fromisoformat(text)
            seconds = (moment - _EPOCH).total_seconds() if moment.tzinfo is None else moment.timestamp()
    except ValueError, OverflowError:
        return _written_moment(text[:100])
    return seconds, seconds


@lru_cache(maxsize=4096)
def _written_moment(text: str) -> Moment:
    if _SHEET_DAYS.fullmatch(text):
        since_1970 = round((as_number(text) - _SHEET_DAYS_TO_1970) * 86_400)
        return since_1970, since_1970
    with suppress(BadRow):
        return parse_time(text) or (None, None)
    spelt = _SPELT_DATE.match(text)
    seconds = _spelt_date(spelt[0]) if spelt else None
    return seconds, seconds


@lru_cache(maxsize=4096)
def _spelt_date(text: str) -> float | None:
    for order in _SPELT_ORDERS:
        with suppress(ValueError):
            return datetime.strptime(text.replace("-", " ").replace(",", ""), order).replace(tzinfo=UTC).timestamp()
    return None


def _periods(moments: NDArray[np.datetime64]) -> tuple[str, NDArray[np.datetime64]]:
    """The finest unit that gives few enough periods with enough rows in each, and each moment's period."""
    has_clock = bool((moments != moments.astype("datetime64[D]")).any())
    most = min(_MOST_PERIODS, max(len(moments) // _ROWS_A_PERIOD, 7))
    for name, unit in list(_UNITS.items())[0 if has_clock else 1 :]:
        shift = _TO_MONDAY * (name == "week")
        periods = (moments - shift).astype(f"datetime64[{unit}]")
        if np.ptp(periods.astype(np.int64)) < most:
            break
    return name, periods.astype("datetime64[s]") + shift
