"""The most confident flags, highlighted by the very model that scored them or not at all."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

import numpy as np

from biisca.analysis.scored import ScoredBatch
from biisca.detection.detector import Detector, load
from biisca.detection.explanation import Explanation
from biisca.detection.folder import BUNDLED_NAMES
from biisca.detection.results import THRESHOLD
from biisca.errors import BiiscaError
from biisca.tables.cells import Context
from biisca.tables.columns import MODEL

EXAMPLES = 10
_LABEL = re.compile(r"(.*)#([0-9a-f]{8})@(0\.\d+|\d(?:\.\d+)?e-\d+)", re.DOTALL)
_SAME_PROBABILITY = 0.005


@dataclass(frozen=True)
class Scorer:
    """What a `sarcasm_model` cell says."""

    name: str
    fingerprint: str
    base_rate: float

    @classmethod
    def parse(cls, label: str) -> "Scorer | None":
        match = _LABEL.fullmatch(label)
        return cls(match[1], match[2], float(match[3])) if match and 0 < float(match[3]) < 1 else None


@dataclass(frozen=True)
class Example:
    """One flagged row."""

    number: int
    reply: str
    context: Context
    probability: float
    scorer: Scorer | None
    explanation: Explanation | None = None


class MostConfident:
    """Keeps the model's highest probabilities, one for each distinct reply."""

    def __init__(self) -> None:
        self.examples: list[Example] = []

    def add(self, batch: ScoredBatch) -> None:
        to_beat = self.examples[-1].probability if len(self.examples) == EXAMPLES else 0.0
        contenders = batch.judged_by_model & (batch.probabilities >= THRESHOLD) & (batch.probabilities > to_beat)
        new = [_example(batch, index) for index in np.flatnonzero(contenders).tolist()]
        if new:
            distinct: dict[str, Example] = {}
            for example in sorted(self.examples + new, key=attrgetter("probability"), reverse=True):
                distinct.setdefault(example.reply.strip().casefold(), example)
            self.examples = list(distinct.values())[:EXAMPLES]


def _example(batch: ScoredBatch, index: int) -> Example:
    scorer = Scorer.parse(batch.models[index])
    probability = float(batch.probabilities[index])
    return Example(batch.numbers[index], batch.replies[index], batch.contexts[index], probability, scorer)


def highlighted(
    examples: list[Example], folders: list[Path], given: Detector | None
) -> tuple[list[Example], list[str]]:
    """The examples with their explanations, and the reasons for any that have none."""
    detectors = {scorer: _find(scorer, folders, given) for scorer in {example.scorer for example in examples} if scorer}
    explained, reasons = [], []
    for example in examples:
        if example.scorer is None:
            reasons.append(f"the column {MODEL} does not say which model scored them")
        elif (detector := detectors[example.scorer]) is None:
            reasons.append(
                f"the model that scored them, {example.scorer.name[:60]!r}, was not found (--model names it)"
            )
        else:
            explanation = detector.explain(example.reply, example.context)
            # A row that scores otherwise now was scored from other text, which the highlights would not explain.
            if abs((explanation.verdict.probability or 0) - example.probability) <= _SAME_PROBABILITY:
                example = replace(example, explanation=explanation)
            else:
                reasons.append("their text now scores differently (pass the column options that biisca score had)")
        explained.append(example)
    return explained, list(dict.fromkeys(reasons))


def check_given_model(given: Detector, labels: Iterable[str]) -> None:
    """Refuse a model that scored none of the rows."""
    scorers = [scorer for scorer in map(Scorer.parse, labels) if scorer]
    if given.model.fingerprint not in {scorer.fingerprint for scorer in scorers}:
        actual = f"{scorers[0].name[:60]}#{scorers[0].fingerprint}" if scorers else "a model that it does not name"
        raise BiiscaError(
            f"The file was scored by {actual}, not by {given.name}#{given.model.fingerprint}. "
            "Give that model, leave out --model, or score the file again."
        )


def _find(scorer: Scorer, folders: list[Path], given: Detector | None) -> Detector | None:
    for detector in _candidates(scorer.name, folders, given):
        if detector.model.fingerprint == scorer.fingerprint:
            detector.base_rate = scorer.base_rate
            return detector
    return None


def _candidates(name: str, folders: list[Path], given: Detector | None) -> Iterator[Detector]:
    if given:
        yield Detector(given.model, name=given.name)
    places: list[str | Path] = [name] if name in BUNDLED_NAMES else []
    if Path(name).name == name:  # the name comes from a file, and must not lead out of these folders
        places += [folder / name for folder in folders]
    for place in places:
        with suppress(BiiscaError, OSError):
            yield load(place)
