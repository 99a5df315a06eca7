"""Largest squares and rectangles, chessboard swaps and five-in-a-row verdicts.

>>> import gridmill
>>> gridmill.largest_square([[0, 1, 1], [1, 1, 1]]).side
2
"""

from ._arrays import chessboard_swaps, largest_circle, largest_rectangle, largest_square, trim
from ._fit import PartCount, PartPlaces, fit
from ._games import ForcedWin, ThreatWin, Verdict, forced_win, replay
from ._native import VERSION as __version__
from ._outlines import Disc, Footprint, TurnedRectangle
from ._read import Game, read_games, read_grid
from ._results import (
    Circle,
    Georef,
    PartCircle,
    PartRectangle,
    PartSquare,
    Rectangle,
    Square,
    Swaps,
)
from ._tables import Stream, Summary, solve, stream
from ._volumes import Box, PartBox, largest_box
from ._write import write_games

__all__ = [
    "Box",
    "Circle",
    "Disc",
    "Footprint",
    "ForcedWin",
    "Game",
    "Georef",
    "PartBox",
    "PartCircle",
    "PartCount",
    "PartPlaces",
    "PartRectangle",
    "PartSquare",
    "Rectangle",
    "Square",
    "Stream",
    "Summary",
    "Swaps",
    "ThreatWin",
    "TurnedRectangle",
    "Verdict",
    "__version__",
    "chessboard_swaps",
    "fit",
    "forced_win",
    "largest_box",
    "largest_circle",
    "largest_rectangle",
    "largest_square",
    "read_games",
    "read_grid",
    "replay",
    "solve",
    "stream",
    "trim",
    "write_games",
]
