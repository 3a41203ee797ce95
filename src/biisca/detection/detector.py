"""The detector that every interface scores through."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import ceil
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from biisca.bundled import BUNDLED_NAMES, DEFAULT_MODEL
from biisca.detection.calibration import check_base_rate
from biisca.detection.folder import Model, read_model
from biisca.detection.graph import Graph
from biisca.detection.results import Readings, Scores, Verdict
from biisca.errors import BiiscaError
from biisca.text.pairs import PreparedPairs, aligned, prepare_pairs
from biisca.text.subwords import SubwordTokeniser
from biisca.text.tokens import Tokeniser

if TYPE_CHECKING:
    from biisca.detection.explanation import Explanation

# A thread takes this many batches at a time: enough to sort by length, few enough to stop soon on Ctrl-C.
_BATCHES_PER_TASK = 64


class Detector:
    """Scores replies with one model. It can be shared between threads, and pickled."""

    def __init__(
        self,
        model: Model,
        *,
        name: str = "model",
        base_rate: float | None = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        if threads is not None and (not isinstance(threads, Integral) or threads < 1):
            raise BiiscaError(f"The number of threads is a whole number of 1 or more, not {threads!r}.")
        self.model = model
        self.name = name
        self._base_rate = model.base_rate if base_rate is None else check_base_rate(base_rate)
        self.threads = threads or _allowed_cores()
        self.tokeniser = parse_tokeniser(model.tokeniser)
        self.graph = Graph(model.graph, device)
        self._options = {"name": name, "base_rate": base_rate, "threads": threads, "device": device}
        self._head = None if model.head is None else np.array(model.head)
        if self._head is not None and len(self._head) != self.graph.feature_count:
            raise BiiscaError(f"The head of the model '{name}' does not fit its graph. Adapt the model again.")

    def __repr__(self) -> str:
        return f"<Detector {self.label}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # The whole model travels: the receiver may not see its folder, or may bundle other weights.
        return partial(Detector, **self._options), (self.model,)  # type: ignore[arg-type]

    @property
    def base_rate(self) -> float:
        """The share of sarcasm that the probabilities expect."""
        return self._base_rate

    @property
    def label(self) -> str:
        """Which model and base rate give these scores, as `NAME#FINGERPRINT@BASE_RATE`."""
        return f"{self.name}#{self.model.fingerprint}@{self.base_rate:.6g}"

    @property
    def turns(self) -> int:
        """How many turns of a context the model reads, counted back from the last."""
        return self.model.settings.turns

    def predict(self, reply: Any, context: Any = None) -> Verdict:
        """Judge one reply. A context is a string, a list of earlier turns (oldest first), or None."""
        return self.predict_many([reply], [context])[0]

    def predict_many(self, replies: Any, contexts: Any = None) -> list[Verdict]:
        """Judge many replies, given as lists, arrays, or pandas or Polars columns."""
        return self.score(replies, contexts).verdicts()

    def probabilities(self, replies: Any, contexts: Any = None) -> NDArray[np.float64]:
        """Each reply's probability of being sarcastic; NaN where there is no verdict."""
        return self.score(replies, contexts).probabilities

    def explain(self, reply: Any, context: Any = None) -> "Explanation":
        """Show which words decided the verdict."""
        from biisca.detection.explanation import explain

        return explain(self, reply, context)

    def score(self, replies: Any, contexts: Any = None, *, trust_marks: bool = True) -> Scores:
        """Probabilities and statuses as columns. Without `trust_marks`, the model judges marked replies too."""
        readings = self.read(replies, contexts, trust_marks=trust_marks, with_features=False)
        probabilities = self.model.calibration.probabilities(readings.logits, self.base_rate)
        if "marked" in readings.statuses:
            probabilities[[status == "marked" for status in readings.statuses]] = 1.0
        return Scores(probabilities, readings.statuses)

    def read(
        self, replies: Any, contexts: Any = None, *, trust_marks: bool = False, with_features: bool = True
    ) -> Readings:
        """The logits before calibration, and the features under the head."""
        replies, contexts = aligned(replies, contexts)
        batch_size = self.model.settings.batch_size
        # Equal tasks, as many for each thread, so that none ends long before the others.
        rounds = max(1, ceil(len(replies) / (self.threads * batch_size * _BATCHES_PER_TASK)))
        size = max(ceil(len(replies) / (self.threads * rounds)), batch_size)

        def read_task(start: int) -> Readings:
            pairs = self.prepare(replies[start : start + size], contexts[start : start + size], trust_marks=trust_marks)
            return self.read_prepared(pairs, with_features=with_features)

        if len(replies) <= size:
            return read_task(0)
        # While one thread runs the graph, outside the interpreter's lock, another cleans and tokenises.
        with ThreadPoolExecutor(self.threads) as pool:
            return Readings.joined(list(pool.map(read_task, range(0, len(replies), size))))

    def prepare(self, replies: list[Any], contexts: list[Any], *, trust_marks: bool = True) -> PreparedPairs:
        """Clean pairs as this model expects."""
        english_only = self.model.settings.english_only
        return prepare_pairs(replies, contexts, turns=self.turns, trust_marks=trust_marks, english_only=english_only)

    def read_prepared(self, pairs: PreparedPairs, *, with_features: bool = False) -> Readings:
        """Run the graph, in this thread, on the pairs whose status is `ok`."""
        statuses = list(pairs.statuses)
        encoded = self.tokeniser.encode(pairs.contexts, pairs.replies)
        readable = np.flatnonzero([status == "ok" for status in statuses])
        logits = np.full(len(statuses), np.nan)
        features = np.full((len(statuses), self.graph.feature_count if with_features else 0), np.nan, np.float32)
        for rows in encoded.batches_by_length(readable, self.model.settings.batch_size):
            logits[rows], batch_features = self.graph.run(encoded.batch(rows), ("logit", "features"))
            if self._head is not None:
                logits[rows] += np.einsum("pf,f->p", batch_features, self._head)  # `@` would wake BLAS threads
            if with_features:
                features[rows] = batch_features
        for row in readable[encoded.truncated[readable]]:
            statuses[row] = "truncated"
        return Readings(logits, features, statuses)


def load(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    base_rate: float | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> Detector:
    """Load a bundled model by its name, or a model folder.

    `base_rate` is the share of sarcasm expected in the text, by default the model's own.
    `threads` is by default the number of cores that the process may use.
    """
    if not isinstance(model, str | os.PathLike):
        raise BiiscaError(f"A model is {', '.join(BUNDLED_NAMES)} or a folder's path, not {model!r}.")
    name = Path(os.path.abspath(model)).name
    return Detector(read_model(model), name=name, base_rate=base_rate, threads=threads, device=device)


def parse_tokeniser(stored: bytes) -> Tokeniser:
    """Make the tokeniser that a model folder describes."""
    description = json.loads(stored)
    if description["kind"] == "paper":
        from biisca.text.paper import PaperTokeniser

        return PaperTokeniser.from_description(description)
    return SubwordTokeniser.from_description(description)


def _allowed_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
