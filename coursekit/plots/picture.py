"""A finished figure with its text description."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from html import escape
from io import BytesIO
from typing import Any, Concatenate, ParamSpec

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from coursekit.plots.style import new_figure, styled

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True, repr=False)
class Picture:
    png: bytes
    size: tuple[int, int]
    description: str

    @classmethod
    def of(cls, figure: Figure, description: str) -> "Picture":
        """Whatever is on the figure's canvas now."""
        canvas: Any = figure.canvas
        image, file = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"), BytesIO()
        image.save(file, "PNG", compress_level=1)
        return cls(file.getvalue(), image.size, description)

    def html(self, style: str = "") -> str:
        # With its size given, the page does not jump while a new frame decodes.
        return (
            f'<img alt="{escape(self.description)}" decoding="sync" '
            f'width="{self.size[0]}" height="{self.size[1]}" '
            f'style="max-width:100%;height:auto;display:block;{style}" '
            f'src="data:image/png;base64,{b64encode(self.png).decode()}">'
        )

    def __repr__(self) -> str:
        return f"[Figure: {self.description}]"

    def _repr_html_(self) -> str:
        return self.html()

    def _repr_png_(self) -> bytes:
        return self.png


def picture(draw: Callable[Concatenate[Figure, Arguments], str]) -> Callable[Arguments, Picture]:
    """Turn a function that draws on a given figure, and returns its description, into a plot."""

    @wraps(draw)
    def plot(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Picture:
        with styled():
            figure = new_figure()
            description = draw(figure, *arguments, **keywords)
            figure.canvas.draw()
            return Picture.of(figure, description)

    return plot
