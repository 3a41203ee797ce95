"""The detector as a scikit-learn classifier."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import column_or_1d

from biisca.analysis.adapting import adapt
from biisca.bundled import DEFAULT_MODEL
from biisca.detection.detector import Detector, load
from biisca.detection.folder import write_model
from biisca.detection.results import THRESHOLD
from biisca.errors import BiiscaError
from biisca.integrations.columns import pair_columns
from biisca.tables.cells import parse_label
from biisca.tables.limits import BadRow
from biisca.text.pairs import as_list


class SarcasmClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Tells whether replies are sarcastic. It predicts without `fit` too, as the model that it was given.

    `X` is a pandas or Polars DataFrame, a list or array of `(context, reply)` pairs, or a list or column of replies.
    A reply with no verdict, being empty or not in English, gets the base rate as its probability.

    Parameters
    ----------
    model : a bundled model's name, or a model folder.
    adapt : whether `fit` adapts the model to the labels. If not, it only notes how they are spelt.
    base_rate : the share of sarcasm to expect. By default the model's own, which after adapting is that of the labels.
    reply_column, context_column : a DataFrame's columns, by default found by their usual names. "" means no context.
    threads : by default, all the cores that the process may use.

    Attributes
    ----------
    classes_ : the two labels, in the order of `predict_proba`'s columns; `[False, True]` before `fit`.
    detector_ : after `fit`, the `Detector` that predicts.
    adaptation_ : after `fit`, the cross-validated figures of adapting, or None.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        *,
        adapt: bool = True,
        base_rate: float | None = None,
        reply_column: str | None = None,
        context_column: str | None = None,
        threads: int | None = None,
    ) -> None:
        self.model = model
        self.adapt = adapt
        self.base_rate = base_rate
        self.reply_column = reply_column
        self.context_column = context_column
        self.threads = threads

    @property
    def classes_(self) -> NDArray[Any]:
        """The two labels, sorted."""
        return getattr(self, "_classes", np.array([False, True]))

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Adapt the model as `biisca adapt` does. Every call starts again from `model`."""
        labels = column_or_1d(y, warn=True)
        classes = _two_classes(labels)
        replies, contexts = self._pairs(X)
        if len(labels) != len(replies):
            raise BiiscaError(f"Each row needs one label, and there are {len(replies)} rows and {len(labels)} labels.")
        detector, adaptation = self._load(), None
        if self.adapt:
            adaptation = adapt(detector, replies, contexts, labels == classes[_sarcastic_column(classes)])
            detector = Detector(adaptation.model, name="adapted", base_rate=self.base_rate, threads=self.threads)
        self._classes, self.detector_, self.adaptation_ = classes, detector, adaptation
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability of each label, in the order of `classes_`."""
        sarcasm = self._probabilities(X)
        return np.column_stack([1 - sarcasm, sarcasm] if _sarcastic_column(self.classes_) else [sarcasm, 1 - sarcasm])

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label, spelt as it was in `fit`."""
        sarcastic = _sarcastic_column(self.classes_)
        labels: NDArray[Any] = self.classes_[np.where(self._probabilities(X) >= THRESHOLD, sarcastic, 1 - sarcastic)]
        return labels

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model as a folder that `biisca.load` and `--model` take, with the base rate that is in use."""
        detector = self._detector()
        write_model(replace(detector.model, base_rate=detector.base_rate), Path(folder), overwrite=overwrite)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.classifier_tags.multi_class = False
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        return tags

    def _load(self) -> Detector:
        return load(self.model, base_rate=self.base_rate, threads=self.threads)

    def _detector(self) -> Detector:
        if hasattr(self, "detector_"):
            return self.detector_
        settings = (self.model, self.base_rate, self.threads)
        if getattr(self, "_unfitted_settings", None) != settings:  # `set_params` may have changed them
            self._unfitted, self._unfitted_settings = self._load(), settings
        return self._unfitted

    def _probabilities(self, X: Any) -> NDArray[np.float64]:
        detector = self._detector()
        return detector.score(*self._pairs(X)).filled(detector.base_rate)

    def _pairs(self, X: Any) -> tuple[list[Any], list[Any] | None]:
        if not hasattr(X, "columns"):
            return self._by_position(as_list(X, "X"))
        names = list(getattr(X, "column_names", X.columns))
        if not self.reply_column and not self.context_column and _is_unnamed(names):
            return self._by_position(list(zip(*(as_list(X[name], "X") for name in names), strict=True)))
        reply, context = pair_columns(list(map(str, names)), self.reply_column, self.context_column)
        return as_list(X[reply], "replies"), None if context is None else as_list(X[context], "contexts")

    def _by_position(self, rows: list[Any]) -> tuple[list[Any], list[Any] | None]:
        replies, contexts = _split_rows(rows)
        return replies, None if self.context_column == "" else contexts


def _is_unnamed(names: Sequence[Any]) -> bool:
    """Whether position must say which column is which: there is one only, or pandas has numbered them."""
    return len(names) == 1 or not any(isinstance(name, str) for name in names)


def _split_rows(rows: list[Any]) -> tuple[list[Any], list[Any]]:
    pairs = [row if isinstance(row, tuple | list | np.ndarray) else [row] for row in rows]
    if odd := {len(pair) for pair in pairs} - {1, 2}:
        raise BiiscaError(f"Each row of X is a reply or a (context, reply) pair, and one has {min(odd)} entries.")
    replies = [pair[-1] for pair in pairs]
    if replies and all(isinstance(reply, int | float | np.number) and reply == reply for reply in replies):
        raise BiiscaError("X holds numbers where the replies should be. Pass the text itself, with no vectoriser.")
    return replies, [pair[0] if len(pair) == 2 else None for pair in pairs]


def _meaning(label: Any) -> bool | None:
    try:
        return False if label == -1 else parse_label(label)
    except BadRow, TypeError:  # pandas' NA cannot be compared
        return None


def _two_classes(labels: NDArray[Any]) -> NDArray[Any]:
    """The labels, sorted. Which means sarcastic is read from its spelling, never guessed from its place."""
    meanings = [_meaning(label) for label in set(labels.tolist())]
    if len(meanings) != 2 or set(meanings) != {False, True}:
        raise BiiscaError(
            "y needs two labels and no blank: 0 and 1, False and True, no and yes, or not_sarcastic and sarcastic."
        )
    return np.unique(labels)


def _sarcastic_column(classes: NDArray[Any]) -> int:
    return [_meaning(label) for label in classes.tolist()].index(True)
