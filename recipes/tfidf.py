"""TF-IDF with logistic regression: the rival that counts words, and a teacher that needs no GPU."""

from typing import Any

from joblib import Memory
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from recipes.corpora import by_source
from recipes.workshop import Workshop, labels_of


def fit_tfidf(workshop: Workshop) -> Any:
    """The rival trained on SARC. It is kept in the work folder, since it takes minutes."""
    return Memory(workshop.folder, verbose=0).cache(_fit)(workshop)


def _fit(workshop: Workshop) -> Any:
    """Word 1-2-grams and character 2-5-grams of the reply, with logistic regression."""
    rows = by_source(workshop.rows("train"))["sarc"]
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
    )
    return make_pipeline(features, LogisticRegression(solver="liblinear")).fit(
        [row.reply for row in rows], labels_of(rows)
    )
