"""Turned rectangles and circles, in polygons or in an array's set cells."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypedDict

from . import _native, _options
from ._options import Angle
from ._view import ArrayOptions, View, split

XY = tuple[float, float]

# The keywords of arrays that polygons take too.
_SHARED = {"threads", "margin"}

_HELP = """
    A polygon in place of the array, or `angle` ("any" or degrees), lets the shape turn. The result
    then lies inside and is proved to within `tolerance`. Several polygons give a list.
    """


class Shape(Protocol):
    """A polygon of shapely, or anything else that describes itself as GeoJSON does."""

    @property
    def __geo_interface__(self) -> Mapping[str, Any]: ...


class Layer(Protocol):
    """A GeoSeries or GeoDataFrame."""

    @property
    def crs(self) -> Any: ...


Shapes = Layer | Sequence[Shape]


class OutlineOptions(ArrayOptions, total=False):
    """As the flags of the same names. Sizes are numbers, or text such as "20x30m"."""

    tolerance: float
    exclude: Shape | Shapes
    min_size: tuple[float, float] | str
    aspect: tuple[int, int] | None
    nearest: XY


class _Names(TypedDict, total=False):
    label: int | None
    region: int | None
    cells: int


@dataclass(frozen=True, kw_only=True)
class _Placed:
    """The centre is None if there is no shape. The last three are None unless `each` names them."""

    centre_x: float | None
    centre_y: float | None
    rank: int = 1
    label: int | None = None
    region: int | None = None
    cells: int | None = None


def _geometry(ring: Sequence[XY]) -> dict[str, Any]:
    return {"type": "Polygon", "coordinates": ((*ring, ring[0]),) if ring else ()}


@dataclass(frozen=True, kw_only=True)
class _Turned(_Placed):
    length: float
    breadth: float
    angle: float | None
    corners: tuple[XY, ...]

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        return _geometry(self.corners)


@dataclass(frozen=True, kw_only=True)
class TurnedRectangle(_Turned):
    """The largest rectangle or square. No other has a greater area than `bound`."""

    area: float
    bound: float


@dataclass(frozen=True, kw_only=True)
class Footprint(_Turned):
    """`fits` is 1 with a place, 0 if there is none, and -1 for a size too near the limit to tell."""

    fits: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Disc(_Placed):
    """The largest circle. No other has a greater radius than `bound`. `rim` has points on it."""

    radius: float
    bound: float
    rim: tuple[XY, ...]

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        return _geometry(self.rim)

    def __repr__(self) -> str:
        shown = (f"{name}={value}" for name, value in vars(self).items() if name != "rim")
        return f"Disc({', '.join(shown)})"


def _is_shape(value: object) -> bool:
    # On the type, since GeoPandas works the whole interface out when it is asked for.
    return (
        hasattr(type(value), "__geo_interface__")
        or (isinstance(value, Mapping) and "type" in value)
        or hasattr(value, "__geo_interface__")
    )


def _is_series(value: Any) -> bool:
    """Whether it is a list or an array of shapes."""
    holds_objects = isinstance(value, list | tuple) or getattr(value, "dtype", None) in (
        "O",
        "geometry",
    )
    return holds_objects and _is_shape(next((each for each in value if each is not None), None))


def also_in_outlines(job: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Lets a function of an array take polygons, and the keyword `angle`."""

    def extend(upright: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(upright)
        def extended(array: Any, *size: Any, angle: Angle | None = None, **options: Any) -> Any:
            if angle is not None or _is_shape(array) or _is_series(array):
                if len(size) > (job == "fit"):
                    raise TypeError(f"{upright.__name__}() takes its options by keyword")
                return solve(
                    job, array, angle=angle, **dict(zip(["size"], size, strict=False)), **options
                )
            if "tolerance" in options:
                raise ValueError("tolerance needs polygons or an angle")
            return upright(array, *size, **options)

        extended.__doc__ = f"{upright.__doc__}{_HELP}"
        return extended

    return extend


def _parts(shape: Any) -> Any:
    """The rings of each part, which a missing geometry has none of."""
    described = getattr(shape, "__geo_interface__", shape)
    if described is None:
        return []
    if not isinstance(described, Mapping):
        raise TypeError(f"expected a polygon, not {type(shape).__name__}")
    kind = described.get("type")
    if kind == "Feature":
        return _parts(described["geometry"])
    if kind not in ("Polygon", "MultiPolygon"):
        raise ValueError(f"expected a polygon, not a {kind}")
    return [described["coordinates"]] if kind == "Polygon" else described["coordinates"]


def _polygons(shapes: Any) -> tuple[tuple[list[Any], str | None], bool]:
    """The polygons with their coordinate system, and whether there is just one, in no list."""
    crs: Any = getattr(shapes, "crs", None)
    system = None
    if hasattr(crs, "to_wkt"):
        code = crs.to_epsg()
        system = f"EPSG:{code}" if code else crs.to_wkt("WKT1_GDAL")
        shapes = list(getattr(shapes, "geometry", shapes))
    if not _is_shape(shapes):
        return ([_parts(shape) for shape in shapes], system), False
    described = getattr(shapes, "__geo_interface__", shapes)
    if described["type"] == "FeatureCollection":
        return ([_parts(feature) for feature in described["features"]], system), False
    return ([_parts(described)], system), True


def _result(job: str, found: _native._Found, rank: int, names: _Names) -> Any:
    size, bound, (length, breadth, angle), place = found
    (x, y), rim = place or ((None, None), [])
    points = tuple((x, y) for x, y in rim)
    common: dict[str, Any] = {"centre_x": x, "centre_y": y, "rank": rank, **names}
    if job == "circle":
        return Disc(radius=size, bound=bound, rim=points, **common)
    common |= {"length": length, "breadth": breadth, "corners": points}
    common["angle"] = angle if place else None
    if job == "fit":
        return Footprint(fits=int(size), **common)
    return TurnedRectangle(area=size, bound=bound, **common)


def solve(job: str, subject: Any, **options: Any) -> Any:
    """A result for a polygon or an array, or a list of them for several polygons.

    `top` makes each a list. So does `each`, which is for arrays.
    """
    options = {name: value for name, value in options.items() if value is not None}
    options.setdefault("angle", "any")
    if isinstance(options.get("nearest"), Sequence) and not isinstance(options["nearest"], str):
        options["nearest"] = dict(zip("xy", options["nearest"], strict=True))

    def results(answers: list[_native._Found], names: _Names) -> list[Any]:
        ranked = [_result(job, found, rank, names) for rank, found in enumerate(answers, 1)]
        is_ranking = "top" in options and not names
        return [each for each in ranked if each.centre_x is not None or not is_ranking]

    if _is_shape(subject) or _is_series(subject):
        if foreign := sorted(
            (options.keys() & {"each", "min_cells", *ArrayOptions.__annotations__}) - _SHARED
        ):
            raise ValueError(f"{foreign[0]} is for arrays, not polygons")
        (polygons, is_one), (excluded, _) = (
            _polygons(subject),
            _polygons(options.pop("exclude", [])),
        )
        answers = _native.in_polygons(job, polygons, excluded, _options.spelt(job, options))
        each = [results(own, {}) if "top" in options else results(own, {})[0] for own in answers]
        return each[0] if is_one else each

    if "exclude" in options:
        raise ValueError("exclude is for polygons; mask the array instead")
    parts = split(options.pop("each", None), options.pop("min_cells", None))
    of_cells = (options.keys() & ArrayOptions.__annotations__.keys()) - {"margin"}
    view = View(subject, **{name: options.pop(name) for name in of_cells})
    found = _native.in_cells(job, view, parts, _options.spelt(job, options))
    if parts is None:
        return results(found[0][1], {}) if "top" in options else results(found[0][1], {})[0]
    return [
        result
        for (label, region, cells), own in found
        for result in results(own, {"label": label, "region": region, "cells": cells})
    ]
