"""What scoring returns."""

from dataclasses import dataclass
from math import isnan

import numpy as np
from numpy.typing import NDArray

from biisca.text.pairs import Status

THRESHOLD = 0.5


@dataclass(frozen=True, slots=True)
class Verdict:
    """One reply's result. The first two fields are None where the status gives no verdict."""

    probability: float | None
    is_sarcastic: bool | None
    status: Status


@dataclass(frozen=True)
class Scores:
    """Many replies' results, as columns."""

    probabilities: NDArray[np.float64]  # NaN where there is no verdict
    statuses: list[Status]

    def verdicts(self) -> list[Verdict]:
        """One verdict a row."""
        return [
            Verdict(None, None, status)
            if isnan(probability)
            else Verdict(probability, probability >= THRESHOLD, status)
            for probability, status in zip(self.probabilities.tolist(), self.statuses, strict=True)
        ]

    def filled(self, base_rate: float) -> NDArray[np.float64]:
        """The probabilities for an interface that cannot say "no verdict": such rows get the base rate."""
        return np.nan_to_num(self.probabilities, nan=base_rate)


@dataclass(frozen=True)
class Readings:
    """What the model made of many replies, before calibration. NaN where it read none."""

    logits: NDArray[np.float64]  # (pairs,), a user's head included
    features: NDArray[np.float32]  # (pairs, features under the head); no columns unless asked for
    statuses: list[Status]

    @classmethod
    def joined(cls, parts: list[Readings]) -> Readings:
        """Several batches' readings, end to end."""
        return cls(
            np.concatenate([part.logits for part in parts]),
            np.concatenate([part.features for part in parts]),
            [status for part in parts for status in part.statuses],
        )
