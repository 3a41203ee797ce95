"""How well a detector does on labelled pairs."""

from dataclasses import asdict, dataclass
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from biisca.analysis.batches import reported_batches
from biisca.analysis.metrics import checked_labels, intervals, measure
from biisca.detection.detector import Detector
from biisca.tables.reading import Progress, silent
from biisca.text.pairs import aligned


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Evaluation:
    """A detector's figures, with what is needed to read them."""

    model: str
    base_rate: float
    rows: int
    sarcastic: int
    no_verdict: int  # these rows count, with the base rate as their probability
    metrics: dict[str, Estimate | None]  # None where labels of one class leave a figure undefined

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON."""
        return asdict(self)


def evaluate(
    detector: Detector, replies: Any, contexts: Any, labels: ArrayLike, *, progress: Progress = silent
) -> Evaluation:
    """Measure the model alone: authors' marks are stripped, and refusing a row cannot improve a figure."""
    replies, contexts = aligned(replies, contexts)
    truth = checked_labels(labels, len(replies))
    parts = [
        detector.score(replies[rows], contexts[rows], trust_marks=False)
        for rows in reported_batches(len(replies), detector, progress)
    ]
    probabilities = np.concatenate([part.filled(detector.base_rate) for part in parts])
    ranges = intervals(truth, probabilities)
    return Evaluation(
        detector.label,
        detector.base_rate,
        rows=len(truth),
        sarcastic=int(truth.sum()),
        no_verdict=sum(int(np.isnan(part.probabilities).sum()) for part in parts),
        metrics={
            name: None if isnan(value) else Estimate(value, *ranges[name])
            for name, value in measure(truth, probabilities).items()
        },
    )
