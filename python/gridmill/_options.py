"""The options of the functions that read files, which mean what the command's flags do."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypedDict

Path = str | bytes | os.PathLike[str]
Paths = Path | Iterable[Path]

# Text is as the flag takes it, such as "4x6".
Pair = tuple[int, int] | str


class InputOptions(TypedDict, total=False):
    from_: str | None
    io: Literal["auto", "mmap", "read"] | None


class GridOptions(InputOptions, total=False):
    threshold: float | str | None
    value: float | Sequence[float] | str | None
    valid: bool
    invert: bool
    band: int | None
    raw: Pair | None
    stack: bool
    threads: int | None


class GameOptions(InputOptions, total=False):
    rule: str | None
    size: int | None
    encoding: str | None


class GridJobOptions(GridOptions, total=False):
    shard: Pair | None


class GameJobOptions(GameOptions, total=False):
    threads: int | None
    shard: Pair | None


class AreaOptions(GridJobOptions, total=False):
    top: int | None
    world: bool


class SquareOptions(AreaOptions, total=False):
    count: bool
    algorithm: Literal["auto", "wavefront", "bitwise"] | None


class RectOptions(AreaOptions, total=False):
    min_size: Pair | None
    aspect: Pair | None


class ChessOptions(GridJobOptions, total=False):
    plan: bool


class InfoOptions(GridJobOptions, total=False):
    pass


class OmokOptions(GameJobOptions, total=False):
    check: bool
    details: bool
    unique: bool
    summary: bool


class ForcedOptions(GameJobOptions, total=False):
    pass


COMMAND_ONLY = {"output", "format", "resume", "progress", "quiet", "help"}

_ALIASES = {"from": "from_"}
_SEPARATORS = {"min_size": "x", "aspect": ":", "raw": "x", "shard": "/"}

Spelt = dict[str, str | bool]


def spelt(options: Mapping[str, object]) -> Spelt:
    """The options that are given: True for a switch, and else the text that the flag takes."""
    given: Spelt = {}
    for keyword, value in options.items():
        name = _ALIASES.get(keyword, keyword.replace("-", "_"))
        if name in COMMAND_ONLY:
            raise TypeError(f"{name!r} is an option of the command only")
        if value is None or value is False:
            continue
        if name in given:
            raise ValueError(f"{name} is given twice")
        given[name] = True if value is True else _text(name, value)
    return given


def _text(name: str, value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return _SEPARATORS.get(name, ",").join(map(str, value))
    return f"{value}"


def names(paths: Paths) -> list[str]:
    several = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    return [os.fsdecode(path) for path in several]
