"""Taking rows in memory a batch at a time, so that a slow model shows its progress."""

from collections.abc import Iterator

from biisca.detection.detector import Detector
from biisca.tables.reading import Progress
from biisca.tables.scoring import batch_rows


def reported_batches(rows: int, detector: Detector, progress: Progress) -> Iterator[slice]:
    """Slices that cover the rows. Each is reported as done when the next is asked for."""
    size = batch_rows(detector)
    for start in range(0, rows, size):
        progress("Scoring", start, start / rows)
        yield slice(start, start + size)
    progress("Scoring", rows, 1.0)
