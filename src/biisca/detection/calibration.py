"""From a network's logit to a probability for a given base rate."""

from dataclasses import dataclass
from math import isfinite, log
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from biisca.errors import BiiscaError


def log_odds(probability: float) -> float:
    """The inverse of the sigmoid."""
    return log(probability / (1 - probability))


def check_base_rate(base_rate: float) -> float:
    """Return the base rate as a float, or say why it cannot be one."""
    if not isinstance(base_rate, Real) or not 0 < float(base_rate) < 1:
        raise BiiscaError(f"The base rate is a share between 0 and 1, such as 0.2, not {base_rate!r}.")
    return float(base_rate)


@dataclass(frozen=True)
class Calibration:
    """`slope * logit + intercept` is the log odds of sarcasm in text that is half sarcastic."""

    slope: float = 1.0
    intercept: float = 0.0

    def __post_init__(self) -> None:
        if not (isfinite(self.slope) and isfinite(self.intercept)):
            raise ValueError("the calibration is not finite")

    def probabilities(self, logits: NDArray[np.float64], base_rate: float) -> NDArray[np.float64]:
        """By Bayes' rule, another base rate adds its own log odds."""
        odds = self.slope * logits + self.intercept + log_odds(base_rate)
        return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))  # the sigmoid, without overflow
