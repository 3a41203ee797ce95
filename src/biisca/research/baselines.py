"""The baselines that need no network."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from biisca.research.splits import Pair, labels_of

Predictor = Callable[[list[Pair]], NDArray[np.float64]]


def fit_majority(train: list[Pair]) -> Predictor:
    """Always the commoner class; sincere on a tie."""
    answer = float(labels_of(train).mean() > 0.5)
    return lambda pairs: np.full(len(pairs), answer)


def tfidf_classifier() -> Any:
    """Logistic regression on a text's word 1-2-grams and character 2-5-grams."""
    return make_pipeline(
        make_union(
            TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
        ),
        LogisticRegression(solver="newton-cg", tol=1e-6),
    )


def fit_tfidf(train: list[Pair]) -> Predictor:
    """TF-IDF of the reply. It never sees the context."""
    model = tfidf_classifier().fit(_replies(train), labels_of(train))
    return lambda pairs: model.predict_proba(_replies(pairs))[:, 1]


def _replies(pairs: list[Pair]) -> list[str]:
    return [" ".join(pair.reply) for pair in pairs]
