"""Why a reply got its verdict: the paper's four attention maps, and what each word pushed."""

import os
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from biisca.detection.explanation_occlusion import word_effects
from biisca.detection.graph import ATTENTION
from biisca.detection.results import Scores, Verdict
from biisca.text.pairs import PreparedPairs, Words
from biisca.text.tokens import Side

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from rich.console import RenderableType

    from biisca.detection.detector import Detector

# Highlights are scaled to the strongest word, but never up from less than this many log odds:
# where no word matters, none should look as if it did.
_FULL_HIGHLIGHT = 0.5


@dataclass(frozen=True, slots=True)
class WeightedWord:
    """One of the user's words. The numbers are None, and the highlight 0, where the model did not read it."""

    text: str
    highlight: float = 0.0  # the effect, scaled for drawing: from -1 (towards sincere) to 1 (towards sarcastic)
    effect: float | None = None  # how far the log odds of sarcasm fall when the word is deleted
    forward: float | None = None  # attention to the word from the other text's forward summary
    backward: float | None = None  # and from its backward summary


@dataclass(frozen=True, repr=False)
class Explanation:
    """A verdict with its reasons. It draws itself in a notebook, and in colour through Rich."""

    verdict: Verdict
    probability_without_context: float | None  # None where the model judged no context
    context: tuple[WeightedWord, ...]
    reply: tuple[WeightedWord, ...]
    model: str  # the detector's label

    def __repr__(self) -> str:
        strongest = ", ".join(repr(word.text) for word in self.strongest())
        return f"<Explanation {self.verdict}, most towards sarcastic: {strongest or 'no word'}>"

    def strongest(self, count: int = 3) -> list[WeightedWord]:
        """The words that pushed most towards sarcastic, the strongest first."""
        pushing = [word for word in (*self.reply, *self.context) if word.highlight > 0]
        return sorted(pushing, key=lambda word: -word.highlight)[:count]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON: the verdict's fields, then this class's."""
        return {
            **asdict(self.verdict),
            "probability_without_context": self.probability_without_context,
            "model": self.model,
            "context": [asdict(word) for word in self.context],
            "reply": [asdict(word) for word in self.reply],
        }

    def to_html(self) -> str:
        """A self-contained fragment of HTML, in which the user's text is escaped."""
        from biisca.detection.explanation_html import explanation_html

        return explanation_html(self)

    def heat_map(self) -> "Figure":
        """A Matplotlib figure like the paper's Table 3."""
        from biisca.detection.explanation_heat_map import heat_map

        return heat_map([self])

    def save_heat_map(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the heat map as SVG or PNG, by the path's extension."""
        from biisca.detection.explanation_heat_map import save_heat_map

        save_heat_map([self], path, overwrite=overwrite)

    def _repr_html_(self) -> str:
        return self.to_html()

    def __rich__(self) -> "RenderableType":
        from biisca.detection.explanation_terminal import coloured

        return coloured(self)


def explain(detector: "Detector", reply: Any, context: Any = None) -> Explanation:
    """Explain one verdict. A reply that the model does not judge comes back with its words unweighted."""
    pair = detector.prepare([reply], [context])
    words: dict[Side, Words] = {"context": pair.contexts[0], "reply": pair.replies[0]}
    if pair.statuses[0] != "ok":
        unweighted = (tuple(map(WeightedWord, text)) for text in words.values())
        return Explanation(detector.predict(reply, context), None, next(unweighted), next(unweighted), detector.label)

    contexts = [words["context"], []] if words["context"] else [[]]
    readings = detector.read_prepared(PreparedPairs(contexts, [words["reply"]] * len(contexts), ["ok"] * len(contexts)))
    probabilities = detector.model.calibration.probabilities(readings.logits, detector.base_rate)
    verdict, *without_context = Scores(probabilities, readings.statuses).verdicts()
    weighted = _weigh(detector, words, float(readings.logits[0]))
    return Explanation(
        verdict,
        without_context[0].probability if without_context else None,
        weighted["context"],
        weighted["reply"],
        detector.label,
    )


def _weigh(detector: "Detector", words: dict[Side, Words], logit: float) -> dict[Side, tuple[WeightedWord, ...]]:
    positions = {side: detector.tokeniser.word_positions(text, side) for side, text in words.items()}
    read = {side: sorted({index for index in positions[side] if index is not None}) for side in words}
    # Only the words that were read are given, or deleting one would pull unread text into view.
    context, reply = ([words[side][index] for index in read[side]] for side in words)
    tokens = sum(map(len, positions.values()))
    effects = detector.model.calibration.slope * word_effects(detector, context, reply, logit, tokens)
    scale = float(np.abs(effects).max(initial=_FULL_HIGHLIGHT))

    batch = detector.tokeniser.encode([words["context"]], [words["reply"]]).batch(np.array([0]))
    attention = dict(zip(ATTENTION, detector.graph.run(batch, ATTENTION), strict=True))
    weighted = {}
    for side, side_effects in zip(words, np.split(effects, [len(context)]), strict=True):
        forward, backward = (
            _by_word(attention[f"{side}_{way}"][0], positions[side]) for way in ("forward", "backward")
        )
        row = list(map(WeightedWord, words[side]))
        for index, effect in zip(read[side], side_effects.tolist(), strict=True):
            row[index] = WeightedWord(words[side][index], effect / scale, effect, forward[index], backward[index])
        weighted[side] = tuple(row)
    return weighted


def _by_word(scores: NDArray[np.float32], positions: list[int | None]) -> dict[int, float]:
    """Each word's score is the mean of its tokens', so that a long word does not stand out for its length."""
    pieces: dict[int, list[float]] = {}
    for index, score in zip(positions, scores.tolist(), strict=False):
        if index is not None:
            pieces.setdefault(index, []).append(score)
    return {index: sum(values) / len(values) for index, values in pieces.items()}
