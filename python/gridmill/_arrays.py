"""The solvers for one array."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from . import _native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack


class Options(TypedDict, total=False):
    """Which cells are set, as the flags of the same names say, and how many threads to use."""

    threshold: float | None
    value: float | Sequence[float] | None
    valid: bool
    invert: bool
    threads: int


@dataclass(frozen=True)
class Square:
    """The largest square. With no set cell, `side` is 0 and the position is None."""

    rows: int
    cols: int
    side: int
    area: int
    top: int | None
    left: int | None
    squares: int | None


@dataclass(frozen=True)
class Rectangle:
    """The largest rectangle. With none, `area` is 0 and the position is None."""

    rows: int
    cols: int
    height: int
    width: int
    area: int
    top: int | None
    left: int | None


@dataclass(frozen=True)
class Swaps:
    """The fewest swaps to a chessboard, or -1 with the `reason`."""

    rows: int
    cols: int
    swaps: int
    row_swaps: int | None
    col_swaps: int | None
    reason: str | None
    row: int | None
    col: int | None
    plan: str | None


class View:
    """An array as the extension takes it: the bytes that it spans, uncopied, and their layout."""

    def __init__(
        self,
        array: ArrayLike,
        *,
        threshold: float | None = None,
        value: float | Sequence[float] | None = None,
        valid: bool = False,
        invert: bool = False,
        threads: int = 0,
    ) -> None:
        # Imported here so that the command, which needs no arrays, starts quickly.
        import numpy as np

        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("a masked array would lose its mask: pass array.filled(0) or ~mask")
        cells = np.asarray(array)
        if cells.dtype.kind not in "biuf":
            raise TypeError(f"expected booleans, integers or floats, not {cells.dtype}")
        if cells.ndim != 2:
            raise ValueError(f"expected a 2-D array, not one of shape {cells.shape}")
        if (threshold is not None) + (value is not None) + bool(valid) > 1:
            raise ValueError("give only one of threshold, value and valid")
        if threads < 0:
            raise ValueError("threads cannot be negative")

        self.dtype, self.shape, self.strides = cells.dtype.str, cells.shape, cells.strides
        self.threshold = None if threshold is None else _number(threshold)
        values = np.ravel(np.array(value, dtype=object))
        self.values = None if value is None else [_number(each) for each in values]
        self.valid, self.invert, self.threads = bool(valid), bool(invert), threads
        self.memory: Any = np.empty(0, np.uint8)
        if cells.size:
            lowest = cells[
                tuple(slice(-1, None) if step < 0 else slice(1) for step in cells.strides)
            ]
            axes = zip(cells.shape, cells.strides, strict=True)
            span = sum((length - 1) * abs(step) for length, step in axes) + cells.itemsize
            self.memory = np.lib.stride_tricks.as_strided(
                lowest.view(np.uint8), (span,), (1,), writeable=False
            )


def _number(number: float) -> str:
    return str(int(number)) if hasattr(number, "__index__") else repr(float(number))


def largest_square(array: ArrayLike, *, count: bool = False, **options: Unpack[Options]) -> Square:
    """The largest square of set cells: the topmost, then the leftmost, of equally large ones.

    A cell is set when it is neither zero nor NaN. `count` also counts all such squares.
    """
    view = View(array, **options)
    found, squares = _native.largest_square(view, bool(count))
    side, top, left = found or (0, None, None)
    return Square(view.shape[0], view.shape[1], side, side * side, top, left, squares)


def largest_rectangle(
    array: ArrayLike,
    *,
    min_size: tuple[int, int] = (1, 1),
    aspect: tuple[int, int] | None = None,
    **options: Unpack[Options],
) -> Rectangle:
    """The largest rectangle of set cells. `min_size` and `aspect` are (height, width)."""
    if min(min_size) < 0 or (aspect is not None and min(aspect) < 1):
        raise ValueError("min_size cannot be negative, and aspect must be positive")
    view = View(array, **options)
    found = _native.largest_rectangle(view, min_size, aspect)
    height, width, top, left = found or (0, 0, None, None)
    return Rectangle(view.shape[0], view.shape[1], height, width, height * width, top, left)


def chessboard_swaps(array: ArrayLike, *, plan: bool = False, **options: Unpack[Options]) -> Swaps:
    """The fewest row and column swaps that make a chessboard. `plan` also lists them."""
    view = View(array, **options)
    rows, cols = view.shape
    swaps, witness, steps = _native.chessboard_swaps(view, bool(plan))
    if swaps:
        return Swaps(rows, cols, sum(swaps), *swaps, None, None, None, steps)
    row, col = witness or (None, None)
    return Swaps(rows, cols, -1, None, None, "pattern" if witness else "balance", row, col, None)
