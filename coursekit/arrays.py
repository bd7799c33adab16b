"""The array type that every signature in the kit uses."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
