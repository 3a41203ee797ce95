"""Whether a test set is a fair test: what it shares with the training set, and what gives its labels away."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from biisca.errors import BiiscaError
from biisca.text.marks import is_marked, strip_marks
from biisca.text.pairs import as_text

LEAKING_SHARE = 0.02
# Unrelated people write "You dropped this" alike, so that a sound split of SARC shares one reply in twenty.
_STOCK_PHRASE_LETTERS, _STOCK_PHRASE_SHARE = 25, 0.15
_GIVEAWAY_ROWS = 20
_GIVEAWAY_SHARE = 0.005
_GIVEAWAY_ODDS = 50
MARKS = "/s or #sarcasm"

_NOT_A_LETTER = re.compile(r"&(?:amp|lt|gt|quot|apos|#39);|[\W_]")  # some exports escape their punctuation
_TAG = re.compile(r"(?<!\w)#\w+|\[\w+\]|<\w+>")


class Labelled(Protocol):
    """Labelled pairs as the table reader gives them. A context is a string, a list of turns or None."""

    @property
    def replies(self) -> Sequence[Any]: ...
    @property
    def contexts(self) -> Sequence[Any]: ...
    @property
    def labels(self) -> Iterable[Any]: ...


@dataclass(frozen=True)
class Giveaway:
    """A mark, hashtag or placeholder that all but states the label, counted over both sets."""

    text: str
    sarcastic: int
    sincere: int


@dataclass(frozen=True)
class Audit:
    """Texts count as the same whatever their case, spacing and punctuation. Shares run from 0 to 1."""

    train_rows: int
    test_rows: int
    train_sarcastic_share: float
    test_sarcastic_share: float
    test_replies_in_train: float  # of the test rows with a reply, those whose reply is a training row's
    test_long_replies_in_train: float  # the part of that share whose replies are too long to recur by chance
    test_contexts_in_train: float  # of the test rows with a context, those whose last turn is a training row's
    test_pairs_in_train: float
    conflicting_replies: int  # distinct replies that carry both labels, over both sets
    conflicting_pairs: int  # and those that do so under the same context
    giveaways: tuple[Giveaway, ...]

    def warnings(self, test_name: str = "test") -> list[str]:
        """One line for each finding that makes scores on the test set look better than they are."""
        by_chance = min(self.test_replies_in_train - self.test_long_replies_in_train, _STOCK_PHRASE_SHARE)
        shared = [("replies", self.test_replies_in_train, by_chance), ("contexts", self.test_contexts_in_train, 0)]
        return [
            f"{share:.1%} of the {test_name} {texts} also stand in the training set, so that a model gains by "
            "remembering them. Split by conversation."
            for texts, share, excused in shared
            if share - excused >= LEAKING_SHARE
        ] + [
            f"{giveaway.text} gives the label away: it stands in {giveaway.sarcastic:,} sarcastic and "
            f"{giveaway.sincere:,} sincere replies. "
            + (
                "biisca strips it; other tools may not."
                if giveaway.text == MARKS
                else "Remove it if the corpus was gathered by it."
            )
            for giveaway in self.giveaways
        ]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON."""
        return {**asdict(self), "warnings": self.warnings()}

    def __str__(self) -> str:
        figures = {
            "Training rows": f"{self.train_rows:,} ({self.train_sarcastic_share:.1%} sarcastic)",
            "Test rows": f"{self.test_rows:,} ({self.test_sarcastic_share:.1%} sarcastic)",
            "Test replies in training": f"{self.test_replies_in_train:.1%}",
            "  without stock phrases": f"{self.test_long_replies_in_train:.1%}",
            "Test contexts in training": f"{self.test_contexts_in_train:.1%}",
            "Test pairs in training": f"{self.test_pairs_in_train:.1%}",
            "Replies with both labels": f"{self.conflicting_replies:,}",
            "Pairs with both labels": f"{self.conflicting_pairs:,}",
            "Label giveaways": ", ".join(giveaway.text for giveaway in self.giveaways) or "none",
        }
        verdict = self.warnings() or ["No leak found."]
        return "\n".join([*(f"{name:<27}{figure}" for name, figure in figures.items()), "", *verdict])


def audit(train: Labelled, test: Labelled) -> Audit:
    """Compare a test or dev set with a training set."""
    train_pairs, test_pairs = _keys(train), _keys(test)
    if not train_pairs or not test_pairs:
        raise BiiscaError(f"The {'test' if train_pairs else 'training'} set has no labelled rows to audit.")
    train_labels, test_labels = list(map(bool, train.labels)), list(map(bool, test.labels))
    labelled = [row for row in zip(train_pairs + test_pairs, train_labels + test_labels, strict=True) if row[0][1]]
    train_replies, test_replies = {reply for _, reply in train_pairs}, [reply for _, reply in test_pairs if reply]
    return Audit(
        train_rows=len(train_pairs),
        test_rows=len(test_pairs),
        train_sarcastic_share=sum(train_labels) / len(train_labels),
        test_sarcastic_share=sum(test_labels) / len(test_labels),
        test_replies_in_train=_share(test_replies, train_replies),
        test_long_replies_in_train=_share(
            test_replies, {key for key in train_replies if len(key) > _STOCK_PHRASE_LETTERS}
        ),
        test_contexts_in_train=_share([turn for turn, _ in test_pairs if turn], {turn for turn, _ in train_pairs}),
        test_pairs_in_train=_share([pair for pair in test_pairs if pair[1]], set(train_pairs)),
        conflicting_replies=_conflicts((reply, label) for (_, reply), label in labelled),
        conflicting_pairs=_conflicts(labelled),
        giveaways=_giveaways([*train.replies, *test.replies], train_labels + test_labels),
    )


def text_key(text: str) -> str:
    """A text without its case, spacing, punctuation and marks; empty if it says nothing.

    A text of emoji or punctuation alone keeps them, or all such texts would be one.
    """
    if text.strip() in ("[deleted]", "[removed]"):
        return ""
    plain = unicodedata.normalize("NFKC", strip_marks(text))
    return _NOT_A_LETTER.sub("", plain.casefold()) or "".join(plain.split())


def context_key(context: Any) -> str:
    """The key of the turn that a reply answers."""
    turns = context if isinstance(context, list | tuple) else [context]
    return next((key for turn in reversed(turns) if (key := text_key(as_text(turn)))), "")


def _keys(pairs: Labelled) -> list[tuple[str, str]]:
    return [
        (context_key(context), text_key(as_text(reply)))
        for context, reply in zip(pairs.contexts, pairs.replies, strict=True)
    ]


def _share(keys: list[Any], seen: set[Any]) -> float:
    return sum(key in seen for key in keys) / len(keys) if keys else 0.0


def _conflicts(labelled_keys: Iterable[tuple[Any, bool]]) -> int:
    labels_seen = Counter(key for key, _ in set(labelled_keys))
    return sum(count == 2 for count in labels_seen.values())


def _giveaways(replies: list[Any], labels: list[bool]) -> tuple[Giveaway, ...]:
    """The authors' marks wherever they stand, and any common tag that one class has nearly to itself."""
    counts: dict[str, Counter[bool]] = defaultdict(Counter)
    for reply, label in zip(map(as_text, replies), labels, strict=True):
        if is_marked(reply):
            counts[MARKS][label] += 1
        for tag in set(_TAG.findall(strip_marks(reply).casefold())):
            counts[tag][label] += 1
    class_sizes = Counter(labels)
    least = max(_GIVEAWAY_ROWS, _GIVEAWAY_SHARE * len(labels))

    def is_one_sided(count: Counter[bool]) -> bool:
        # Rates, not counts: where sarcasm is rare, any tag stands mostly in sincere replies.
        return any(
            count[label] >= least
            and class_sizes[not label] * count[label] >= _GIVEAWAY_ROWS * class_sizes[label]
            and count[label] * class_sizes[not label] >= _GIVEAWAY_ODDS * count[not label] * class_sizes[label]
            for label in (True, False)
        )

    found = [
        Giveaway(tag, count[True], count[False]) for tag, count in counts.items() if tag == MARKS or is_one_sided(count)
    ]
    return tuple(sorted(found, key=lambda giveaway: (-giveaway.sarcastic - giveaway.sincere, giveaway.text)))
