"""An array that knows where it lies on a map. Importing this module imports NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._results import Georef


class Grid(np.ndarray[Any, np.dtype[np.bool_]]):
    """A boolean array with the `georef` of its file, or None if that lies on no map.

    A slice, a copy or the result of an operation has None, since it may lie elsewhere.
    """

    georef: Georef | None = None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Makes operations give plain arrays and scalars."""
        plain = np.asarray(array)
        return plain[()] if plain.ndim == 0 else plain

    def __reduce__(self) -> tuple[Any, ...]:
        return placed, (np.asarray(self), self.georef)


def placed(cells: np.ndarray[Any, Any], georef: Georef | None) -> Grid:
    grid = cells.view(Grid)
    grid.georef = georef
    return grid
