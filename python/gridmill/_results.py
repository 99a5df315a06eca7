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


@dataclass(frozen=True)
class Georef:
    """Where a grid lies on a map. `transform` is in GDAL's order, and `crs` as in the tables."""

    transform: tuple[float, float, float, float, float, float]
    crs: str | None

    def point(self, row: float, col: float) -> tuple[float, float]:
        """The x and y of a cell's top-left corner. Add 0.5 to both for its centre."""
        x, x_per_col, x_per_row, y, y_per_col, y_per_row = self.transform
        return x + col * x_per_col + row * x_per_row, y + col * y_per_col + row * y_per_row

    def cell(self, x: float, y: float) -> tuple[int, int]:
        """The row and column that hold a point, which may lie outside the grid."""
        first_x, x_per_col, x_per_row, first_y, y_per_col, y_per_row = self.transform
        x, y, area = x - first_x, y - first_y, x_per_col * y_per_row - x_per_row * y_per_col
        row, col = (y * x_per_col - x * y_per_col) / area, (x * y_per_row - y * x_per_row) / area
        # As for the command's --at, a millionth of a cell before an edge is on it.
        return math.floor(row + 1e-6), math.floor(col + 1e-6)

    def corners(self, found: Square | Rectangle) -> list[tuple[float, float]]:
        """The outer corners of an answer, clockwise in the grid from its top left, or none."""
        rows, cols = found.slices
        ends = [(rows.start, cols.start), (rows.start, cols.stop)]
        ends += [(rows.stop, cols.stop), (rows.stop, cols.start)]
        return [self.point(row, col) for row, col in ends if found.area]
