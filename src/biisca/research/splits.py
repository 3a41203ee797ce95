"""The five settings: which pairs each trains, validates and tests on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from biisca.analysis.audit import text_key
from biisca.errors import BiiscaError
from biisca.research.corpora import Conversation, Corpus
from biisca.text.pairs import PreparedPairs, Words, prepare_pairs
from biisca.text.paper import split_tokens
from biisca.text.tokens import Indices
from biisca.training.splitting import linked_groups

VALIDATION_SHARE = 0.1
SARC_WORDS, TWITTER_WORDS = 20, 40
# From the paper's Table 1.
SARCASTIC_PER_SINCERE = 16_303 / 81_205
TWITTER_PAIRS_PER_CLASS = 4_370
TWITTER_TEST_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Pair:
    """A reply with one turn of its context."""

    source: str
    turn: int  # 1 is the oldest
    context: Words
    reply: Words
    label: bool
    context_length: int  # in words, punctuation split off, before slang is expanded
    reply_length: int
    context_key: str
    reply_key: str


@dataclass(frozen=True)
class Split:
    """Validation stops the training and chooses among readings; the test pairs only report."""

    train: list[Pair]
    validation: list[Pair]
    test: list[Pair]


class PairedCorpus:
    """A corpus's pairs. Each list is made when first needed."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    @cached_property
    def train(self) -> list[Pair]:
        """The training replies, each with the turn that it answers."""
        return _pairs(self._corpus.train, every_turn=False)

    @cached_property
    def test(self) -> list[Pair]:
        """The test replies, each with the turn that it answers."""
        return _pairs(self._corpus.test, every_turn=False)

    @cached_property
    def every_turn(self) -> list[Pair]:
        """The training replies, once with each of their turns (section 4.1)."""
        return _pairs(self._corpus.train, every_turn=True)


@dataclass(frozen=True)
class Setting:
    """One corpus under one protocol."""

    title: str
    corpus: str
    split: Callable[[PairedCorpus, Generator], Split]


def labels_of(pairs: Sequence[Pair]) -> NDArray[np.bool_]:
    """True for sarcastic."""
    return np.array([pair.label for pair in pairs], bool)


def prepared(pairs: Sequence[Pair]) -> PreparedPairs:
    """The words, as training takes them."""
    return PreparedPairs([pair.context for pair in pairs], [pair.reply for pair in pairs], ["ok"] * len(pairs))


def make_split(setting: str, corpus: PairedCorpus, seed: int) -> Split:
    """The seed draws the split too, so that the spread over seeds includes the luck of the split."""
    split = SETTINGS[setting].split(corpus, np.random.default_rng(seed))
    for name, pairs in vars(split).items():
        if len({pair.label for pair in pairs}) < 2:
            raise BiiscaError(f"The {name} pairs of {setting} are not of both classes. Give a larger corpus.")
    return split


def with_long_pairs(split: Split, corpus: PairedCorpus) -> Split:
    """Also train on the pairs that the length limit left out, unless they share a text with a validation pair."""
    held_out = {key for pair in split.validation for key in (pair.context_key, pair.reply_key)}
    long_pairs = [
        pair
        for pair in corpus.train
        if not _is_short(pair, SARC_WORDS) and held_out.isdisjoint((pair.context_key, pair.reply_key))
    ]
    return Split(split.train + long_pairs, split.validation, split.test)


def sample_of(pairs: list[Pair], share: float, seed: int) -> list[Pair]:
    """That share of each class. With one seed, a smaller sample lies within a larger."""
    if share >= 1:
        return pairs
    sincere, sarcastic = np.ceil(share * np.bincount(labels_of(pairs), minlength=2)).astype(int)
    return _undersampled(pairs, sincere, sarcastic, np.random.default_rng(seed))


def _sarc_balanced(corpus: PairedCorpus, generator: Generator) -> Split:
    return _sarc(corpus, generator, 1.0)


def _sarc_imbalanced(corpus: PairedCorpus, generator: Generator) -> Split:
    return _sarc(corpus, generator, SARCASTIC_PER_SINCERE)


def _sarc(corpus: PairedCorpus, generator: Generator, sarcastic_per_sincere: float) -> Split:
    def chosen(pairs: list[Pair]) -> list[Pair]:
        short = [pair for pair in pairs if _is_short(pair, SARC_WORDS)]
        sincere, sarcastic = np.bincount(labels_of(short), minlength=2).tolist()
        sincere = min(sincere, round(sarcastic / sarcastic_per_sincere))
        return _undersampled(short, sincere, round(sincere * sarcastic_per_sincere), generator)

    train, test = chosen(corpus.train), chosen(corpus.test)
    return Split(*_hold_out(train, _by_context, VALIDATION_SHARE, generator), test)


def _twitter_by_pair(corpus: PairedCorpus, generator: Generator) -> Split:
    return _twitter(corpus, generator, _by_pair)


def _twitter_by_conversation(corpus: PairedCorpus, generator: Generator) -> Split:
    return _twitter(corpus, generator, _by_conversation)


def _twitter(corpus: PairedCorpus, generator: Generator, groups_of: Callable[[list[Pair]], Indices]) -> Split:
    short = [pair for pair in corpus.every_turn if _is_short(pair, TWITTER_WORDS)]
    per_class = min(TWITTER_PAIRS_PER_CLASS, *np.bincount(labels_of(short), minlength=2))
    pairs = _undersampled(short, per_class, per_class, generator)
    rest, test = _hold_out(pairs, groups_of, TWITTER_TEST_SHARE, generator)
    return Split(*_hold_out(rest, groups_of, VALIDATION_SHARE, generator), test)


def _official(corpus: PairedCorpus, generator: Generator) -> Split:
    return Split(*_hold_out(corpus.train, _by_conversation, VALIDATION_SHARE, generator), corpus.test)


SETTINGS = {
    "sarc-balanced": Setting("SARC, balanced", "sarc", _sarc_balanced),
    "sarc-imbalanced": Setting("SARC, imbalanced", "sarc", _sarc_imbalanced),
    "twitter-by-pair": Setting("Twitter, split by pair (leaks)", "twitter", _twitter_by_pair),
    "twitter-by-conversation": Setting("Twitter, split by conversation", "twitter", _twitter_by_conversation),
    "twitter-official": Setting("FigLang Twitter, official test", "twitter", _official),
    "reddit-official": Setting("FigLang Reddit, official test", "reddit", _official),
}
LEAKY, HONEST = "twitter-by-pair", "twitter-by-conversation"


def _pairs(conversations: list[Conversation], *, every_turn: bool) -> list[Pair]:
    chosen = [
        (conversation, turn)
        for conversation in conversations
        for turn in range(0 if every_turn else len(conversation.turns) - 1, len(conversation.turns))
    ]
    words = prepare_pairs(
        [conversation.reply for conversation, _ in chosen],
        [conversation.turns[turn] for conversation, turn in chosen],
        trust_marks=False,
        english_only=False,
    )
    texts = words.contexts + words.replies
    lengths = list(map(len, split_tokens(texts, {})))
    keys = [text_key(" ".join(text)) for text in texts]
    count = len(chosen)
    return [
        Pair(
            conversation.source,
            turn + 1,
            texts[row],
            texts[count + row],
            conversation.label,
            lengths[row],
            lengths[count + row],
            keys[row],
            keys[count + row],
        )
        for row, (conversation, turn) in enumerate(chosen)
    ]


def _is_short(pair: Pair, words: int) -> bool:
    return max(pair.context_length, pair.reply_length) < words


def _undersampled(pairs: list[Pair], sincere: int, sarcastic: int, generator: Generator) -> list[Pair]:
    order = generator.permutation(len(pairs))
    labels = labels_of(pairs)[order]
    return [pairs[row] for row in np.sort(np.concatenate([order[~labels][:sincere], order[labels][:sarcastic]]))]


def _by_pair(pairs: list[Pair]) -> Indices:
    return np.arange(len(pairs))


def _by_context(pairs: list[Pair]) -> Indices:
    return linked_groups([pair.context_key for pair in pairs]).astype(np.int64)


def _by_conversation(pairs: list[Pair]) -> Indices:
    """Pairs that share a text, directly or through others, are one conversation."""
    replies = [pair.reply_key or pair.source for pair in pairs]
    return linked_groups(replies, [pair.context_key for pair in pairs]).astype(np.int64)


def _hold_out(
    pairs: list[Pair], groups_of: Callable[[list[Pair]], Indices], share: float, generator: Generator
) -> tuple[list[Pair], list[Pair]]:
    """The rest, and whole groups that hold that share of each class, or as near to it from below as they can."""
    if not pairs:
        return [], []
    groups, labels = groups_of(pairs), labels_of(pairs)
    sizes = np.stack([np.bincount(groups, ~labels), np.bincount(groups, labels)], axis=1)
    room = np.maximum((share * sizes.sum(0)).round(), 1)
    is_held = np.zeros(len(sizes), bool)
    for group in generator.permutation(len(sizes)):
        if (sizes[group] <= room).all():
            is_held[group] = True
            room -= sizes[group]
            if not room.any():
                break
    held = is_held[groups]
    return [pairs[row] for row in np.flatnonzero(~held)], [pairs[row] for row in np.flatnonzero(held)]
