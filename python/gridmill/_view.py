"""An array as the extension takes it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from ._checks import at_least
from ._options import Each, Spelt, spelt

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack


class ArrayOptions(TypedDict, total=False):
    """Which cells are set, as the flags of the same names say, and how many threads to use."""

    threshold: float | None
    below: float | None
    value: float | Sequence[float] | None
    valid: bool
    bits_set: int | Sequence[int] | None
    bits_clear: int | Sequence[int] | None
    invert: bool
    fill_holes: int | None
    margin: float | None
    at: tuple[int, int] | tuple[int, int, int] | None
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


class Cells:
    """An array of two dimensions, with its mask if it is a masked one."""

    def __init__(self, values: NDArray[Any], mask: NDArray[Any] | None) -> None:
        self.values = Memory(values)
        self.mask = None if mask is None else Memory(mask)


class View:
    """An array, and which of its cells are set."""

    def __init__(self, array: ArrayLike, **options: Unpack[ArrayOptions]) -> None:
        values, mask = _values_and_mask(array, 2)
        self.cells = Cells(values, mask)
        self.rows, self.cols = values.shape
        self.keywords = _keywords(options)


class VolumeView:
    """The slices of an array, and which of their cells are set."""

    def __init__(self, array: ArrayLike, **options: Unpack[ArrayOptions]) -> None:
        values, mask = _values_and_mask(array, 3)
        masks = [None] * len(values) if mask is None else mask
        self.slices = [Cells(*pair) for pair in zip(values, masks, strict=True)]
        self.shape: tuple[int, int, int] = values.shape
        self.keywords = _keywords(options)


def _values_and_mask(array: ArrayLike, dimensions: int) -> tuple[NDArray[Any], NDArray[Any] | None]:
    # Imported here so that the command, which needs no arrays, starts quickly.
    import numpy as np

    values, mask = np.asarray(array), np.ma.getmask(array)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"expected booleans, integers or floats, not {values.dtype}")
    if values.ndim != dimensions:
        raise ValueError(f"expected a {dimensions}-D array, not one of shape {values.shape}")
    return values, None if mask is np.ma.nomask else np.asarray(mask)


def _keywords(options: ArrayOptions) -> Spelt:
    import numpy as np

    for name in options.keys() - ArrayOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    given: dict[str, Any] = dict(options)
    for name in ("threshold", "below", "value"):
        if given.get(name) is not None:
            given[name] = list(map(_number, np.ravel(np.array(given[name], dtype=object))))
    for name in ("valid", "invert"):
        given[name] = bool(given.get(name))
    return spelt("array", given)


def _number(number: float) -> str:
    """Text with every digit of a NumPy scalar, in which a boolean is 0 or 1."""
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
