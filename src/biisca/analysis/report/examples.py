"""The most confident flags, highlighted by the very model that scored them or not at all."""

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


def highlighted(rows: list[ScoredRow], scorers: Scorers) -> tuple[list[Example], list[str]]:
    """The rows with their explanations, and the reasons for any that have none."""
    examples, reasons = [], []
    for row in rows:
        explanation = None
        if row.scorer is None:
            reasons.append(f"the column {MODEL} does not say which model scored them")
        elif (detector := scorers.find(row.scorer)) is None:
            reasons.append(f"the model that scored them, {row.scorer.name[:60]!r}, was not found (--model names it)")
        else:
            explanation = detector.explain(row.reply, row.context)
            if not row.agrees_with(explanation.verdict):
                explanation = None
                reasons.append("their text is not the text that was scored")
        examples.append(Example(**vars(row), explanation=explanation))
    return examples, list(dict.fromkeys(reasons))
