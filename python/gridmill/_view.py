"""An array as the extension takes it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Each = Literal["label", "region", "label,region"]


class ArrayOptions(TypedDict, total=False):
    """Which cells are set, as the flags of the same names say, and how many threads to use."""

    threshold: float | None
    below: float | None
    value: float | Sequence[float] | None
    valid: bool
    invert: bool
    at: tuple[int, int] | None
    threads: int


class Memory:
    """The bytes that an array spans, uncopied, and their layout."""

    def __init__(self, cells: NDArray[Any]) -> None:
        import numpy as np

        self.dtype, self.shape, self.strides = cells.dtype.str, cells.shape, cells.strides
        self.bytes: Any = np.empty(0, np.uint8)
        if cells.size:
            lowest = cells[
                tuple(slice(-1, None) if step < 0 else slice(1) for step in cells.strides)
            ]
            axes = zip(cells.shape, cells.strides, strict=True)
            span = sum((length - 1) * abs(step) for length, step in axes) + cells.itemsize
            self.bytes = np.lib.stride_tricks.as_strided(
                lowest.view(np.uint8), (span,), (1,), writeable=False
            )


class View:
    """An array, and which of its cells are set."""

    def __init__(
        self,
        array: ArrayLike,
        *,
        threshold: float | None = None,
        below: float | None = None,
        value: float | Sequence[float] | None = None,
        valid: bool = False,
        invert: bool = False,
        at: tuple[int, int] | None = None,
        threads: int = 0,
    ) -> None:
        # Imported here so that the command, which needs no arrays, starts quickly.
        import numpy as np

        cells = np.asarray(array)
        if cells.dtype.kind not in "biuf":
            raise TypeError(f"expected booleans, integers or floats, not {cells.dtype}")
        if cells.ndim != 2:
            raise ValueError(f"expected a 2-D array, not one of shape {cells.shape}")
        if (threshold is not None or below is not None) + (value is not None) + bool(valid) > 1:
            raise ValueError("give only one of threshold (or below), value and valid")
        if threads < 0:
            raise ValueError("threads cannot be negative")

        self.cells = Memory(cells)
        self.rows, self.cols = cells.shape
        mask = np.ma.getmask(array)
        self.mask = None if mask is np.ma.nomask else Memory(np.asarray(mask))
        self.threshold = None if threshold is None else _number(threshold)
        self.below = None if below is None else _number(below)
        self.at = None if at is None else pair(0, "at", at)
        values = np.ravel(np.array(value, dtype=object))
        self.values = None if value is None else [_number(each) for each in values]
        self.valid, self.invert, self.threads = bool(valid), bool(invert), threads


def _number(number: float) -> str:
    return str(int(number)) if hasattr(number, "__index__") else repr(float(number))


class Split(NamedTuple):
    """What makes a part, and the fewest cells of one that is answered."""

    each: str
    min_cells: int


def split(each: Each | None, min_cells: int | None) -> Split | None:
    if each is not None:
        return Split(each, at_least(0, "min_cells", min_cells or 0))
    if min_cells is not None:
        raise ValueError("min_cells needs each")
    return None


def at_least(least: int, name: str, number: int) -> int:
    if not hasattr(number, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {number!r}")
    if number < least:
        raise ValueError(f"{name} must be {least} or more, not {number}")
    return number


def pair(least: int, name: str, numbers: int | Sequence[int]) -> tuple[int, int]:
    import numpy as np

    if np.shape(numbers) not in [(), (2,)]:
        raise ValueError(f"{name} must be one number or two, not {numbers!r}")
    first, second = np.broadcast_to(numbers, 2).tolist()
    return at_least(least, name, first), at_least(least, name, second)
