"""Fitting a model's calibration to labels."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from biisca.detection.calibration import Calibration, log_odds


def fit_calibration(logits: NDArray[np.float64], labels: NDArray[np.bool_]) -> Calibration:
    """Platt's scaling, with the labels' own base rate taken out. Both classes must be among the labels."""
    sarcastic, sincere = int(labels.sum()), int((~labels).sum())
    # Platt's softened targets keep the slope finite where a few labels happen to be separable.
    targets = np.where(labels, (sarcastic + 1) / (sarcastic + 2), 1 / (sincere + 2))

    def loss_and_gradient(line: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = line[0] * logits + line[1]
        errors = expit(odds) - targets
        return float(np.mean(np.logaddexp(0, odds) - targets * odds)), np.array(
            [np.mean(errors * logits), errors.mean()]
        )

    # A negative slope would turn the model's ranking, and its explanations, upside down.
    slope, intercept = minimize(loss_and_gradient, [1.0, 0.0], jac=True, bounds=[(1e-3, None), (None, None)]).x
    return Calibration(float(slope), float(intercept) - log_odds(float(labels.mean())))
