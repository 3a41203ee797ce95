"""How well probabilities match labels.

Written in NumPy over row weights, so that a bootstrap sorts once and importing this costs nothing.
The tests hold every figure against scikit-learn's.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from biisca.detection.results import THRESHOLD
from biisca.errors import BiiscaError

Floats = NDArray[np.float64]

TITLES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1_macro": "F1, macro",
    "f1_sarcastic": "F1, sarcastic class",
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
    "calibration_error": "Calibration error",
    "log_loss": "Log loss",
}
RESAMPLES = 1000
_CALIBRATION_BINS = 10
_SUREST = 1e-15  # keeps the loss of a wrong probability of 0 or 1 finite
_MOST_LEVELS = 10_000


def measure(labels: ArrayLike, probabilities: ArrayLike) -> dict[str, float]:
    """Every figure in `TITLES`. ROC AUC and average precision are NaN unless both classes are among the labels."""
    return _measure_counts(*_counts(labels, probabilities))


def intervals(
    labels: ArrayLike, probabilities: ArrayLike, *, resamples: int = RESAMPLES, seed: int = 0
) -> dict[str, tuple[float, float]]:
    """The 95% percentile bootstrap interval of every figure."""
    levels, sarcastic, sincere = _counts(labels, probabilities)
    if len(levels) > _MOST_LEVELS:
        levels, sarcastic, sincere = _merged(levels, sarcastic, sincere)
    counts = np.concatenate([sarcastic, sincere])
    rows = int(counts.sum())
    generator = np.random.default_rng(seed)
    # Drawing rows with replacement is drawing each (probability, label) count from a multinomial.
    draws = [
        _measure_counts(levels, *np.split(generator.multinomial(rows, counts / rows).astype(float), 2))
        for _ in range(resamples)
    ]
    return {name: _middle_95(np.array([draw[name] for draw in draws])) for name in TITLES}


def checked_labels(labels: ArrayLike, rows: int) -> NDArray[np.bool_]:
    """Labels as booleans. Anything but 0 and 1 is refused, since NumPy would read "no" and NaN as true."""
    values = np.asarray(labels)
    if values.shape != (rows,) or not rows:
        raise BiiscaError(f"Each row needs one label, and there are {rows} rows and {values.size} labels.")
    if not set(values.tolist()) <= {0, 1}:
        raise BiiscaError("Labels are 1 or True for sarcastic and 0 or False for sincere, with none missing.")
    return values.astype(bool)


def _counts(labels: ArrayLike, probabilities: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The distinct probabilities in rising order, and how many sarcastic and sincere rows have each."""
    scores = np.asarray(probabilities, float).ravel()
    truth = checked_labels(labels, len(scores))
    if not ((scores >= 0) & (scores <= 1)).all():
        raise BiiscaError("Measuring needs probabilities between 0 and 1. Give rows with no verdict the base rate.")
    levels, level_of_row = np.unique(scores, return_inverse=True)
    return levels, np.bincount(level_of_row, truth).astype(float), np.bincount(level_of_row, ~truth).astype(float)


def _merged(levels: Floats, sarcastic: Floats, sincere: Floats) -> tuple[Floats, Floats, Floats]:
    """Join neighbouring probabilities, never across the threshold, so that a resample's cost has a bound."""
    starts = np.union1d(
        np.linspace(0, len(levels), _MOST_LEVELS, endpoint=False).astype(int),
        np.flatnonzero(levels >= THRESHOLD)[:1],
    )
    rows = sarcastic + sincere
    means = np.add.reduceat(levels * rows, starts) / np.add.reduceat(rows, starts)
    return means, np.add.reduceat(sarcastic, starts), np.add.reduceat(sincere, starts)


def _measure_counts(levels: Floats, sarcastic: Floats, sincere: Floats) -> dict[str, float]:
    rows = sarcastic + sincere
    total = rows.sum()
    cut = np.searchsorted(levels, THRESHOLD)
    caught, missed = sarcastic[cut:].sum(), sarcastic[:cut].sum()
    false_alarms, cleared = sincere[cut:].sum(), sincere[:cut].sum()
    f1_sarcastic = _share(2 * caught, 2 * caught + missed + false_alarms)
    f1_sincere = _share(2 * cleared, 2 * cleared + missed + false_alarms)
    bins = np.minimum((levels * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    clipped = levels.clip(_SUREST, 1 - _SUREST)
    figures = {
        "accuracy": (caught + cleared) / total,
        "precision": _share(caught, caught + false_alarms),
        "recall": _share(caught, caught + missed),
        "f1_macro": (f1_sarcastic + f1_sincere) / 2,
        "f1_sarcastic": f1_sarcastic,
        **_ranking(sarcastic, sincere),
        "calibration_error": np.abs(np.bincount(bins, levels * rows - sarcastic)).sum() / total,
        "log_loss": -(sarcastic * np.log(clipped) + sincere * np.log1p(-clipped)).sum() / total,
    }
    return {name: float(value) for name, value in figures.items()}


def _ranking(sarcastic: Floats, sincere: Floats) -> dict[str, float]:
    positives, negatives = sarcastic.sum(), sincere.sum()
    if not positives or not negatives:
        return {"roc_auc": np.nan, "average_precision": np.nan}
    sincere_below = sincere.cumsum() - sincere / 2  # a tie counts half
    caught_from = sarcastic[::-1].cumsum()[::-1]
    flagged_from = (sarcastic + sincere)[::-1].cumsum()[::-1]
    return {
        "roc_auc": (sarcastic * sincere_below).sum() / (positives * negatives),
        "average_precision": (sarcastic * caught_from / np.maximum(flagged_from, 1)).sum() / positives,
    }


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _middle_95(draws: Floats) -> tuple[float, float]:
    defined = draws[~np.isnan(draws)]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)
