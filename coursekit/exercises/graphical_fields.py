"""Exercises of 18_graphical_models: Markov random fields."""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Mistake
from coursekit.models import ising
from coursekit.models.activations import sigmoid


def _grids(rng: np.random.Generator) -> Iterator[Case]:
    for shape in [(2, 3), (4, 3), (1, 5), (5, 7)]:
        x, J = rng.choice([-1, 1], shape), round(rng.uniform(0.15, 0.45), 2)
        yield x, J, rng.normal(0, 0.6, shape).round(2)
    yield x, J, 0.0


def _from_sum(rule: Callable[..., Array]) -> Callable[..., Array]:
    """An answer written in terms of the neighbour sum m."""
    return lambda x, J, h: rule(ising.neighbour_sum(x), J, h)


def _wrapped(x: Array, J: float, h: Array) -> Array:
    around = sum(np.roll(x, shift, axis) for shift in (-1, 1) for axis in (0, 1))
    return sigmoid(2 * (J * around + h))


PROBABILITY_UP = Exercise(
    id="graphical.probability_up",
    title="One pixel, given the rest",
    reference=ising.probability_up,
    inputs=_grids,
    hints=(
        "Write the terms of $E$ that hold $x_i$, once with $x_i = +1$ and once with $x_i = -1$. "
        "How far apart are the two?",
        r"$E_- - E_+ = 2\,(J m_i + h_i)$, and the probability is the sigmoid of that.",
        "Compute `J * neighbour_sum(x) + h`, double it, and pass it through `sigmoid`.",
    ),
    mistakes=(
        Mistake(
            "no-two",
            _from_sum(lambda m, J, h: sigmoid(J * m + h)),
            "A factor of 2 is missing inside the sigmoid. From −1 to +1 is a change of 2.",
        ),
        Mistake(
            "field-not-doubled",
            _from_sum(lambda m, J, h: sigmoid(2 * J * m + h)),
            "The 2 multiplies the field too: its term also goes from +h to −h.",
        ),
        Mistake(
            "probability-down",
            _from_sum(lambda m, J, h: sigmoid(-2 * (J * m + h))),
            "That is the probability of −1. Lower energy is likelier, so the sigmoid takes "
            "E₋ − E₊.",
        ),
        Mistake(
            "own-value",
            lambda x, J, h: sigmoid(2 * x * (J * ising.neighbour_sum(x) + h)),
            "You multiplied by the pixel's present value, which gives the probability of staying "
            "as it is. The chance of +1 depends only on the neighbours and the field.",
        ),
        *(
            Mistake(
                "one-energy",
                lambda x, J, h, k=k: sigmoid(k * x * (J * ising.neighbour_sum(x) + h)),
                "You use the energy of the pixel as it stands. Put −1 in place of its value to get "
                "E₋, and +1 to get E₊, and subtract. Its present value then drops out.",
            )
            for k in (-1, 1)
        ),
        Mistake(
            "no-field",
            _from_sum(lambda m, J, h: sigmoid(2 * J * m)),
            "The field `h` is missing. Without it, the pixel ignores the evidence.",
        ),
        Mistake(
            "field-coupled",
            _from_sum(lambda m, J, h: sigmoid(2 * J * (m + h))),
            "`J` multiplies the neighbours only, not the field.",
        ),
        Mistake(
            "field-sign",
            _from_sum(lambda m, J, h: sigmoid(2 * (J * m - h))),
            "The field has the wrong sign. A positive `h` should make +1 likelier.",
        ),
        Mistake(
            "no-sigmoid",
            _from_sum(lambda m, J, h: 2 * (J * m + h)),
            "That is the gap in energy, which is the log-odds. Pass it through `sigmoid`.",
        ),
        Mistake(
            "odds",
            _from_sum(lambda m, J, h: np.exp(2 * (J * m + h))),
            "Those are the odds on +1. The probability is odds / (1 + odds).",
        ),
        Mistake(
            "no-neighbours",
            lambda x, J, h: sigmoid(2 * (J * x + h)),
            "You used the pixel itself in place of its neighbours. Call `neighbour_sum(x)`.",
        ),
        Mistake(
            "wrapped",
            _wrapped,
            "Your grid wraps round, as `np.roll` does. Here a pixel on the edge just has fewer "
            "neighbours; `neighbour_sum` sees to that.",
        ),
    ),
)

_FIELD = 0.5 * np.log(0.95 / 0.05)

SAFE_RANGE = Exercise(
    id="graphical.safe_range",
    title="Save the thin lines",
    reference=(_FIELD / 4, _FIELD / 2),
    tolerance=0.03,
    hints=(
        "Both pixels were seen as white, so the field pulls them up by $h$. How hard do the "
        "neighbours pull each one down?",
        "ICM turns a pixel black when $J m + h < 0$. Find $m$ for a pixel with four black "
        "neighbours, and for one with three black and one white.",
        "Compute `h = 0.5 * np.log(0.95 / 0.05)`. Solve $J m + h = 0$ for $J$, with $m = -4$ and "
        "with $m = -2$.",
    ),
    mistakes=(
        Mistake("reversed", (_FIELD / 2, _FIELD / 4), "Give the lower end first."),
        Mistake(
            "no-half",
            (_FIELD / 2, _FIELD),
            "Both ends are twice too large. Is the ½ missing from the field?",
        ),
        Mistake(
            "two-on-one-side",
            (_FIELD / 8, _FIELD / 4),
            "Both ends are half what they should be. The 2 in the sigmoid multiplies the field "
            "as well as the neighbours, so it cancels.",
        ),
        Mistake(
            "white-neighbour",
            (_FIELD / 4, _FIELD / 3),
            "The lower end is right. The tip has three black neighbours, but its white one pulls "
            "the other way.",
        ),
        Mistake(
            "upper-end-is-field",
            (_FIELD / 4, _FIELD),
            "The lower end is right. For the tip, add up all four neighbours: three are −1 and "
            "one is +1.",
        ),
        Mistake(
            "base-ten",
            (_FIELD / np.log(10) / 4, _FIELD / np.log(10) / 2),
            "You took the logarithm to base 10. The field has the natural one, `np.log`.",
        ),
        Mistake(
            "other-noise",
            (np.log(2) / 4, np.log(2) / 2),
            "That is the range for the lab's f = 0.2. This question has f = 0.05.",
        ),
    ),
)
