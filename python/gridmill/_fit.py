"""Where a window fits in one array."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

from . import _native
from ._checks import at_least, sides
from ._options import Angle, Each
from ._outlines import Footprint, OutlineOptions, Shape, Shapes, also_in_outlines
from ._results import Part
from ._view import ArrayOptions, View, VolumeView, split

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

Size = int | tuple[int, int] | tuple[int, int, int]


@dataclass(frozen=True, eq=False)
class PartPlaces(Part):
    """The places in one part, as `fit` gives those of a whole array."""

    places: NDArray[np.int64]

    __eq__ = object.__eq__
    __hash__ = object.__hash__


@dataclass(frozen=True)
class PartCount(Part):
    """The number of places in one part."""

    places: int


class Window(NamedTuple):
    size: tuple[int, ...]
    stride: tuple[int, ...]
    share: str
    either_way: bool
    pack: bool
    cover: bool


class WindowOptions(ArrayOptions, total=False):
    stride: Size
    share: float | str
    either_way: bool
    pack: bool
    cover: bool


class PlaceOptions(WindowOptions, total=False):
    sample: int | None
    seed: int
    nearest: tuple[int, int] | None


@overload
def fit(
    array: ArrayLike,
    size: Size,
    *,
    count: Literal[False] = False,
    each: None = None,
    **options: Unpack[PlaceOptions],
) -> NDArray[np.int64]: ...
@overload
def fit(
    array: ArrayLike,
    size: Size,
    *,
    count: Literal[True],
    each: None = None,
    **options: Unpack[WindowOptions],
) -> int: ...
@overload
def fit(
    array: ArrayLike,
    size: Size,
    *,
    count: Literal[False] = False,
    each: Each,
    min_cells: int | None = None,
    **options: Unpack[PlaceOptions],
) -> list[PartPlaces]: ...
@overload
def fit(
    array: ArrayLike,
    size: Size,
    *,
    count: Literal[True],
    each: Each,
    min_cells: int | None = None,
    **options: Unpack[WindowOptions],
) -> list[PartCount]: ...
@overload
def fit(
    array: Shapes,
    size: tuple[float, float] | float | str,
    *,
    angle: Angle = "any",
    **options: Unpack[OutlineOptions],
) -> list[Footprint]: ...
@overload
def fit(
    array: Shape | Mapping[str, Any],
    size: tuple[float, float] | float | str,
    *,
    angle: Angle = "any",
    **options: Unpack[OutlineOptions],
) -> Footprint: ...
@overload
def fit(
    array: ArrayLike,
    size: tuple[float, float] | float | str,
    *,
    angle: Angle,
    **options: Unpack[OutlineOptions],
) -> Footprint: ...
@overload
def fit(
    array: ArrayLike,
    size: tuple[float, float] | float | str,
    *,
    angle: Angle,
    each: Each | None = None,
    min_cells: int | None = None,
    **options: Unpack[OutlineOptions],
) -> list[Footprint]: ...
@also_in_outlines("fit")
def fit(
    array: ArrayLike,
    size: Size,
    *,
    stride: Size = 1,
    share: float | str = 1,
    either_way: bool = False,
    pack: bool = False,
    cover: bool = False,
    count: bool = False,
    sample: int | None = None,
    seed: int = 0,
    nearest: tuple[int, int] | None = None,
    each: Each | None = None,
    min_cells: int | None = None,
    **options: Unpack[ArrayOptions],
) -> NDArray[np.int64] | int | list[PartPlaces] | list[PartCount]:
    """The top and left of every place where a (height, width) window is set, as an (N, 2) array.

    `share` is how much of the window must be set. With `either_way` the window may be turned, and
    each place also has its height and width. `pack` leaves out each place that overlaps one already
    taken, and `cover` gives windows that between them hold every set cell. `sample` draws so many
    places at random, `nearest` takes the one nearest to a (row, col), and `count` gives their number
    instead. `each` gives a list with an entry for every part.

    In a 3-D array the window is (depth, height, width), and a place is its front, top and left.
    """
    import numpy as np

    axes = 3 if np.ndim(array) == 3 else 2
    if bool(count) + (sample is not None) + (nearest is not None) > 1:
        raise ValueError("give only one of count, sample and nearest")
    lengths, steps = sides(axes, 1, "size", size), sides(axes, 1, "stride", stride)
    if bool(pack) + bool(cover) + (nearest is not None) > 1:
        raise ValueError("give only one of pack, cover and nearest")
    if cover and (max(steps) > 1 or float(share) != 1 or either_way):
        raise ValueError("cover cannot go with stride, share or either_way")
    if axes == 3 and (either_way or nearest is not None):
        raise ValueError("either_way and nearest need a 2-D array")
    window = Window(lengths, steps, str(share), bool(either_way), bool(pack), bool(cover))
    view = VolumeView(array, **options) if axes == 3 else View(array, **options)
    parts = split(each, min_cells)
    if count:
        if isinstance(view, VolumeView):
            counts = _native.count_box_places(view, parts, window)
        else:
            counts = _native.count_places(view, parts, window)
        return [PartCount(*part, places) for part, places in counts] if parts else counts[0][1]
    draw = None if sample is None else (at_least(0, "sample", sample), at_least(0, "seed", seed))
    if isinstance(view, VolumeView):
        answers = _native.box_places(view, parts, window, draw)
    else:
        cell = None if nearest is None else sides(2, -(2**63), "nearest", nearest)
        answers = _native.places(view, parts, window, draw, cell)
    return [PartPlaces(*part, places) for part, places in answers] if parts else answers[0][1]
