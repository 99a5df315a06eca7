"""The solvers for one array."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from . import _native
from ._checks import at_least
from ._options import Angle, Each
from ._outlines import Disc, OutlineOptions, Shape, Shapes, TurnedRectangle, also_in_outlines
from ._results import Circle, PartCircle, PartRectangle, PartSquare, Rectangle, Square, Swaps
from ._view import ArrayOptions, View, split

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack


def _ranks(top: int | None) -> int:
    return 1 if top is None else at_least(1, "top", top)


@overload
def largest_square(
    array: ArrayLike,
    *,
    top: None = None,
    each: None = None,
    count: bool = False,
    **options: Unpack[ArrayOptions],
) -> Square: ...
@overload
def largest_square(
    array: ArrayLike,
    *,
    top: int,
    each: None = None,
    count: bool = False,
    **options: Unpack[ArrayOptions],
) -> list[Square]: ...
@overload
def largest_square(
    array: ArrayLike,
    *,
    top: int | None = None,
    each: Each,
    min_cells: int | None = None,
    count: bool = False,
    **options: Unpack[ArrayOptions],
) -> list[PartSquare]: ...
@overload
def largest_square(
    array: Shapes, *, angle: Angle = "any", **options: Unpack[OutlineOptions]
) -> list[TurnedRectangle]: ...
@overload
def largest_square(
    array: Shape | Mapping[str, Any], *, angle: Angle = "any", **options: Unpack[OutlineOptions]
) -> TurnedRectangle: ...
@overload
def largest_square(
    array: ArrayLike, *, angle: Angle, **options: Unpack[OutlineOptions]
) -> TurnedRectangle: ...
@overload
def largest_square(
    array: Shape | Shapes | Mapping[str, Any],
    *,
    top: int,
    angle: Angle = "any",
    **options: Unpack[OutlineOptions],
) -> list[Any]: ...
@overload
def largest_square(
    array: ArrayLike,
    *,
    angle: Angle,
    top: int | None = None,
    each: Each | None = None,
    min_cells: int | None = None,
    **options: Unpack[OutlineOptions],
) -> list[TurnedRectangle]: ...
@also_in_outlines("square")
def largest_square(
    array: ArrayLike,
    *,
    top: int | None = None,
    each: Each | None = None,
    min_cells: int | None = None,
    count: bool = False,
    **options: Unpack[ArrayOptions],
) -> Square | Sequence[Square]:
    """The largest square of set cells: the topmost, then the leftmost, of equally large ones.

    A cell is set when it is neither zero, NaN nor masked. `count` also counts all such squares.
    `top` gives a list of up to that many that do not overlap, and `each` a list for all parts.
    """
    view = View(array, **options)
    answers = _native.squares(view, split(each, min_cells), _ranks(top), bool(count))
    if each is not None:
        return [
            PartSquare(*part, view.rows, view.cols, side, side * side, row, col, squares, rank)
            for part, (found, squares) in answers
            for rank, (side, row, col) in enumerate(found, 1)
        ]
    [(_, (found, squares))] = answers
    ranked = [
        Square(view.rows, view.cols, side, side * side, row, col, squares)
        for side, row, col in found
    ]
    if top is not None:
        return ranked
    return ranked[0] if ranked else Square(view.rows, view.cols, 0, 0, None, None, squares)


@overload
def largest_rectangle(
    array: ArrayLike,
    *,
    top: None = None,
    each: None = None,
    min_size: tuple[int, int] = (1, 1),
    aspect: tuple[int, int] | None = None,
    either_way: bool = False,
    loose: bool = False,
    **options: Unpack[ArrayOptions],
) -> Rectangle: ...
@overload
def largest_rectangle(
    array: ArrayLike,
    *,
    top: int,
    each: None = None,
    min_size: tuple[int, int] = (1, 1),
    aspect: tuple[int, int] | None = None,
    either_way: bool = False,
    loose: bool = False,
    **options: Unpack[ArrayOptions],
) -> list[Rectangle]: ...
@overload
def largest_rectangle(
    array: ArrayLike,
    *,
    top: int | None = None,
    each: Each,
    min_cells: int | None = None,
    min_size: tuple[int, int] = (1, 1),
    aspect: tuple[int, int] | None = None,
    either_way: bool = False,
    loose: bool = False,
    **options: Unpack[ArrayOptions],
) -> list[PartRectangle]: ...
@overload
def largest_rectangle(
    array: Shapes, *, angle: Angle = "any", **options: Unpack[OutlineOptions]
) -> list[TurnedRectangle]: ...
@overload
def largest_rectangle(
    array: Shape | Mapping[str, Any], *, angle: Angle = "any", **options: Unpack[OutlineOptions]
) -> TurnedRectangle: ...
@overload
def largest_rectangle(
    array: ArrayLike, *, angle: Angle, **options: Unpack[OutlineOptions]
) -> TurnedRectangle: ...
@overload
def largest_rectangle(
    array: Shape | Shapes | Mapping[str, Any],
    *,
    top: int,
    angle: Angle = "any",
    **options: Unpack[OutlineOptions],
) -> list[Any]: ...
@overload
def largest_rectangle(
    array: ArrayLike,
    *,
    angle: Angle,
    top: int | None = None,
    each: Each | None = None,
    min_cells: int | None = None,
    **options: Unpack[OutlineOptions],
) -> list[TurnedRectangle]: ...
@also_in_outlines("rect")
def largest_rectangle(
    array: ArrayLike,
    *,
    top: int | None = None,
    each: Each | None = None,
    min_cells: int | None = None,
    min_size: tuple[int, int] = (1, 1),
    aspect: tuple[int, int] | None = None,
    either_way: bool = False,
    loose: bool = False,
    **options: Unpack[ArrayOptions],
) -> Rectangle | Sequence[Rectangle]:
    """The largest rectangle of set cells. `min_size` and `aspect` are (height, width).

    `either_way` lets both be turned, and `loose` rounds the shorter side to the nearest cell.
    `top` gives a list of up to that many that do not overlap, and `each` a list for all parts.
    """
    if min(min_size) < 0 or (aspect is not None and min(aspect) < 1):
        raise ValueError("min_size cannot be negative, and aspect must be positive")
    if loose and aspect is None:
        raise ValueError("loose needs aspect")
    view = View(array, **options)
    shapes = (min_size, aspect, bool(either_way), bool(loose))
    answers = _native.rectangles(view, split(each, min_cells), _ranks(top), shapes)
    if each is not None:
        no_rectangle: list[tuple[int, int, int | None, int | None]] = [(0, 0, None, None)]
        return [
            PartRectangle(
                *part, view.rows, view.cols, height, width, height * width, row, col, rank
            )
            for part, found in answers
            for rank, (height, width, row, col) in enumerate(found or no_rectangle, 1)
        ]
    [(_, found)] = answers
    ranked = [
        Rectangle(view.rows, view.cols, height, width, height * width, row, col)
        for height, width, row, col in found
    ]
    if top is not None:
        return ranked
    return ranked[0] if ranked else Rectangle(view.rows, view.cols, 0, 0, 0, None, None)


@overload
def largest_circle(
    array: ArrayLike, *, each: None = None, **options: Unpack[ArrayOptions]
) -> Circle: ...
@overload
def largest_circle(
    array: ArrayLike, *, each: Each, min_cells: int | None = None, **options: Unpack[ArrayOptions]
) -> list[PartCircle]: ...
@overload
def largest_circle(
    array: Shapes, *, angle: Angle = "any", **options: Unpack[OutlineOptions]
) -> list[Disc]: ...
@overload
def largest_circle(
    array: Shape | Mapping[str, Any], *, angle: Angle = "any", **options: Unpack[OutlineOptions]
) -> Disc: ...
@overload
def largest_circle(
    array: ArrayLike, *, angle: Angle, **options: Unpack[OutlineOptions]
) -> Disc: ...
@overload
def largest_circle(
    array: Shape | Shapes | Mapping[str, Any],
    *,
    top: int,
    angle: Angle = "any",
    **options: Unpack[OutlineOptions],
) -> list[Any]: ...
@overload
def largest_circle(
    array: ArrayLike,
    *,
    angle: Angle,
    top: int | None = None,
    each: Each | None = None,
    min_cells: int | None = None,
    **options: Unpack[OutlineOptions],
) -> list[Disc]: ...
@also_in_outlines("circle")
def largest_circle(
    array: ArrayLike,
    *,
    each: Each | None = None,
    min_cells: int | None = None,
    **options: Unpack[ArrayOptions],
) -> Circle | Sequence[Circle]:
    """The set cell farthest from any clear cell, where all outside the array is clear.

    `each` gives a list with one for every part.
    """
    view = View(array, **options)
    circles = []
    for part, found in _native.circles(view, split(each, min_cells)):
        squared, row, col = found or (0, None, None)
        if each is None:
            return Circle(view.rows, view.cols, math.sqrt(squared), squared, row, col)
        circles.append(
            PartCircle(*part, view.rows, view.cols, math.sqrt(squared), squared, row, col)
        )
    return circles


@overload
def trim(array: ArrayLike, *, each: None = None, **options: Unpack[ArrayOptions]) -> Rectangle: ...
@overload
def trim(
    array: ArrayLike, *, each: Each, min_cells: int | None = None, **options: Unpack[ArrayOptions]
) -> list[PartRectangle]: ...
def trim(
    array: ArrayLike,
    *,
    each: Each | None = None,
    min_cells: int | None = None,
    **options: Unpack[ArrayOptions],
) -> Rectangle | Sequence[Rectangle]:
    """The least rectangle that holds every set cell. `each` gives a list with one for every part."""
    view = View(array, **options)
    boxes = []
    for part, found in _native.bounding_boxes(view, split(each, min_cells)):
        height, width, top, left = found or (0, 0, None, None)
        box = (height, width, height * width, top, left)
        if each is None:
            return Rectangle(view.rows, view.cols, *box)
        label, region, cells = part
        boxes.append(PartRectangle(label, region, cells, view.rows, view.cols, *box, 1))
    return boxes


def chessboard_swaps(
    array: ArrayLike, *, plan: bool = False, **options: Unpack[ArrayOptions]
) -> Swaps:
    """The fewest row and column swaps that make a chessboard. `plan` also lists them."""
    view = View(array, **options)
    rows, cols = view.rows, view.cols
    swaps, witness, steps = _native.chessboard_swaps(view, bool(plan))
    if swaps:
        return Swaps(rows, cols, sum(swaps), *swaps, None, None, None, steps)
    row, col = witness or (None, None)
    return Swaps(rows, cols, -1, None, None, "pattern" if witness else "balance", row, col, None)
