"""The lessons' labs and figures: every function here that is marked `@lab` or `@picture`.

A lab takes its controls' names as keywords, as in `labs.step_size(eta=0.001)`.
"""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


@cache
def _homes() -> dict[str, str]:
    # Read rather than imported, so that opening one lesson does not load the other nineteen.
    return {
        name: path.stem
        for path in sorted(Path(__file__).parent.glob("*.py"))
        for name in re.findall(
            r"^@(?:lab|picture)\ndef ([a-z]\w*)", path.read_text(encoding="utf-8"), re.MULTILINE
        )
    }


def __getattr__(name: str) -> Any:
    if name not in _homes():
        raise AttributeError(f"There is no lab called {name!r}; dir(labs) lists them.")
    return getattr(import_module(f"{__name__}.{_homes()[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_homes())
