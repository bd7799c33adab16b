"""The student's function inside a lab, with the kit's standing in until it is written."""

from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from typing import Any

import numpy as np

from coursekit.student_code import Printout, is_blank, time_limit

_DISCARD = Printout()


def _copy(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    return value if isinstance(value, int | float | str) else deepcopy(value)


class Unusable(Exception):
    """The student's function returned something that the lab cannot go on with."""


class Rule:
    """Call it as you would the function. It returns arrays shaped as the kit's version does.

    A first call that takes more than `seconds` counts as hung.
    """

    def __init__(
        self, name: str, own: Callable[..., Any] | None, kit: Callable[..., Any], seconds: float = 2
    ) -> None:
        self.name, self._kit, self._seconds = name, kit, seconds
        self.offered = own is not None
        self._own = None if is_blank(own) else own
        self._example: Any = None

    @property
    def is_own(self) -> bool:
        return self._own is not None

    def start_frame(self) -> None:
        """The next call is checked against the kit's for its form, and timed by itself."""
        self._example = None

    def __call__(self, *arguments: Any) -> Any:
        if self._own is None:
            return self._kit(*arguments)
        try:
            if self._example is not None:
                return self._call_own(self._own, arguments, strict=False)
            self._example = self._kit(*arguments)
            with time_limit(self._seconds):
                return self._call_own(self._own, arguments, strict=True)
        except NotImplementedError:
            self._own = None
            return self._kit(*arguments)

    def _call_own(self, own: Callable[..., Any], arguments: tuple[Any, ...], strict: bool) -> Any:
        # Copies, so that a function which changes its arguments cannot spoil the lab's data.
        copies = map(_copy, arguments)
        with redirect_stdout(_DISCARD):
            return self._shaped(own(*copies), self._example, strict)

    def _shaped(self, value: Any, like: Any, strict: bool) -> Any:
        if value is None:
            raise Unusable(f"Your `{self.name}` returned nothing. Is a `return` missing?")
        if isinstance(like, tuple | list):
            if not hasattr(value, "__len__") or len(value) != len(like):
                raise Unusable(f"Your `{self.name}` should return {len(like)} values.")
            return type(like)(self._shaped(v, o, strict) for v, o in zip(value, like, strict=True))
        array = np.asarray(value, dtype=float)
        if np.ndim(like) == 0 and array.size == 1:
            return array.item()
        if array.shape != np.shape(like) and strict:
            raise Unusable(
                f"Your `{self.name}` returned shape {array.shape}, "
                f"and the lab needs shape {np.shape(like)}."
            )
        return array


def credit(rules: Sequence[Rule]) -> str:
    """Whose code is running."""
    sentences = []
    for whose, own in (("your", True), ("the kit's", False)):
        if names := [f"`{rule.name}`" for rule in rules if rule.is_own == own]:
            listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
            sentences.append(f"Running {whose} {listed}.")
    if any(rule.offered and not rule.is_own for rule in rules):
        sentences.append("Once yours is written, run its cell and then this one again.")
    return " ".join(sentences)
