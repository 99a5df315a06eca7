"""Files to arrays and game records."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from . import _native, _options
from ._checks import at_least
from ._results import Georef

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._grid import Grid
    from ._keywords import GameOptions, GridOptions


def read_grid(path: _options.Path, item: int = 0, **options: Unpack[GridOptions]) -> Grid:
    """One grid of a file, counted from 0, as an array that is True where a cell is set.

    The array's `georef` says where it lies on the map, and is None if the file does not.
    """
    from ._grid import placed

    name = os.fsdecode(path)
    given = _options.spelt("read_grid", options)
    cells, place, notes = _native.read_grid(name, at_least(0, "item", item), given)
    for note in notes:
        warnings.warn(f"{name}: {note}", stacklevel=2)
    return placed(cells, Georef(*place) if place else None)


@dataclass(frozen=True)
class Game:
    """A game and what its record says, with None for what that leaves out.

    `moves` is as `replay` takes it, and a stone outside every board is (-1, -1). The first
    `set_up` of them were placed before play began, with passes that keep their colours in step.
    """

    path: str
    item: int
    moves: list[tuple[int, int] | None]
    rule: str
    size: int
    recorded: str | None
    black: str | None
    white: str | None
    date: str | None
    event: str | None
    set_up: int


class _Games(Iterator[Game]):
    """Not a generator, which an error would end."""

    def __init__(self, reader: _native.GameReader, warns: bool) -> None:
        self._reader = reader
        self._warns = warns

    def __next__(self) -> Game:
        while True:
            record = self._reader.next_game()
            if record is None:
                raise StopIteration
            if not isinstance(record, Exception):
                break
            if not self._warns:
                raise record
            warnings.warn(str(record), stacklevel=2)
        fields, notes = record
        game = Game(*fields)
        for note in notes:
            warnings.warn(f"{game.path}: {note}", stacklevel=2)
        return game


def read_games(
    paths: _options.Paths,
    *,
    errors: Literal["raise", "warn"] = "raise",
    **options: Unpack[GameOptions],
) -> Iterator[Game]:
    """The games of files, directories and archives in order, read as they are asked for.

    A game or file that cannot be read raises when its turn comes, and the iterator can go on after
    it. With `errors="warn"` it is skipped with a warning.
    """
    if errors not in ("raise", "warn"):
        raise ValueError(f"errors={errors}: expected 'raise' or 'warn'")
    reader = _native.GameReader(_options.names(paths), _options.spelt("read_games", options))
    return _Games(reader, warns=errors == "warn")
