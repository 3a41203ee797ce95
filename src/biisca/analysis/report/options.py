"""What a report is to show. This module imports nothing heavy, so that the command line can."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReportOptions:
    """The options of `biisca report` that do not concern reading."""

    by: tuple[str, ...] = ()
    sentiment_column: str | None = None  # "" asks for VADER
    sentiment_scale: tuple[float, float] | None = None  # the most negative number and the most positive
    positive: tuple[str, ...] = ()  # labels beyond the usual ones
    negative: tuple[str, ...] = ()
    day_first: bool | None = None  # for dates such as 01/02/2025
    model: str | None = None
    title: str | None = None
