"""Shares of rows flagged, overall and by group."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from biisca.detection.results import THRESHOLD

_Z = 1.959964  # for 95%


@dataclass(frozen=True)
class Share:
    """Rows flagged among the rows with a verdict."""

    flagged: int
    judged: int

    @classmethod
    def of(cls, probabilities: NDArray[np.float64]) -> Share:
        return cls(int((probabilities >= THRESHOLD).sum()), int((~np.isnan(probabilities)).sum()))

    @property
    def value(self) -> float | None:
        return self.flagged / self.judged if self.judged else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sensible for few rows and for shares near 0."""
        sincere = self.judged - self.flagged
        centre = self.flagged + _Z**2 / 2
        reach = _Z * sqrt(self.flagged * sincere / max(self.judged, 1) + _Z**2 / 4)
        whole = self.judged + _Z**2
        return (centre - reach) / whole if self.flagged else 0.0, (centre + reach) / whole if sincere else 1.0


class Categories:
    """One column's values, each row's stored as a small number."""

    def __init__(self) -> None:
        self._codes: defaultdict[str, int] = defaultdict(count().__next__)
        self._batches: list[NDArray[np.int32]] = []

    def add(self, cells: list[str]) -> None:
        self._batches.append(np.fromiter(map(self._codes.__getitem__, cells), np.int32, len(cells)))

    @property
    def values(self) -> list[str]:
        """The distinct values, in the order of their codes."""
        return list(self._codes)

    @property
    def codes(self) -> NDArray[np.int32]:
        return np.concatenate(self._batches)
