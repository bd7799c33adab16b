"""Plots for the notebooks. Each takes a `description`, for those who cannot see it."""

from coursekit.plots.boundaries import classes
from coursekit.plots.lines import curves
from coursekit.plots.picture import Picture
from coursekit.plots.tiles import images

__all__ = ["Picture", "classes", "curves", "images"]
