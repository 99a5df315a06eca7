"""Keyword arguments as the text that the command's flags of the same names take.

The keywords and their types are declared in Rust. `_keywords.py` is generated from there, and uses
the names of the types below.
"""

import functools
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from . import _games, _native

# Each also takes the flag's own text, such as "4x6".
Path = str | bytes | os.PathLike[str]
Paths = Path | Iterable[Path]
Moves = _games.Moves
Number = float | str
Size = int | tuple[int, int] | str
Angle = float | Literal["any"]
Ratio = tuple[int, int] | str
Shard = tuple[int, int] | str
Colour = tuple[int, int, int] | str
CellBox = tuple[int, int, int, int] | str
MapBox = tuple[float, float, float, float] | str
Each = Literal["label", "region", "label,region"]
Crs = Literal["wgs84", "source", "auto"]
# A row and a column, or {"x": 12.5, "y": -3} on the map.
Point = tuple[int, int] | Mapping[str, float] | str

# What joins the numbers of a tuple, for the types where that is not a comma.
_SEPARATORS = {"Size": "x", "Ratio": ":", "Shard": "/"}

COMMAND_ONLY = {"output", "format", "force", "resume", "progress", "quiet", "help"}

Spelt = dict[str, bool | list[str]]


class Keyword(NamedTuple):
    """One option, as its field in Rust declares it."""

    name: str
    alias: str | None
    type: str
    words: list[str]
    takes_several: bool
    is_required: bool


@functools.cache
def keywords(taker: str) -> dict[str, Keyword]:
    """The keywords of a job or of a function, by the names that Python has for them."""
    declared = [Keyword(*fields) for fields in _native.keywords(taker)]
    named = {"from_" if each.name == "from" else each.name: each for each in declared}
    return named | {each.alias: each for each in declared if each.alias}


def spelt(taker: str, options: Mapping[str, object]) -> Spelt:
    """The options that are given: True for a switch, else the texts that the flag takes."""
    given: Spelt = {}
    for written, value in options.items():
        keyword = keywords(taker).get("from_" if written == "from" else written.replace("-", "_"))
        name = keyword.name if keyword else written
        if name in COMMAND_ONLY:
            raise TypeError(f"{name!r} is an option of the command only")
        if value is None or value is False:
            continue
        if name in given:
            raise ValueError(f"{name} is given twice")
        try:
            given[name] = True if value is True or not keyword else _texts(keyword.type, value)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{written}={value!r}: {error}") from None
    return given


def _texts(kind: str, value: Any) -> list[str]:
    if kind == "Path":
        return names(value)
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [f"{value}"]
    if kind == "Moves":
        return [_native.move_string(_games.points_of(value))]
    if isinstance(value, Mapping):
        return [",".join(f"{axis}={number}" for axis, number in sorted(value.items()))]
    items = list(value)
    if kind == "Colour" and any(isinstance(item, Iterable) for item in items):
        return [text for item in items for text in _texts(kind, item)]
    if kind == "CellBox" and len(items) == 4:
        return ["{},{},{}x{}".format(*items)]
    return [_SEPARATORS.get(kind, ",").join(map(str, items))]


def names(paths: Paths) -> list[str]:
    several = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    return [os.fsdecode(path) for path in several]
