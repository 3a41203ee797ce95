"""The most confident flags, highlighted by the very model that scored them or not at all."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from biisca.analysis.scored import ScoredBatch
from biisca.analysis.scorers import ScoredRow, Scorers
from biisca.detection.explanation import Explanation
from biisca.detection.results import THRESHOLD
from biisca.tables.columns import MODEL

EXAMPLES = 10


@dataclass(frozen=True)
class Example(ScoredRow):
    """One flagged row."""

    explanation: Explanation | None = None
    why_plain: str = ""


class MostConfident:
    """Keeps the model's highest probabilities, one for each distinct reply."""

    def __init__(self) -> None:
        self.rows: list[ScoredRow] = []

    def add(self, batch: ScoredBatch) -> None:
        to_beat = self.rows[-1].probability if len(self.rows) == EXAMPLES else 0.0
        contenders = batch.judged_by_model & (batch.probabilities >= THRESHOLD) & (batch.probabilities > to_beat)
        new = [ScoredRow.at(batch, index) for index in np.flatnonzero(contenders).tolist()]
        if new:
            distinct: dict[str, ScoredRow] = {}
            for row in sorted(self.rows + new, key=attrgetter("probability"), reverse=True):
                distinct.setdefault(row.reply.strip().casefold(), row)
            self.rows = list(distinct.values())[:EXAMPLES]


def highlighted(row: ScoredRow, scorers: Scorers) -> Example:
    """The row with its explanation, or else the reason that it has none."""
    if row.scorer is None:
        return Example(**vars(row), why_plain=f"the column {MODEL} does not say which model scored them")
    if (detector := scorers.find(row.scorer)) is None:
        return Example(**vars(row), why_plain=f"the model that scored them, {row.scorer.absence}")
    explanation = detector.explain(row.reply, row.context)
    if not row.agrees_with(explanation.verdict):
        return Example(**vars(row), why_plain="their text is not the text that was scored")
    return Example(**vars(row), explanation=explanation)


def highlight_note(examples: Iterable[Example]) -> str:
    """Why some examples have no highlights; empty if all have them."""
    reasons = dict.fromkeys(example.why_plain for example in examples if example.why_plain)
    return f"Some examples have no highlights, since {', or '.join(reasons)}." if reasons else ""
