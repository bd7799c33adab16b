"""A progress bar for anything that takes longer than a moment."""

import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

# A lab's Train button has no cell to print under, so it points this at its own readout.
destination: ContextVar[Any] = ContextVar("destination", default=None)


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Pass `items` through, with a bar once half a second has gone by.

    The bar is plain text, because a widget turns into an error in a reopened notebook.
    """
    with tqdm(
        items,
        desc=label,
        total=total,
        file=destination.get() or sys.stdout,
        delay=0.5,
        mininterval=0.25,
        ncols=80,
        bar_format="{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}]",
    ) as bar:
        for item in items:
            yield item
            bar.update()
        bar.total = bar.n  # work that ends early is finished, and should not look stuck
