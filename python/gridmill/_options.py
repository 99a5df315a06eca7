"""The options of the functions that read files, which mean what the command's flags do."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from . import _native
from ._games import Moves, points_of
from ._view import Each

Path = str | bytes | os.PathLike[str]
Paths = Path | Iterable[Path]

# Text is as the flag takes it, such as "4x6".
Pair = tuple[int, int] | str
Size = int | Pair
Colour = tuple[int, int, int] | str

# A row and a column, or {"x": 12.5, "y": -3} on the map.
Point = Pair | Mapping[str, float]


class InputOptions(TypedDict, total=False):
    from_: str | None
    io: Literal["auto", "mmap", "read"] | None


class GridOptions(InputOptions, total=False):
    threshold: float | str | None
    below: float | str | None
    colour: Colour | Sequence[Colour] | None
    color: Colour | Sequence[Colour] | None
    value: float | Sequence[float] | str | None
    valid: bool
    invert: bool
    band: int | None
    raw: Pair | None
    stored: bool
    stack: bool
    as_bands: bool
    split_bands: bool
    common: bool
    within: Paths | None
    exclude: Paths | None
    window: tuple[int, int, int, int] | str | None
    bbox: tuple[float, float, float, float] | str | None
    at: Point | None
    threads: int | None


class GameOptions(InputOptions, total=False):
    rule: str | None
    size: int | None
    encoding: str | None
    position: Moves | None
    select: Path | None


class GridJobOptions(GridOptions, total=False):
    shard: Pair | None


class GameJobOptions(GameOptions, total=False):
    threads: int | None
    shard: Pair | None


class ChessOptions(GridJobOptions, total=False):
    plan: bool


class InfoOptions(GridJobOptions, total=False):
    each: Each | None
    min_cells: int | None


class CircleOptions(InfoOptions, total=False):
    world: bool
    crs: Literal["wgs84"] | None


class SquareOptions(CircleOptions, total=False):
    top: int | None
    count: bool
    algorithm: Literal["auto", "wavefront", "bitwise"] | None


class RectOptions(CircleOptions, total=False):
    top: int | None
    min_size: Size | None
    aspect: Pair | None
    either_way: bool
    loose: bool


class _FitSize(TypedDict):
    size: Size


class FitOptions(CircleOptions, _FitSize, total=False):
    stride: Size | None
    share: float | str | None
    either_way: bool
    count: bool
    sample: int | None
    seed: int | None
    nearest: Point | None


class OmokOptions(GameJobOptions, total=False):
    check: bool
    details: bool
    unique: bool
    summary: bool
    moves: bool
    standings: bool
    crosstable: bool


class ForcedOptions(GameJobOptions, total=False):
    every_ply: bool
    nodes: int | None


COMMAND_ONLY = {"output", "format", "resume", "progress", "quiet", "help"}

PATH_OPTIONS = {"within", "exclude", "select"}

_ALIASES = {"from": "from_", "color": "colour"}
_SEPARATORS = {"size": "x", "min_size": "x", "stride": "x", "raw": "x", "aspect": ":", "shard": "/"}

Spelt = dict[str, bool | str | list[str]]


def spelt(options: Mapping[str, object]) -> Spelt:
    """The options that are given: True for a switch, else the text or texts that the flag takes."""
    given: Spelt = {}
    for keyword, value in options.items():
        name = _ALIASES.get(keyword, keyword.replace("-", "_"))
        if name in COMMAND_ONLY:
            raise TypeError(f"{name!r} is an option of the command only")
        if value is None or value is False:
            continue
        if name in given:
            raise ValueError(f"{name} is given twice")
        try:
            given[name] = True if value is True else _spell(name, value)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name}={value!r}: {error}") from None
    return given


def _spell(name: str, value: Any) -> str | list[str]:
    if name in PATH_OPTIONS:
        return names(value)
    if isinstance(value, str) or not isinstance(value, Iterable):
        return f"{value}"
    if name == "position":
        return _native.move_string(points_of(value))
    if name in ("at", "nearest") and isinstance(value, Mapping):
        return ",".join(f"{axis}={number}" for axis, number in sorted(value.items()))
    items = list(value)
    if name == "colour" and any(isinstance(item, Iterable) for item in items):
        return [item if isinstance(item, str) else ",".join(map(str, item)) for item in items]
    if name == "window" and len(items) == 4:
        return "{},{},{}x{}".format(*items)
    return _SEPARATORS.get(name, ",").join(map(str, items))


def names(paths: Paths) -> list[str]:
    several = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    return [os.fsdecode(path) for path in several]
