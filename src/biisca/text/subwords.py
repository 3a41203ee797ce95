"""The subword tokeniser of `fast` and `accurate`."""

import json
from array import array
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from biisca.text.cleaning import normalise_word
from biisca.text.tokens import EncodedPairs, Side, TokenRows

# About 200,000 words, or 30 MB.
_CACHE_CHARACTERS = 2_000_000
_CLOSING_PUNCTUATION = ".,!?;:"
_ID_BYTES = 4


@dataclass(frozen=True)
class Frame:
    """How one text is laid out for the network."""

    head: int  # of a text longer than head + tail tokens, this many are read from its start
    tail: int  # and this many from its end
    before: Sequence[int] = ()  # special tokens around the text
    after: Sequence[int] = ()

    def shortened[Tokens: (bytes, list[int | None])](self, tokens: Tokens, width: int = 1) -> Tokens:
        """The tokens that are read, where each takes `width` items."""
        if len(tokens) <= (self.head + self.tail) * width:
            return tokens
        return tokens[: self.head * width] + tokens[len(tokens) - self.tail * width :]

    def within_reach[Word](self, texts: Sequence[list[Word]]) -> list[list[Word]]:
        """Texts without the middle words, which are never read. One is left in, to show that a text is too long."""
        head, tail = self.head + 1, self.tail
        return [words if len(words) <= head + tail else words[:head] + words[len(words) - tail :] for words in texts]


class SubwordTokeniser:
    """Tokenises word by word, so that each distinct word is cleaned and split only once."""

    def __init__(self, vocabulary: Tokenizer, *, context: Frame, reply: Frame) -> None:
        vocabulary.no_padding()
        vocabulary.no_truncation()
        vocabulary.encode_special_tokens = True  # "<s>" typed by a user is text
        self.vocabulary = vocabulary
        self.frames: dict[Side, Frame] = {"context": context, "reply": reply}
        self._cache: dict[str, bytes] = {}
        self._cached_characters = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_description, (json.loads(self.to_json()),)

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> SubwordTokeniser:
        """The inverse of `to_json`, once parsed."""
        return cls(
            Tokenizer.from_str(description["vocabulary"]),
            context=Frame(**description["context"]),
            reply=Frame(**description["reply"]),
        )

    def to_json(self) -> str:
        frames = {side: asdict(frame) for side, frame in self.frames.items()}
        return json.dumps({"kind": "subwords", **frames, "vocabulary": self.vocabulary.to_str()}, ensure_ascii=False)

    def encode(self, contexts: Sequence[list[str]], replies: Sequence[list[str]]) -> EncodedPairs:
        contexts, replies = self.frames["context"].within_reach(contexts), self.frames["reply"].within_reach(replies)
        ids_of = self._cache_holding([*contexts, *replies]).__getitem__
        packed_contexts = [b"".join(map(ids_of, words)) for words in contexts]
        packed_replies = [b"".join(map(ids_of, words)) for words in replies]
        frame = self.frames["reply"]
        reply_bytes = np.fromiter(map(len, packed_replies), np.int64, len(replies))
        return EncodedPairs(
            _framed(packed_contexts, self.frames["context"]),
            _framed(packed_replies, frame),
            truncated=reply_bytes > (frame.head + frame.tail) * _ID_BYTES,
        )

    def word_positions(self, words: list[str], side: Side) -> list[int | None]:
        frame = self.frames[side]
        (indices,) = frame.within_reach([list(range(len(words)))])
        cache = self._cache_holding([[words[index] for index in indices]])
        positions: list[int | None] = [index for index in indices for _ in range(len(cache[words[index]]) // _ID_BYTES)]
        return [*(None for _ in frame.before), *frame.shortened(positions), *(None for _ in frame.after)]

    def _cache_holding(self, texts: Sequence[list[str]]) -> dict[str, bytes]:
        """A map from word to packed ids that has all these texts' words."""
        if self._cached_characters > _CACHE_CHARACTERS:
            # A new map, not a cleared one: other threads may still be reading the old.
            self._cache, self._cached_characters = {}, 0
        cache = self._cache
        new_words = list(set(chain.from_iterable(texts)).difference(cache))
        if new_words:
            cache.update(zip(new_words, self._split(new_words), strict=True))
            self._cached_characters += sum(map(len, new_words))
        return cache

    def _split(self, words: list[str]) -> list[bytes]:
        # "fine ." reads as "fine.", or the spacing would give away a pre-tokenised corpus.
        spaced = [f" {word}" if word.strip(_CLOSING_PUNCTUATION) else word for word in map(normalise_word, words)]
        # One sequence in one call, which releases the interpreter's lock and keeps to one core.
        (encoding,) = self.vocabulary.encode_batch([spaced], is_pretokenized=True, add_special_tokens=False)
        packed = array("i", encoding.ids).tobytes()
        counts = np.bincount(np.array(encoding.word_ids, np.int64), minlength=len(words))
        ends = (counts.cumsum() * _ID_BYTES).tolist()
        return [packed[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _framed(texts: list[bytes], frame: Frame) -> TokenRows:
    before, after = array("i", frame.before).tobytes(), array("i", frame.after).tobytes()
    return TokenRows.from_packed([before + frame.shortened(text, _ID_BYTES) + after for text in texts])
