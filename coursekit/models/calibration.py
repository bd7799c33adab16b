"""From a classifier's scores to probabilities, and how to tell whether to believe them.

Labels are 1 for the positive class and 0 for the negative. Each method learns from `scores` and
`labels`, and returns P(+) for `new_scores`.
"""

from typing import NamedTuple

import numpy as np

from coursekit.arrays import Array
from coursekit.models import linear, logistic
from coursekit.models.activations import sigmoid


class Bells(NamedTuple):
    """Two normal densities of one width: their means μ⁺ and μ⁻, and the pooled variance s²."""

    mu_pos: float
    mu_neg: float
    s2: float

    def log_odds(self, d: Array) -> Array:
        """α = (μ⁺ − μ⁻)/s² · (d − (μ⁺ + μ⁻)/2), if the classes are equally common."""
        return (self.mu_pos - self.mu_neg) / self.s2 * (d - (self.mu_pos + self.mu_neg) / 2)


def bells(scores: Array, labels: Array) -> Bells:
    """s² is the summed squared distance of the scores from their own class's mean, over N."""
    scores, labels = np.asarray(scores, dtype=float), np.asarray(labels)
    if scores.ndim != 1 or scores.shape != labels.shape:
        raise ValueError(f"scores and labels must be (N,); got {scores.shape} and {labels.shape}.")
    if not np.isfinite(scores).all():
        raise ValueError("The scores hold NaN or infinity.")
    if set(labels.tolist()) != {0, 1}:
        raise ValueError(f"The labels must be 0 and 1, with both there; got {np.unique(labels)}.")
    positive, negative = scores[labels == 1], scores[labels == 0]
    if np.ptp(positive) == np.ptp(negative) == 0:
        raise ValueError("The scores do not vary within either class, so s² is 0.")
    s2 = (len(positive) * positive.var() + len(negative) * negative.var()) / len(scores)
    return Bells(positive.mean(), negative.mean(), s2)


def calibrate(scores: Array, labels: Array) -> Array:
    """P(+) = σ(α) for the scores themselves, with equal priors."""
    return equal_priors(scores, scores, labels)


def equal_priors(new_scores: Array, scores: Array, labels: Array) -> Array:
    """P(+) = σ(α)."""
    return sigmoid(bells(scores, labels).log_odds(np.asarray(new_scores)))


def with_prior(new_scores: Array, scores: Array, labels: Array) -> Array:
    """P(+) = σ(α + ln(N⁺/N⁻))."""
    alpha, share = bells(scores, labels).log_odds(np.asarray(new_scores)), np.mean(labels)
    return sigmoid(alpha + np.log(share / (1 - share)))


def platt(new_scores: Array, scores: Array, labels: Array) -> Array:
    """Logistic regression on the score, without Platt's softening of the targets."""
    return sigmoid(linear.with_bias(new_scores) @ logistic.fit(linear.with_bias(scores), labels))


def isotonic(new_scores: Array, scores: Array, labels: Array) -> Array:
    """The curve of least squared error among all that never fall."""
    from sklearn.isotonic import IsotonicRegression  # slow to load

    return IsotonicRegression(out_of_bounds="clip").fit(scores, labels).predict(new_scores)


def brier(p: Array, labels: Array) -> float:
    """B = (1/N) Σ (p − t)²."""
    return float(np.mean((np.asarray(p, dtype=float) - labels) ** 2))


def reliability(p: Array, labels: Array, bins: int = 10) -> tuple[Array, Array, Array]:
    """For each bin of forecasts that holds any: their mean, the share positive, and their count."""
    index = np.clip((p * bins).astype(int), 0, bins - 1)
    counts = np.bincount(index)
    held = counts > 0
    said, happened = (np.bincount(index, values)[held] / counts[held] for values in (p, labels))
    return said, happened, counts[held]
