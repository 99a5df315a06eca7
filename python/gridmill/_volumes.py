"""The largest box in an array of three dimensions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

from . import _native
from ._checks import sides
from ._options import Each
from ._results import Part
from ._view import ArrayOptions, VolumeView, split

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Box:
    """The largest box in an array of `shape`. With none, `volume` is 0 and the position is None."""

    shape: tuple[int, int, int]
    depth: int
    height: int
    width: int
    volume: int
    front: int | None
    top: int | None
    left: int | None

    @property
    def slices(self) -> tuple[slice, ...]:
        """What crops an array to the box, or to nothing if there is none."""
        spans = (self.front, self.depth), (self.top, self.height), (self.left, self.width)
        return tuple(slice(start or 0, (start or 0) + length) for start, length in spans)


@dataclass(frozen=True)
class PartBox(Box, Part):
    """The largest box of one part."""


class BoxOptions(ArrayOptions, total=False):
    cube: bool
    min_size: int | tuple[int, int, int]


@overload
def largest_box(array: ArrayLike, *, each: None = None, **options: Unpack[BoxOptions]) -> Box: ...
@overload
def largest_box(
    array: ArrayLike, *, each: Each, min_cells: int | None = None, **options: Unpack[BoxOptions]
) -> list[PartBox]: ...
def largest_box(
    array: ArrayLike,
    *,
    cube: bool = False,
    min_size: int | tuple[int, int, int] = 1,
    each: Each | None = None,
    min_cells: int | None = None,
    **options: Unpack[ArrayOptions],
) -> Box | Sequence[Box]:
    """The largest box, or `cube`, of set cells. `min_size` is (depth, height, width).

    Of equally large ones it is the first by front, top, left, depth and height. `each` gives a list
    with one for every part, whose cells are joined through their faces.
    """
    view, least = VolumeView(array, **options), sides(3, 0, "min_size", min_size)
    boxes = []
    for part, found in _native.boxes(view, split(each, min_cells), bool(cube), least):
        size, corner = found or ((0, 0, 0), (None, None, None))
        if each is None:
            return Box(view.shape, *size, math.prod(size), *corner)
        boxes.append(PartBox(*part, view.shape, *size, math.prod(size), *corner))
    return boxes
