"""Token ids of many pairs, how they are batched, and what every tokeniser offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Side = Literal["context", "reply"]
PADDING = -1


@dataclass(frozen=True)
class TokenRows:
    """Texts of different lengths, stored end to end."""

    ids: NDArray[np.int32]
    starts: Indices
    lengths: Indices

    @classmethod
    def from_packed(cls, rows: Sequence[bytes]) -> TokenRows:
        """From each text's ids, packed as 32-bit integers."""
        lengths = np.fromiter(map(len, rows), np.int64, len(rows)) // 4
        return cls(np.frombuffer(b"".join(rows), np.int32), lengths.cumsum() - lengths, lengths)

    def padded(self, rows: Indices) -> Indices:
        """The chosen rows as one matrix, filled up on the right."""
        lengths = self.lengths[rows, None]
        columns = np.arange(lengths.max())
        ids = self.ids.take(self.starts[rows, None] + columns, mode="clip")
        return np.where(columns < lengths, ids, PADDING).astype(np.int64)


@dataclass(frozen=True)
class EncodedPairs:
    """What a network reads of some pairs."""

    contexts: TokenRows
    replies: TokenRows
    truncated: NDArray[np.bool_]  # whether part of each reply was left out

    def __len__(self) -> int:
        return len(self.truncated)

    def batch(self, rows: Indices) -> tuple[Indices, Indices]:
        """The network's two inputs, context and reply, for the chosen pairs."""
        return self.contexts.padded(rows), self.replies.padded(rows)

    def batches_by_length(self, rows: Indices, size: int) -> list[Indices]:
        """Split rows into batches in which both texts have like lengths, so that little is padding."""
        if len(rows) <= size:
            return [rows] if len(rows) else []
        rows = rows[np.lexsort((self.contexts.lengths[rows], self.replies.lengths[rows]))]  # replies vary most
        return np.split(rows, range(size, len(rows), size))

    def batches_by_total_length(self, rows: Indices, size: int) -> list[Indices]:
        """The same for a network that reads the two texts as one."""
        rows = rows[np.argsort(self.contexts.lengths[rows] + self.replies.lengths[rows], kind="stable")]
        return np.split(rows, range(size, len(rows), size))


class Tokeniser(Protocol):
    """Turns words into a network's inputs. Safe to share between threads."""

    def encode(self, contexts: Sequence[list[str]], replies: Sequence[list[str]]) -> EncodedPairs:
        """Encode pairs of word lists."""

    def word_positions(self, words: list[str], side: Side) -> list[int | None]:
        """For each token that the network reads of a text, the index of its word; None for added tokens."""

    def to_json(self) -> str:
        """All that is needed to make this tokeniser again, with its kind under the key `kind`."""
