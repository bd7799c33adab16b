"""Exercises of 07_calibration that judge forecasts and formulas."""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Fault, Mistake
from coursekit.models import calibration
from coursekit.models.activations import sigmoid


def _forecasts(rng: np.random.Generator) -> Iterator[Case]:
    for count in (3, 5, 8, 25):
        yield rng.uniform(0.03, 0.97, count).round(2), rng.permutation(np.arange(count) % 3) // 2
    yield np.array([0, 1, 1, 0.25]), np.array([0, 1, 0, 1])


BRIER = Exercise(
    id="calibration.brier",
    title="The Brier score",
    reference=calibration.brier,
    inputs=_forecasts,
    hints=(
        "A forecast of 0.8 misses by 0.2 if the example is positive, and by 0.8 if it is not.",
        r"$B = \frac1N \sum_n (p_n - t_n)^2$",
        "Subtract `labels` from `p`, square each difference, and take `np.mean`.",
    ),
    mistakes=(
        Mistake(
            "summed",
            lambda p, t: np.sum((p - t) ** 2),
            "You summed the squared misses. Unlike E, the Brier score is their mean.",
        ),
        Mistake(
            "squared-error",
            lambda p, t: np.sum((p - t) ** 2) / 2,
            "That is E, half the sum. The Brier score is the mean, with no ½.",
        ),
        Mistake(
            "halved",
            lambda p, t: np.mean((p - t) ** 2) / 2,
            "You kept the ½ from E. The Brier score has none.",
        ),
        Mistake(
            "absolute",
            lambda p, t: np.mean(np.abs(p - t)),
            "You averaged the sizes of the misses, which rewards bluffing. Square them.",
        ),
        Mistake(
            "not-squared",
            lambda p, t: np.mean(p - t),
            "The misses are not squared, so those too high cancel those too low. The square "
            "goes outside the brackets: `(p - labels) ** 2`.",
        ),
        Mistake(
            "squared-late",
            lambda p, t: np.mean(p - t) ** 2,
            "You squared the mean. Square each miss first, and take the mean afterwards.",
        ),
        Mistake(
            "squared-late",
            lambda p, t: np.sum(p - t) ** 2 / len(t),
            "You squared the sum. Square each miss first, and add them afterwards.",
        ),
        Mistake(
            "root",
            lambda p, t: np.sqrt(np.mean((p - t) ** 2)),
            "You took a square root at the end. The Brier score is the mean square itself.",
        ),
        Mistake(
            "thresholded",
            lambda p, t: np.mean((p > 0.5) != t),
            "That is the error rate. Use the probabilities as they are, without rounding them.",
        ),
        Mistake(
            "not-averaged",
            lambda p, t: (p - t) ** 2,
            "You have one squared miss for each example. Return their mean.",
        ),
        Mistake(
            "caret",
            lambda p, t: np.mean((p - t) ^ 2),
            "In Python a square is `** 2`. The sign `^` means something else.",
        ),
    ),
)


def _judge_faults(answer: Array) -> Fault | None:
    a, b, c = answer
    if not np.isin(answer, (1, 2, 3, 4)).all():
        return Fault("not-on-the-list")
    if (a, b, c) == (4, 2, 3):
        return None
    if a in (1, 2) or b in (3, 4) or c in (1, 2):
        return Fault("shift-or-slope")
    return Fault("steep-for-shallow" if (a, c) != (4, 3) else "rare-for-common")


FAULTS = Exercise(
    id="calibration.faults",
    title="Read the diagrams",
    reference=[4, 2, 3],
    judge=_judge_faults,
    hints=(
        'Read single points aloud: "when it said 0.8, the share that were positive was …".',
        "A missing prior moves every forecast the same way. A wrong slope moves high and low "
        "forecasts opposite ways, and leaves ½ where it is.",
        "Does the curve cross the diagonal in the middle? If not, ask whether there were more "
        "positives than forecast, or fewer. If so, ask whether a forecast of 0.8 was too bold or "
        "too timid.",
    ),
    mistakes=(
        Mistake("not-on-the-list", [0, 1, 2], "Each entry is a number on the list, from 1 to 4."),
        Mistake(
            "shift-or-slope",
            [1, 4, 3],
            "You have taken a prior for a slope, or the reverse. A missing prior keeps the curve "
            "on one side of the diagonal. A wrong slope makes it cross in the middle.",
        ),
        Mistake(
            "steep-for-shallow",
            [3, 2, 4],
            "Look again at the two that cross. The diagram does not show the sigmoid itself: where "
            "forecasts of 0.8 come true nearly always, they were too timid, so α was too small.",
        ),
        Mistake(
            "rare-for-common",
            [4, 1, 3],
            "B is a missing prior, but which? Above the diagonal, more examples turn out positive "
            "than were forecast.",
        ),
    ),
)


def _bells(rng: np.random.Generator) -> Iterator[Case]:
    for count, mu_pos, mu_neg in [(2, 2.1, 0.9), (4, 0.6, -1.7), (5, -0.8, 1.4), (9, -0.7, -2.2)]:
        d = rng.normal((mu_pos + mu_neg) / 2, 1, count).round(2)
        yield d, mu_pos, mu_neg, round(rng.uniform(1.3, 2.4), 2)


def _mended(d: Array, mu_pos: float, mu_neg: float, s2: float) -> Array:
    return sigmoid(calibration.Bells(mu_pos, mu_neg, s2).log_odds(d))


def _notes(numerator: Callable[[Array, float, float], Array]) -> Callable[..., Array]:
    """The formula from the notes, as α s² in terms of d, μ⁺ and μ⁻."""
    return lambda d, mu_pos, mu_neg, s2: sigmoid(numerator(d, mu_pos, mu_neg) / s2)


_WRONG_SIGN = "The slope was right: a wider gap between the means should make the curve steeper."
_OFFSET_SIGN = "The offset should begin with a minus: it subtracts the midpoint from the score."

MENDED = Exercise(
    id="calibration.mended",
    title="Find the slip",
    reference=_mended,
    inputs=_bells,
    kit=(calibration.Bells.log_odds,),
    hints=(
        "Test it where you know the answer. What should a score midway between the means get? "
        "Try means of 10 and 12.",
        r"Multiply out $\alpha$: it is $\text{slope}\cdot d + \text{offset}$, with "
        r"$\text{offset} = -\text{slope}\cdot\frac{\mu^+ + \mu^-}{2}$.",
        "The slope is right. The offset should hold the gap between the means once, and their sum "
        "once.",
    ),
    mistakes=(
        Mistake(
            "midpoint-sign",
            _notes(lambda d, p, n: (p - n) * d - (p - n) ** 2 / 2),
            "The slip is still there: your probability is ½ at (μ⁺ − μ⁻)/2. Where should it be ½?",
        ),
        Mistake("slope", _notes(lambda d, p, n: (p + n) * d - (p - n) ** 2 / 2), _WRONG_SIGN),
        Mistake("slope", _notes(lambda d, p, n: (n - p) * d - (p - n) ** 2 / 2), _WRONG_SIGN),
        Mistake("offset", _notes(lambda d, p, n: (p - n) * d + (p - n) ** 2 / 2), _OFFSET_SIGN),
        Mistake("offset", _notes(lambda d, p, n: (p - n) * d + (p**2 - n**2) / 2), _OFFSET_SIGN),
        Mistake(
            "both-brackets",
            _notes(lambda d, p, n: (p - n) * d - (p + n) ** 2 / 2),
            "You changed both brackets of the offset. One comes from the slope and stays a "
            "difference; only the other is the midpoint.",
        ),
        Mistake(
            "exponent",
            _notes(lambda d, p, n: (p - n) ** 2 / 2 - (p - n) * d),
            "The minus in the exponent was right: it is part of the sigmoid. Look at the offset.",
        ),
        Mistake(
            "no-slope-in-offset",
            lambda d, p, n, s2: sigmoid((p - n) / s2 * d - (p + n) / 2),
            "Your offset is minus the midpoint. The slope multiplies the midpoint as well as d.",
        ),
    ),
)
