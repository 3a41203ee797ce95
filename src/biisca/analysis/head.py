"""Fitting a user's own head: a logistic regression that starts from what the model already says.

    log odds = slope * logit + intercept + weights . features

The slope is drawn towards the model's own and the weights towards zero, so that few labels change little.
How hard they are drawn is settled by the labels' marginal likelihood, which needs no rows held back.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.utils.extmath import randomized_svd

Floats = NDArray[np.float64]
Labels = NDArray[np.bool_]

# Standard deviations of the priors, in log odds. The head's are of its whole correction to a typical row.
_HEAD_SPREADS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0)
_SLOPE_SPREAD = 0.3  # as a share of the model's own slope
_INTERCEPT_SPREAD = 10.0
_LEAST_SLOPE = 0.02  # a negative one would turn the model's explanations upside down
_MOST_DIRECTIONS = 256
_NEWTON_STEPS = 50


@dataclass(frozen=True)
class Head:
    """A fit, in terms of the log odds that it was given."""

    slope: float
    intercept: float
    weights: Floats

    def log_odds(self, old_odds: Floats, features: Floats) -> Floats:
        """The log odds of sarcasm, at the base rate of the labels that it was fitted to."""
        odds: Floats = self.slope * old_odds + self.intercept + features @ self.weights
        return odds


def fit_head(old_odds: Floats, features: Floats, labels: Labels) -> Head:
    """Fit to the labels. With features of no columns, this only calibrates."""
    centre = features.mean(0)
    projection = _projection(features - centre)
    design = np.column_stack([old_odds, np.ones(len(labels)), (features - centre) @ projection])
    prior_mean = np.zeros(design.shape[1])
    prior_mean[0] = 1.0

    fits, evidence, fit = [], [], prior_mean
    for spread in _HEAD_SPREADS if projection.size else _HEAD_SPREADS[:1]:
        precision = np.array([_SLOPE_SPREAD, _INTERCEPT_SPREAD, *[spread] * projection.shape[1]]) ** -2.0
        fit, log_evidence = _most_probable(design, labels, prior_mean, precision, start=fit)
        fits.append(fit)
        evidence.append(log_evidence - spread)  # a large correction needs more evidence
    # An average by likelihood is steadier than the single best.
    slope, intercept, *along_directions = softmax(evidence) @ np.array(fits)
    weights = projection @ np.array(along_directions)
    return Head(max(float(slope), _LEAST_SLOPE), float(intercept - centre @ weights), weights)


def _projection(centred: Floats) -> Floats:
    """From features to their principal directions, scaled so that a typical row has length 1."""
    spreads = centred.std(0)
    varying = spreads > 1e-6
    if not varying.any():
        return np.zeros((centred.shape[1], 0))
    # The floor keeps a feature that barely moves among these rows from getting a huge weight.
    scales = varying / np.maximum(spreads, 0.1 * np.median(spreads[varying]))
    _, sizes, directions = randomized_svd(centred * scales, min(_MOST_DIRECTIONS, *centred.shape), random_state=0)
    # The features mostly repeat the old verdict. Evening out their directions lets the others be heard.
    gains = 1 / np.sqrt(sizes + 0.05 * sizes[0])
    gains /= np.linalg.norm(sizes * gains) / np.sqrt(len(centred))
    return np.asarray(scales[:, None] * directions.T * gains)


def _most_probable(
    design: Floats, labels: Labels, prior_mean: Floats, precision: Floats, *, start: Floats
) -> tuple[Floats, float]:
    """Newton's method under a Gaussian prior, and Laplace's estimate of the log marginal likelihood."""

    def loss(fit: Floats) -> float:
        odds = design @ fit
        return float(np.logaddexp(0, odds).sum() - odds[labels].sum() + precision @ (fit - prior_mean) ** 2 / 2)

    fit = start
    for _ in range(_NEWTON_STEPS):
        probabilities = expit(design @ fit)
        gradient = design.T @ (probabilities - labels) + precision * (fit - prior_mean)
        curvature = (design.T * probabilities * (1 - probabilities)) @ design + np.diag(precision)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-6:
            break
        while loss(fit - step) > loss(fit):
            step /= 2
        fit = fit - step
    return fit, -loss(fit) + float(np.log(precision).sum() - np.linalg.slogdet(curvature).logabsdet) / 2
