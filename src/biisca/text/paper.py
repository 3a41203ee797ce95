"""The preprocessing of the `paper` preset (section 4.2), and FastText's way of spelling unseen words."""

import json
import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from biisca.text.cleaning import normalise_word
from biisca.text.tokens import PADDING, EncodedPairs, Indices, Side, TokenRows

NGRAM_SIZES = range(3, 7)  # FastText's defaults
# A longer run of letters is cut here, since one word's n-grams set the size of its whole batch.
LONGEST_TOKEN = 30

_TOKEN = re.compile(r"\w+|[^\w\s]")


def split_tokens(texts: Iterable[list[str]], slang: Mapping[str, str]) -> list[list[str]]:
    """Lower-case each text's words, split punctuation off and expand slang."""

    @cache
    def tokens_of(word: str) -> list[str]:
        found = _TOKEN.findall(normalise_word(word).lower())
        return [part for token in found for part in slang.get(token, token[:LONGEST_TOKEN]).split()]

    return [list(chain.from_iterable(map(tokens_of, words))) for words in texts]


def ngram_buckets(token: str, buckets: int) -> list[int]:
    """The buckets of a token's character n-grams, as FastText hashes them."""
    marked = f"<{token}>"
    ngrams = (marked[start : start + size] for size in NGRAM_SIZES for start in range(len(marked) - size + 1))
    return [_fasttext_hash(ngram) % buckets for ngram in ngrams]


def _fasttext_hash(ngram: str) -> int:
    """32-bit FNV-1a, but over signed bytes."""
    value = 2166136261
    for byte in array("b", ngram.encode()):
        value = ((value ^ byte) * 16777619) & 0xFFFFFFFF
    return value


@dataclass(frozen=True)
class SpelledPairs(EncodedPairs):
    """Pairs whose tokens each stand for some rows of the embedding table, to be averaged."""

    spellings: TokenRows  # for each token, its rows: one for a known word, its n-grams' for an unseen one

    def batch(self, rows: Indices) -> tuple[Indices, Indices]:
        """Table rows of shape (pairs, tokens, pieces)."""
        return self._spelled(self.contexts.padded(rows)), self._spelled(self.replies.padded(rows))

    def batches_by_length(self, rows: Indices, size: int) -> list[Indices]:
        """All texts are as long, so what is sorted by is the pair's longest spelling."""
        if not len(rows):
            return []
        tokens = np.hstack([self.contexts.padded(rows), self.replies.padded(rows)])
        order = np.argsort(self.spellings.lengths[tokens].max(1), kind="stable")
        return np.split(rows[order], range(size, len(rows), size))

    def _spelled(self, tokens: Indices) -> Indices:
        return self.spellings.padded(tokens.ravel()).reshape(*tokens.shape, -1)


class PaperTokeniser:
    """Reads the first `length` tokens of each text. The table has a row for each word, then one for each bucket."""

    def __init__(
        self, words: Sequence[str], *, buckets: int, length: int, slang: Mapping[str, str], pad_left: bool = False
    ) -> None:
        self.rows = {word: row for row, word in enumerate(words)}
        self.buckets = buckets
        self.length = length
        self.slang = dict(slang)  # stored with the model, so that a later list cannot change its scores
        self.pad_left = pad_left

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> PaperTokeniser:
        """The inverse of `to_json`, once parsed."""
        return cls(**{name: value for name, value in description.items() if name != "kind"})

    def to_json(self) -> str:
        layout = {"buckets": self.buckets, "length": self.length, "pad_left": self.pad_left}
        return json.dumps({"kind": "paper", **layout, "slang": self.slang, "words": list(self.rows)})

    def encode(self, contexts: Sequence[list[str]], replies: Sequence[list[str]]) -> SpelledPairs:
        texts = split_tokens([*contexts, *replies], self.slang)
        read = list(chain.from_iterable(self._fitted(tokens, "") for tokens in texts))
        numbers = {token: number for number, token in enumerate(dict.fromkeys(read))}
        ids = np.fromiter(map(numbers.__getitem__, read), np.int32, len(read))
        count = len(replies)
        starts, lengths = np.arange(count) * self.length, np.full(count, self.length)
        return SpelledPairs(
            TokenRows(ids[: count * self.length], starts, lengths),
            TokenRows(ids[count * self.length :], starts, lengths),
            truncated=np.array([len(tokens) > self.length for tokens in texts[count:]], bool),
            spellings=TokenRows.from_packed([array("i", self._spelling(token)).tobytes() for token in numbers]),
        )

    def word_positions(self, words: list[str], side: Side) -> list[int | None]:
        split = split_tokens(([word] for word in words), self.slang)
        return self._fitted([index for index, tokens in enumerate(split) for _ in tokens], None)

    def _fitted(self, tokens: list[Any], padding: Any) -> list[Any]:
        filling = [padding] * (self.length - len(tokens))
        return filling + tokens[: self.length] if self.pad_left else tokens[: self.length] + filling

    def _spelling(self, token: str) -> list[int]:
        if not token:
            return [PADDING]
        if token in self.rows:
            return [self.rows[token]]
        return [len(self.rows) + bucket for bucket in ngram_buckets(token, self.buckets)]
