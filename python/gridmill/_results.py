"""What the solvers for one array return."""

import math
from dataclasses import dataclass


def _slices(top: int | None, left: int | None, height: int, width: int) -> tuple[slice, slice]:
    top, left = top or 0, left or 0
    return slice(top, top + height), slice(left, left + width)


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

    @property
    def slices(self) -> tuple[slice, slice]:
        """What crops an array to the square, or to nothing if there is none."""
        return _slices(self.top, self.left, self.side, self.side)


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

    @property
    def slices(self) -> tuple[slice, slice]:
        """What crops an array to the rectangle, or to nothing if there is none."""
        return _slices(self.top, self.left, self.height, self.width)


@dataclass(frozen=True)
class Circle:
    """The set cell farthest from any clear one. With none, `radius` is 0 and the centre None."""

    rows: int
    cols: int
    radius: float
    squared: int
    row: int | None
    col: int | None

    @property
    def slices(self) -> tuple[slice, slice]:
        """What crops an array to the box of the cells nearer to the centre than `radius`."""
        if self.row is None or self.col is None:
            return _slices(None, None, 0, 0)
        reach = math.isqrt(self.squared - 1)
        return _slices(self.row - reach, self.col - reach, 2 * reach + 1, 2 * reach + 1)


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


@dataclass(frozen=True)
class Part:
    """The part that an answer is about. `label` and `region` are None unless `each` names them."""

    label: int | None
    region: int | None
    cells: int


@dataclass(frozen=True)
class PartSquare(Square, Part):
    """A square of one part. `rank` counts from 1 within the part."""

    rank: int


@dataclass(frozen=True)
class PartRectangle(Rectangle, Part):
    """A rectangle of one part. `rank` counts from 1 within the part."""

    rank: int


@dataclass(frozen=True)
class PartCircle(Circle, Part):
    """The largest circle of one part."""
