"""What the terminal, the notebook and the heat map all show of an explanation: its sentences, rows and colours."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from biisca.detection.results import Verdict

if TYPE_CHECKING:
    from biisca.detection.explanation import Explanation, WeightedWord

Colour = tuple[int, int, int]

# Orange against blue, and purple against green, can be told apart with the usual kinds of colour blindness.
# All four are light enough for black text.
HIGHLIGHT_COLOURS: tuple[Colour, Colour] = ((245, 130, 48), (96, 165, 230))
ATTENTION_COLOURS: tuple[Colour, Colour] = ((178, 132, 214), (104, 188, 140))
HIGHLIGHT_KEY = ("towards sarcastic", "towards sincere")
ATTENTION_KEY = ("positive attention", "negative attention")
NOT_READ = "[…]"

_LONGEST_WORD = 40
_REMARKS = {
    "empty": "No verdict: the reply is empty.",
    "not_english": "No verdict: the reply is not in English.",
    "marked": "Sarcastic: the author marked it so.",
}


class Cell(NamedTuple):
    """A word to draw, and its weight from -1 to 1."""

    text: str
    weight: float


class Maps(NamedTuple):
    """One text's three rows of cells, which hold the same words."""

    title: str
    highlight: list[Cell]
    forward: list[Cell]
    backward: list[Cell]


def verdict_sentence(verdict: Verdict) -> str:
    """A verdict for people to read."""
    if verdict.status in _REMARKS or verdict.probability is None:
        return _REMARKS[verdict.status]
    shortened = " The reply is long, so only part of it was read." if verdict.status == "truncated" else ""
    judgement = "Sarcastic" if verdict.is_sarcastic else "Not sarcastic"
    return f"{judgement} (probability {probability_text(verdict.probability)}).{shortened}"


def probability_text(probability: float) -> str:
    """Two decimals that never round up to the threshold, nor to certainty."""
    return f"{min(max(probability, 0.01), 0.49 if probability < 0.5 else 0.99):.2f}"


def headline(explanation: "Explanation") -> str:
    """The verdict, and what the context changed."""
    alone = explanation.probability_without_context
    change = "" if alone is None else f" Without the context: {probability_text(alone)}."
    return verdict_sentence(explanation.verdict) + change


def maps_of(explanation: "Explanation") -> list[Maps]:
    """The context's rows and the reply's, or none where the model read nothing."""
    texts = {"Context": explanation.context, "Reply": explanation.reply}
    return [
        Maps(title, cells(words, "highlight"), cells(words, "forward"), cells(words, "backward"))
        for title, words in texts.items()
        if any(word.effect is not None for word in words)
    ]


def cells(words: Sequence["WeightedWord"], field: str = "highlight") -> list[Cell]:
    """One field of each word. Attention has no unit, so each map is scaled to its own largest score."""
    scale = 1.0 if field == "highlight" else max((abs(getattr(word, field) or 0) for word in words), default=0) or 1.0
    row = []
    for was_read, run in groupby(words, lambda word: word.effect is not None):
        if was_read:
            row += [Cell(printable(word.text, _LONGEST_WORD), getattr(word, field) / scale) for word in run]
        else:
            row.append(Cell(NOT_READ, 0.0))
    return row


def printable(text: str, longest: int) -> str:
    """Text cut to a length, without the control characters that could drive a terminal or break an SVG file."""
    shown = text if len(text) <= longest else f"{text[: longest - 1]}…"
    return "".join(letter if letter.isprintable() or letter == "\u200d" else "\ufffd" for letter in shown)


def shade(weight: float, colours: tuple[Colour, Colour] = HIGHLIGHT_COLOURS) -> str:
    """The colour of a weight, as #rrggbb: white at 0."""
    full = colours[weight < 0]
    return "#" + "".join(f"{round(255 + (channel - 255) * abs(weight)):02x}" for channel in full)
