"""A bounded queue whose threads score together the pairs that are waiting together."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

from biisca.detection.detector import Detector
from biisca.detection.explanation import Explanation
from biisca.detection.results import Verdict
from biisca.service.metrics import Metrics
from biisca.service.refusals import Refusal
from biisca.service.settings import Limits

# An explanation runs the model about once for each word, so it takes this many pairs' room in a batch and the queue.
EXPLANATION_COST = 32


class Pair(NamedTuple):
    """A reply and what it answers."""

    context: str | list[str] | None
    reply: str | None


@dataclass(frozen=True, slots=True)
class _Part:
    """Pairs of one request, no more than fill one batch."""

    pairs: Sequence[Pair]
    answer: asyncio.Future[list[Verdict]]


class Batcher:
    """Nothing waits for a batch to fill: a free thread takes whatever has gathered while the threads were busy."""

    def __init__(self, detector: Detector, limits: Limits, metrics: Metrics) -> None:
        self._detector = detector
        self._limits = limits
        self._metrics = metrics
        # The detector scores this many pairs in the calling thread, so the pool's size is the number of cores in use.
        self._batch_size = detector.model.settings.batch_size
        self._pool = ThreadPoolExecutor(detector.threads, thread_name_prefix="biisca")
        self._filling: list[_Part] = []
        self._room = 0
        self._filling_lock = Lock()
        self._accepted = 0  # read and written only on the event loop
        metrics.queue.set_function(lambda: self._accepted)

    @property
    def max_explained(self) -> int:
        """How many pairs one request may ask to have explained."""
        return max(self._limits.max_batch // EXPLANATION_COST, 1)

    async def score(self, pairs: Sequence[Pair]) -> list[Verdict]:
        """One request's verdicts, in order."""
        _check_count(len(pairs), self._limits.max_batch, "pairs")
        loop = asyncio.get_running_loop()
        starts = range(0, len(pairs), self._batch_size)
        with self._room_for(len(pairs)):
            parts = [_Part(pairs[start : start + self._batch_size], loop.create_future()) for start in starts]
            for part in parts:
                self._enqueue(part)
            try:
                return [verdict for part in parts for verdict in await part.answer]
            finally:
                for part in parts:  # after a failure, asyncio would log the other parts' errors, message and all
                    part.answer.cancel()

    async def explain(self, pairs: Sequence[Pair]) -> list[Explanation]:
        """One request's explanations, in order. Each waits its turn again, so others' pairs are scored in between."""
        _check_count(len(pairs), self.max_explained, "pairs to explain")
        loop = asyncio.get_running_loop()
        with self._room_for(min(len(pairs) * EXPLANATION_COST, self._limits.max_queue)):
            return [await loop.run_in_executor(self._pool, self._explain, pair) for pair in pairs]

    @contextmanager
    def _room_for(self, count: int) -> Iterator[None]:
        if self._accepted + count > self._limits.max_queue:
            raise Refusal(429, f"The queue of {self._limits.max_queue} pairs is full. Try again shortly.")
        self._accepted += count
        try:
            yield
        finally:
            self._accepted -= count

    def _enqueue(self, part: _Part) -> None:
        """Join the last batch if no thread has started on it and it has room, or else begin another."""
        with self._filling_lock:
            if not self._filling or len(part.pairs) > self._room:
                self._filling, self._room = [], self._batch_size
                self._pool.submit(self._score_batch, self._filling)
            self._filling.append(part)
            self._room -= len(part.pairs)

    def _score_batch(self, parts: list[_Part]) -> None:
        with self._filling_lock:
            if self._filling is parts:
                self._filling = []
        if not all(part.answer.cancelled() for part in parts):
            parts[0].answer.get_loop().call_soon_threadsafe(_deliver, parts, self._outcomes(parts))

    def _outcomes(self, parts: list[_Part]) -> list[list[Verdict] | Exception]:
        contexts, replies = zip(*(pair for part in parts for pair in part.pairs), strict=True)
        try:
            with _panics_as_errors():
                verdicts = self._detector.predict_many(replies, contexts)
        except Exception as error:
            # One caller's text must not fail the requests that happened to arrive with it.
            return [error] if len(parts) == 1 else [self._outcomes([part])[0] for part in parts]
        self._metrics.count_batch(verdicts)
        remaining = iter(verdicts)
        return [[next(remaining) for _ in part.pairs] for part in parts]

    def _explain(self, pair: Pair) -> Explanation:
        with _panics_as_errors():
            explanation = self._detector.explain(pair.reply, pair.context)
        self._metrics.count_batch([explanation.verdict])
        return explanation


@contextmanager
def _panics_as_errors() -> Iterator[None]:
    """A panic in the tokeniser, which is written in Rust, is no Exception: its request would never be answered."""
    try:
        yield
    except Exception:
        raise
    except BaseException as panic:
        raise RuntimeError("A native library panicked.").with_traceback(panic.__traceback__) from None


def _check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise Refusal(413, f"The request has {count} {what}, and the limit is {most}. Send fewer at a time.")


def _deliver(parts: list[_Part], outcomes: list[list[Verdict] | Exception]) -> None:
    for part, outcome in zip(parts, outcomes, strict=True):
        if part.answer.cancelled():
            continue
        if isinstance(outcome, Exception):
            part.answer.set_exception(outcome)
        else:
            part.answer.set_result(outcome)
