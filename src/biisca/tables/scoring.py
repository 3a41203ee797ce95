"""Scoring files: this thread reads and writes while others run the model."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from biisca import __version__
from biisca.detection.detector import Detector
from biisca.detection.results import THRESHOLD, Scores
from biisca.errors import BiiscaError
from biisca.outputs import check_output, replacing
from biisca.tables.cells import Row
from biisca.tables.columns import (
    FOUND_CONTEXT,
    IS_SARCASTIC,
    MODEL,
    OWN_IS_SARCASTIC,
    PROBABILITY,
    RESULT_COLUMNS,
    STATUS,
    is_scored,
)
from biisca.tables.journal import Journal, batch_key, open_journal
from biisca.tables.options import DEFAULT_OPTIONS, ReadOptions
from biisca.tables.reading import Paths, Progress, Remark, Table, open_table, path_list, silent
from biisca.tables.records import Record
from biisca.tables.sources import STANDARD_INPUT
from biisca.tables.summary import Summary
from biisca.tables.workbooks import check_row_count
from biisca.tables.writing import choose_format, write_batches

_RESULT_TYPES = {PROBABILITY: "DOUBLE", IS_SARCASTIC: "BOOLEAN", STATUS: "VARCHAR", MODEL: "VARCHAR"}
_DECIMALS = 6
# A batch keeps every core busy for a second or so: long enough to be efficient, short enough for Ctrl-C.
_GRAPH_CALLS_PER_BATCH = 256
_BATCH_ROWS = 8192
_BATCH_CHARACTERS = 6_000_000
_MEASURED_ROWS = 32  # the other columns may be long too, and are measured in one row of so many


def score_files(
    inputs: Paths,
    output: str | os.PathLike[str] | None,
    detector: Detector,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    overwrite: bool = False,
    output_format: str | None = None,
    guard_formulas: bool = True,
    remark: Remark = silent,
    progress: Progress = silent,
) -> Summary:
    """Write each row of the inputs with its result, to a file or, if `output` is None, to standard output.

    A run to a file that was stopped is resumed by making the same call again.
    """
    paths = path_list(inputs)
    path = None if output is None or os.fspath(output) == "-" else Path(output)
    output_format = choose_format(path, output_format)
    with ExitStack() as stack:
        draft = journal = None
        if path:
            # Standard input may be redirected from the output itself.
            files = [Path("/dev/stdin") if name == Path(STANDARD_INPUT) else name for name in paths]
            check_output(path, overwrite=overwrite, inputs=files)
            draft = stack.enter_context(replacing(path))
            journal = stack.enter_context(open_journal(path, draft.parent))
        scratch = draft.parent if draft else None
        table = stack.enter_context(open_table(paths, options, remark=remark, progress=progress, scratch=scratch))
        if output_format == "xlsx" and not options.where:
            check_row_count(table.total or 0)
        if table.has_own_verdicts:
            remark(f"The input's own {IS_SARCASTIC} is kept as {OWN_IS_SARCASTIC}.")
        run = _Run(table, detector, journal, progress)
        batches = stack.enter_context(closing(run.scored_batches()))
        write_batches(draft, output_format, run.columns, batches, run.types, guard_formulas=guard_formulas)
    run.summary.read, run.summary.skipped = table.read, table.skipped
    return run.summary


def batch_rows(detector: Detector) -> int:
    """How many rows to score between two reports of progress: fewer for a slower model."""
    return min(_GRAPH_CALLS_PER_BATCH * detector.model.settings.batch_size, _BATCH_ROWS)


@dataclass(frozen=True)
class _Batch:
    records: list[Record]
    scores: Future[Scores] | Scores
    key: bytes
    share_read: float | None


class _Run:
    def __init__(self, table: Table, detector: Detector, journal: Journal | None, progress: Progress) -> None:
        self._table, self._detector, self._journal, self._progress = table, detector, journal, progress
        self._shows_context = table.looks_up_context or FOUND_CONTEXT in table.columns
        added = [*RESULT_COLUMNS, *([FOUND_CONTEXT] if self._shows_context else [])]
        self._renamed = {IS_SARCASTIC: OWN_IS_SARCASTIC} if table.has_own_verdicts else {}
        self.columns = list(dict.fromkeys([*(self._renamed.get(name, name) for name in table.columns), *added]))
        types = {self._renamed.get(name, name): kind for name, kind in table.types.items() if name != FOUND_CONTEXT}
        self.types = types | _RESULT_TYPES
        self.summary = Summary()

    def scored_batches(self) -> Generator[list[Row]]:
        """The rows with their results. The next batch always waits ready, so the model never does."""
        ahead = 0 if self._detector.threads == 1 else 2
        waiting: deque[_Batch] = deque()
        self._progress("Scoring", 0, None)
        pool = ThreadPoolExecutor(1)  # the detector spreads each batch over its own threads
        try:
            for records in self._batches():
                waiting.append(self._start(records, pool))
                if len(waiting) > ahead:
                    yield self._finish(waiting.popleft())
            while waiting:
                yield self._finish(waiting.popleft())
        finally:
            pool.shutdown(cancel_futures=True)

    def _batches(self) -> Iterator[list[Record]]:
        """Cut alike in every run, whatever the threads, so that a resumed run finds its batches."""
        most = batch_rows(self._detector)
        batch: list[Record] = []
        size = 0
        for record in self._table.records():
            batch.append(record)
            size += len(record.reply) + len(record.context or "")
            if len(batch) % _MEASURED_ROWS == 0:
                size += len(str(record.row)) * _MEASURED_ROWS
            if len(batch) == most or size > _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _start(self, records: list[Record], pool: ThreadPoolExecutor) -> _Batch:
        replies, contexts = [record.reply for record in records], [record.context for record in records]
        self.summary.with_context += len(contexts) - contexts.count(None)
        key = batch_key(f"{__version__} {self._detector.label}", replies, contexts) if self._journal else b""
        known = self._journal.get(key) if self._journal else None
        scores = known or pool.submit(self._detector.score, replies, contexts)
        return _Batch(records, scores, key, self._table.share_read)

    def _finish(self, batch: _Batch) -> list[Row]:
        if isinstance(scores := batch.scores, Future):
            scores = scores.result()
            if self._journal:
                self._journal.put(batch.key, scores)
        else:
            self.summary.resumed += len(batch.records)
        self.summary.written += len(batch.records)
        self.summary.scored += int(np.isfinite(scores.probabilities).sum())
        self.summary.flagged += int((scores.probabilities >= THRESHOLD).sum())
        self.summary.statuses.update(scores.statuses)
        self._progress("Scoring", self.summary.written, batch.share_read)
        return self._with_results(batch.records, scores)

    def _with_results(self, records: list[Record], scores: Scores) -> list[Row]:
        shown = scores.probabilities.round(_DECIMALS)
        # Rounding must not carry a probability across the threshold.
        shown[(shown == THRESHOLD) & (scores.probabilities < THRESHOLD)] = round(THRESHOLD - 10**-_DECIMALS, _DECIMALS)
        label, shows_context = self._detector.label, self._shows_context
        rows = []
        for record, probability, status in zip(records, shown.tolist(), scores.statuses, strict=True):
            row = record.row or {}
            if self._renamed and not is_scored(row):
                if IS_SARCASTIC in row and OWN_IS_SARCASTIC in row:
                    raise BiiscaError(f"The input has both {IS_SARCASTIC} and {OWN_IS_SARCASTIC}. Rename one of them.")
                row = {self._renamed.get(name, name): cell for name, cell in row.items()}
            has_verdict = probability == probability
            row[PROBABILITY] = probability if has_verdict else None
            row[IS_SARCASTIC] = probability >= THRESHOLD if has_verdict else None
            row[STATUS], row[MODEL] = status, label
            if shows_context:
                row[FOUND_CONTEXT] = record.context
            rows.append(row)
        return rows
