"""All that a report says, gathered in one pass over the scored rows."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biisca.analysis.report.examples import Example, MostConfident, highlight_note, highlighted
from biisca.analysis.report.options import ReportOptions
from biisca.analysis.report.sentiment import POSITIVE, Sentiments, Totals, sentiment_reader
from biisca.analysis.report.shares import Categories, Share
from biisca.analysis.report.timeline import Timeline, Times, likely_columns
from biisca.analysis.scored import ScoredBatch, open_scored, scored_batches
from biisca.analysis.scorers import ColumnCheck, Scorers
from biisca.detection.results import THRESHOLD
from biisca.errors import BiiscaError
from biisca.tables.options import ReadOptions
from biisca.tables.reading import Remark, Table

MOST_GROUPS = 30
_UNJUDGED_SHOWN = 5
_BINS = 20


@dataclass(frozen=True)
class Group:
    """The rows with one value in a column."""

    name: str
    rows: int
    share: Share
    sentiment: Totals


@dataclass(frozen=True)
class Findings:
    """What the page shows."""

    rows: int
    share: Share
    statuses: Counter[str]
    models: list[str]
    sentiment: Totals
    judged_positives: int  # a positive comment with no verdict could not have been flagged
    sentiment_source: str
    is_estimate: bool  # whether the sentiment's counts come from a sample
    groups: dict[str, list[Group]]
    timeline: Timeline | None
    spread: list[int]  # the model's own probabilities, counted in equal bins
    examples: list[Example]
    unjudged: dict[str, list[tuple[int, str]]]  # by status, the first rows' numbers and texts
    unjudged_counts: Counter[str]
    timeline_note: str
    highlight_note: str
    column_note: str


def gather(paths: list[Path], options: ReportOptions, reading: ReadOptions, remark: Remark) -> Findings:
    """Read scored files and work out the figures."""
    scorers = Scorers(paths, options.model)
    with open_scored(paths, reading, remark) as table:
        tally = _Tally(table, options, reading)
        for batch in scored_batches(table):
            tally.add(batch)
    scorers.check_given(tally.models)
    column_note = tally.column_check.finish(table, reading, scorers)
    probabilities = np.concatenate(tally.probabilities)
    timeline, timeline_note = tally.timeline(probabilities)
    pool = ThreadPoolExecutor(1)  # the model runs outside the interpreter's lock, beside VADER
    try:
        explaining = pool.map(partial(highlighted, scorers=scorers), tally.confident.rows)
        sentiments = tally.sentiment.finish()
        examples = list(explaining)
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C waits for one explanation at most
    return Findings(
        rows=len(probabilities),
        share=Share.of(probabilities),
        statuses=tally.statuses,
        models=[label for label, _ in tally.models.most_common() if label],
        sentiment=sentiments.totals(probabilities >= THRESHOLD),
        judged_positives=sentiments.totals(probabilities >= THRESHOLD, ~np.isnan(probabilities)).rows[POSITIVE],
        sentiment_source=sentiments.source,
        is_estimate=sentiments.scale_up > 1,
        groups={column: _groups(cells, probabilities, sentiments) for column, cells in tally.by.items()},
        timeline=timeline,
        spread=tally.spread.tolist(),
        examples=examples,
        unjudged=tally.unjudged,
        unjudged_counts=tally.unjudged_counts,
        timeline_note=timeline_note,
        highlight_note=highlight_note(examples),
        column_note=column_note,
    )


class _Tally:
    """Keeps a few numbers of every row, and the text of very few."""

    def __init__(self, table: Table, options: ReportOptions, reading: ReadOptions) -> None:
        self.probabilities: list[NDArray[np.float64]] = []
        self.statuses: Counter[str] = Counter()
        self.models: Counter[str] = Counter()
        self.spread = np.zeros(_BINS, np.int64)
        self.unjudged: dict[str, list[tuple[int, str]]] = {}
        self.unjudged_counts: Counter[str] = Counter()
        self.by = {table.column(name): Categories() for name in options.by}
        self.sentiment = sentiment_reader(table, options)
        self.confident = MostConfident()
        self.column_check = ColumnCheck()
        self._time_was_named = bool(reading.time_column)
        columns = [table.column(reading.time_column)] if reading.time_column else []
        if reading.time_column is None:
            columns = likely_columns(table.columns)
        self._times = [Times(column, options.day_first) for column in columns]

    def add(self, batch: ScoredBatch) -> None:
        if not self.probabilities and not self._time_was_named:
            self._times = sorted(self._times, key=lambda times: not times.suits(batch))[:1]
        self.probabilities.append(batch.probabilities)
        self.statuses.update(batch.statuses)
        self.models.update(batch.models)
        bins = (batch.probabilities[batch.judged_by_model] * _BINS).astype(int)
        self.spread += np.bincount(bins.clip(max=_BINS - 1), minlength=_BINS)
        for index in np.flatnonzero(np.isnan(batch.probabilities)).tolist():
            self.unjudged_counts[batch.statuses[index]] += 1
            shown = self.unjudged.setdefault(batch.statuses[index], [])
            if len(shown) < _UNJUDGED_SHOWN:
                shown.append((batch.numbers[index], batch.replies[index]))
        for column, cells in self.by.items():
            cells.add(batch.cells(column))
        for part in (self.sentiment, self.confident, self.column_check, *self._times):
            part.add(batch)

    def timeline(self, probabilities: NDArray[np.float64]) -> tuple[Timeline | None, str]:
        """The timeline; or else none, and why. Only a column that was named must work."""
        try:
            return self._times[0].timeline(probabilities) if self._times else None, ""
        except BiiscaError as fault:
            if self._time_was_named:
                raise
            return None, f"There is no chart over time. {fault}"


def _groups(cells: Categories, probabilities: NDArray[np.float64], sentiments: Sentiments) -> list[Group]:
    """The largest groups, the most flagged first, and then all the rest as one."""
    codes, values = cells.codes, cells.values
    largest = np.argsort(-np.bincount(codes), kind="stable")[:MOST_GROUPS].tolist()
    flagged = probabilities >= THRESHOLD

    def group(name: str, among: NDArray[np.bool_]) -> Group:
        return Group(name, int(among.sum()), Share.of(probabilities[among]), sentiments.totals(flagged, among))

    groups = [group(values[code] or "(blank)", codes == code) for code in largest]
    groups.sort(key=lambda one: -(one.share.value or 0))
    if rest := len(values) - len(largest):
        groups.append(group(f"({rest:,} more)", ~np.isin(codes, largest)))
    return groups
