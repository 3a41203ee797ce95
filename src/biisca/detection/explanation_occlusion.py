"""What each word adds to the logit, found by deleting it and scoring again, at a bounded cost."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biisca.text.pairs import PreparedPairs, Words

if TYPE_CHECKING:
    from biisca.detection.detector import Detector

# The tokens that one explanation may send through the graph. A graph that takes one pair a call is a
# transformer, a hundred times slower than the others.
_TOKENS_ONE_BY_ONE = 2_500
_TOKENS_IN_BATCHES = 100_000
_FEWEST_DELETIONS = 12
_CONTEXT_SHARE = 1 / 3  # the context's part of the deletions, when there are too few for every word


class Span(NamedTuple):
    """Neighbouring words, counted through the context and then the reply."""

    start: int
    stop: int


def word_effects(detector: "Detector", context: Words, reply: Words, logit: float, tokens: int) -> NDArray[np.float64]:
    """For the context's words and then the reply's, how far the logit falls without each.

    Where the budget does not reach to every word, neighbours are deleted together and share the fall.
    """
    budget = _TOKENS_ONE_BY_ONE if detector.model.settings.batch_size == 1 else _TOKENS_IN_BATCHES
    deletions = max(budget // tokens, _FEWEST_DELETIONS)
    for_reply = min(len(reply), deletions - min(len(context), int(deletions * _CONTEXT_SHARE)))
    spans = [
        *_even_spans(0, len(context), deletions - for_reply),
        *_even_spans(len(context), len(context) + len(reply), for_reply),
    ]
    falls = logit - _logits_without(detector, context, reply, spans)
    lengths = [span.stop - span.start for span in spans]
    return np.repeat(falls / lengths, lengths)


def _even_spans(start: int, stop: int, most: int) -> list[Span]:
    edges = np.linspace(start, stop, min(most, stop - start) + 1).round().astype(int)
    return [Span(*ends) for ends in pairwise(edges.tolist())]


def _logits_without(detector: "Detector", context: Words, reply: Words, spans: list[Span]) -> NDArray[np.float64]:
    def read(some: list[Span]) -> NDArray[np.float64]:
        contexts = [_without(context, span, 0) for span in some]
        replies = [_without(reply, span, len(context)) for span in some]
        return detector.read_prepared(PreparedPairs(contexts, replies, ["ok"] * len(some))).logits

    size = max(-(-len(spans) // detector.threads), detector.model.settings.batch_size)
    if len(spans) <= size:
        return read(spans)
    with ThreadPoolExecutor(detector.threads) as pool:
        parts = pool.map(read, [spans[start : start + size] for start in range(0, len(spans), size)])
        return np.concatenate(list(parts))


def _without(words: Words, span: Span, offset: int) -> Words:
    return words[: max(span.start - offset, 0)] + words[max(span.stop - offset, 0) :]
