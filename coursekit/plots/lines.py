"""Curves over a shared horizontal axis."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from coursekit.plots.picture import picture
from coursekit.plots.style import line_style


@picture
def curves(
    figure: Figure,
    series: Mapping[str, ArrayLike],
    x: ArrayLike | None = None,
    *,
    xlabel: str,
    ylabel: str,
    description: str,
    **axes_settings: Any,
) -> str:
    """One named curve for each entry. Further settings, such as `yscale="log"`, go to the axes."""
    figure.set_size_inches(7.6, 3.2)
    axes = figure.subplots()
    for index, (name, values) in enumerate(series.items()):
        y = np.asarray(values)
        axes.plot(np.arange(len(y)) if x is None else x, y, label=name, **line_style(index))
    axes.set(xlabel=xlabel, ylabel=ylabel, **axes_settings)
    if len(series) > 1:
        figure.legend(loc="outside right upper")
    return description
