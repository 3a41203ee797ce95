"""FastText vectors of a corpus, by gensim (sections 4.2 and 4.3 of the paper)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biisca.errors import BiiscaError, require_gensim
from biisca.outputs import replacing
from biisca.text.pairs import PreparedPairs
from biisca.text.paper import NGRAM_SIZES, split_tokens
from biisca.text.slang import SLANG


@dataclass(frozen=True)
class VectorSettings:
    """All that the vectors depend on, beside the texts and the seed. The defaults are the paper's for Reddit."""

    size: int = 30
    window: int = 3
    epochs: int = 30
    expand_slang: bool = True
    skip_gram: bool = False  # the paper does not say; gensim's default is CBOW
    buckets: int = 100_000  # FastText's two million would make a model of 240 MB

    @property
    def slang(self) -> dict[str, str]:
        """The expansions that apply."""
        return SLANG if self.expand_slang else {}


@dataclass(frozen=True)
class WordVectors:
    """Every word of the training texts, the commonest first."""

    words: list[str]
    counts: NDArray[np.int64]
    table: NDArray[np.float32]  # a row for each word, then one for each bucket of n-grams

    def save(self, path: Path) -> None:
        """Write a NumPy archive, whole or not at all."""
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, words=self.words, counts=self.counts, table=self.table)

    @classmethod
    def load(cls, path: Path) -> WordVectors:
        """The inverse of `save`."""
        with np.load(path) as stored:
            return cls(stored["words"].tolist(), stored["counts"], stored["table"])

    @classmethod
    def of(cls, model: Any) -> WordVectors:
        """From gensim's trained model."""
        vectors = model.wv
        counts = np.array([vectors.get_vecattr(word, "count") for word in vectors.index_to_key], np.int64)
        return cls(list(vectors.index_to_key), counts, np.vstack([vectors.vectors, vectors.vectors_ngrams]))


def train_fasttext(train: PreparedPairs, settings: VectorSettings, seed: int) -> Any:
    """Gensim's model of the contexts and replies."""
    require_gensim()
    from gensim.models import FastText  # takes a second, which those who load stored vectors are spared

    texts = split_tokens(
        [text for pair in zip(train.contexts, train.replies, strict=True) for text in pair], settings.slang
    )
    if not any(texts):
        raise BiiscaError("The training texts hold no words. Check which column is read as the reply.")
    return FastText(
        texts,
        vector_size=settings.size,
        window=settings.window,
        epochs=settings.epochs,
        sg=settings.skip_gram,
        min_count=1,
        min_n=NGRAM_SIZES[0],
        max_n=NGRAM_SIZES[-1],
        bucket=settings.buckets,
        seed=seed,
        workers=1,  # more would race, and the seed would not repeat the run
    )
