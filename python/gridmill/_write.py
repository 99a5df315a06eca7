"""Games to a file."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _native, _options
from ._read import Game

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import GameOptions


def write_games(
    games: _options.Path | Iterable[_options.Path] | Iterable[Game],
    output: _options.Path,
    *,
    unique: bool = False,
    force: bool = False,
    **options: Unpack[GameOptions],
) -> int:
    """Writes games as `gridmill convert` does, by the extension of `output`, and counts them.

    `games` is paths, which are read as `read_games` reads them with these options, or `Game`s.
    Paths are much faster, and keep the comments and variations that a `Game` does not have.
    """
    given = [games] if isinstance(games, (str, bytes, os.PathLike)) else list(games)
    records = [game for game in given if isinstance(game, Game)]
    paths = [os.fsdecode(path) for path in given if not isinstance(path, Game)]
    if records and (paths or options):
        raise ValueError("write_games takes either games, or paths and the options that read them")
    reading = _options.spelt("read_games", options)
    count, notes = _native.write_games(os.fsdecode(output), records, paths, reading, unique, force)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return count
