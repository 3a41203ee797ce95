"""TF-IDF with logistic regression: a rival in the benchmarks, and a teacher that needs no GPU."""

from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from recipes.corpora import Row
from recipes.workshop import labels_of


def fit_tfidf(rows: list[Row]) -> Any:
    """Word 1-2-grams and character 2-5-grams of the reply, with logistic regression."""
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
    )
    return make_pipeline(features, LogisticRegression(solver="liblinear")).fit(
        [row.reply for row in rows], labels_of(rows)
    )
