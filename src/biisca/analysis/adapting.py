"""A model of the user's own from a few hundred labels, with honest figures for what it gained."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.model_selection import StratifiedGroupKFold
from threadpoolctl import threadpool_limits

from biisca.analysis.audit import text_key
from biisca.analysis.batches import reported_batches
from biisca.analysis.head import Floats, Head, Labels, fit_head
from biisca.analysis.metrics import checked_labels, measure
from biisca.detection.calibration import Calibration, log_odds
from biisca.detection.detector import Detector
from biisca.detection.folder import Model
from biisca.detection.results import THRESHOLD, Readings
from biisca.errors import BiiscaError
from biisca.tables.reading import Progress, silent
from biisca.text.cleaning import normalise_word
from biisca.text.pairs import aligned

FOLDS = 5
FEWEST_OF_A_CLASS = 5
# With fewer labels of a class than this, a lucky head is likely, and must win by two standard errors.
ENOUGH_OF_A_CLASS = 50
_ROWS_TO_REPEAT_OVER = 1500  # few labels are split several ways, since one split's figures are noisy
_MOST_REPEATS = 5
_SHIFTS = (-1.0, 0.0, 1.0, 2.0, 3.0)  # of the base rate's log odds


@dataclass(frozen=True)
class Setting:
    """What to expect of the adapted model at one base rate, in text like the labelled rows."""

    base_rate: float
    flagged: float
    precision: float | None  # None where nothing was flagged
    recall: float


@dataclass(frozen=True)
class Adaptation:
    """The new model, and its cross-validated figures."""

    model: Model
    rows: int  # that were learnt from
    sarcastic: int
    no_verdict: int  # labelled rows that the model cannot read
    was_adapted: bool  # whether the starting model had learnt from labels too, perhaps these
    has_new_head: bool  # if not, only the calibration and the base rate are new
    before: dict[str, float]  # at the detector's base rate
    after: dict[str, float]
    settings: list[Setting]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON."""
        figures = {name: value for name, value in vars(self).items() if name != "model"}
        settings = [asdict(setting) for setting in self.settings]
        return {**figures, "base_rate": self.model.base_rate, "settings": settings}


def adapt(
    detector: Detector, replies: Any, contexts: Any, labels: ArrayLike, *, progress: Progress = silent
) -> Adaptation:
    """Fit a detector's model to labelled pairs, which should be a random sample: their share is the new base rate."""
    replies, contexts = aligned(replies, contexts)
    truth = checked_labels(labels, len(replies))
    _check_classes(truth, np.arange(len(truth)))
    # Copies of a reply, as the model reads it, stay in one fold, or the figures would reward remembering it.
    first_rows: dict[str, int] = {}
    words = detector.prepare(replies, [None] * len(replies), trust_marks=False).replies
    keys = (text_key(" ".join(map(normalise_word, reply))) for reply in words)
    groups = [first_rows.setdefault(key, row) for row, key in enumerate(keys)]
    parts = [detector.read(replies[rows], contexts[rows]) for rows in reported_batches(len(truth), detector, progress)]
    progress("Fitting", len(truth), None)
    return adapt_readings(detector, Readings.joined(parts), truth, np.array(groups))


def adapt_readings(detector: Detector, readings: Readings, labels: Labels, groups: NDArray[np.int64]) -> Adaptation:
    """`adapt`, for pairs that the detector has read already. Rows of one group are never split over folds."""
    read = ~np.isnan(readings.logits)
    logits, features, labels, groups = readings.logits[read], readings.features[read], labels[read], groups[read]
    _check_classes(labels, groups)
    old = detector.model.calibration
    old_odds, wide_features = old.slope * logits + old.intercept, features.astype(float)
    with threadpool_limits(1):  # on matrices this small, BLAS threads only get in one another's way
        recalibrated = _held_out_odds(old_odds, wide_features[:, :0], labels, groups)
        with_head = _held_out_odds(old_odds, wide_features, labels, groups)
        has_new_head = _is_better(with_head, recalibrated, labels, groups)
        head = fit_head(old_odds, wide_features if has_new_head else wide_features[:, :0], labels)
    model = _model_with(head, detector, labels)
    held_out = with_head if has_new_head else recalibrated
    before, after = measure(labels, old.probabilities(logits, detector.base_rate)), _mean_figures(held_out, labels)
    if not has_new_head:  # calibrating keeps the order of rows, which pooling five calibrations would blur
        after |= {name: before[name] for name in ("roc_auc", "average_precision")}
    return Adaptation(
        model,
        rows=len(labels),
        sarcastic=int(labels.sum()),
        no_verdict=int((~read).sum()),
        was_adapted="adapted" in detector.model.provenance,
        has_new_head=has_new_head,
        before=before,
        after=after,
        settings=_settings(held_out, labels, model.base_rate),
    )


def _distinct_counts(labels: Labels, groups: NDArray[np.int64]) -> tuple[int, int]:
    return len(set(groups[labels])), len(set(groups[~labels]))


def _check_classes(labels: Labels, groups: NDArray[np.int64]) -> None:
    sarcastic, sincere = _distinct_counts(labels, groups)
    if min(sarcastic, sincere) < FEWEST_OF_A_CLASS:
        advice = "Label more rows." if sincere else "Label the sincere rows too: a blank is skipped, not read as no."
        raise BiiscaError(
            f"Adapting needs at least {FEWEST_OF_A_CLASS} different replies of each kind that the model can read, "
            f"and there are {sarcastic} sarcastic and {sincere} sincere. {advice}"
        )


def _held_out_odds(old_odds: Floats, features: Floats, labels: Labels, groups: NDArray[np.int64]) -> Floats:
    """For each repeat, every row's log odds from a fit that did not see it."""
    odds = np.empty((int(np.clip(_ROWS_TO_REPEAT_OVER // len(labels), 1, _MOST_REPEATS)), len(labels)))
    for repeat in range(len(odds)):
        for seen, held in StratifiedGroupKFold(FOLDS, shuffle=True, random_state=repeat).split(labels, labels, groups):
            head = fit_head(old_odds[seen], features[seen], labels[seen])
            odds[repeat, held] = head.log_odds(old_odds[held], features[held])
    return odds


def _is_better(odds: Floats, rival_odds: Floats, labels: Labels, groups: NDArray[np.int64]) -> bool:
    """Whether held-out log odds beat their rival's in log loss or ROC AUC; with few labels, clearly and in both."""
    signs = np.where(labels, -1, 1)
    gains = (np.logaddexp(0, signs * rival_odds) - np.logaddexp(0, signs * odds)).mean(0)
    ranks_better = _mean_figures(odds, labels)["roc_auc"] > _mean_figures(rival_odds, labels)["roc_auc"]
    # Copies of a reply are one piece of evidence, however many there are.
    if min(_distinct_counts(labels, groups)) < ENOUGH_OF_A_CLASS:
        standard_error = np.linalg.norm(np.bincount(groups, gains - gains.mean())) / len(gains)
        return bool(ranks_better and gains.mean() > 2 * standard_error)
    return bool(ranks_better or gains.mean() > 0)


def _mean_figures(odds: Floats, labels: Labels) -> dict[str, float]:
    repeats = [measure(labels, expit(row)) for row in odds]
    return {name: float(np.mean([figures[name] for figures in repeats])) for name in repeats[0]}


def _settings(odds: Floats, labels: Labels, own_rate: float) -> list[Setting]:
    others = {round(float(expit(log_odds(own_rate) + shift)), 2) for shift in _SHIFTS if shift} - {0.0, 1.0}
    settings = []
    for rate in sorted({own_rate, *others}):
        flagged = expit(odds + log_odds(rate) - log_odds(own_rate)) >= THRESHOLD
        precision = float(flagged[:, labels].sum() / flagged.sum()) if flagged.any() else None
        settings.append(Setting(rate, float(flagged.mean()), precision, float(flagged[:, labels].mean())))
    return settings


def _model_with(head: Head, detector: Detector, labels: Labels) -> Model:
    """Store a fit as a model stores it: a correction to the logit, then a calibration, then a base rate."""
    old, base_rate = detector.model, float(labels.mean())
    slope = head.slope * old.calibration.slope
    intercept = head.slope * old.calibration.intercept + head.intercept - log_odds(base_rate)
    weights = old.head
    if head.weights.size:
        weights = tuple((head.weights / slope + np.array(old.head or 0.0)).tolist())
    adapted = {"from": detector.label, "rows": len(labels), "sarcastic": int(labels.sum())}
    return replace(
        old,
        calibration=Calibration(slope, intercept),
        base_rate=base_rate,
        head=weights,
        provenance={**old.provenance, "adapted": adapted},
    )
