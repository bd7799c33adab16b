"""An exercise's cases for one seed, with what the right answer and each mistake give on them."""

from dataclasses import dataclass
from typing import Any

from coursekit.exercises.attempt import Call, attempt
from coursekit.exercises.exercise import Case, Exercise

_SECONDS = 120  # for the exercise's own code, which is known to end


@dataclass
class AnswerKey:
    """`wrong` has the calls of each of the exercise's mistakes, in order; see `wrong_calls`."""

    cases: list[Case] | None
    right: list[Any]
    wrong: list[list[Call]] | None = None

    @classmethod
    def of(cls, exercise: Exercise, seed: int = 0) -> "AnswerKey":
        cases = exercise.cases(seed)
        calls = _run(exercise.reference, cases)
        if not calls or any(call.failure for call in calls):
            cause = next((call.failure for call in calls if call.failure), "it is blank")
            raise RuntimeError(f"The reference answer of {exercise.id} fails: {cause}")
        return cls(cases, [call.value for call in calls])

    def wrong_calls(self, exercise: Exercise) -> list[list[Call]]:
        """Worked out on first use, since a right answer never needs them."""
        if self.wrong is None:
            self.wrong = [_run(mistake.wrong, self.cases) for mistake in exercise.mistakes]
        return self.wrong


def _run(answer: Any, cases: list[Case] | None) -> list[Call]:
    # A value that takes work to make, such as trained weights, is given as a function.
    if cases is None and callable(answer):
        answer = answer()
    return attempt(answer, cases, {}, _SECONDS).calls
