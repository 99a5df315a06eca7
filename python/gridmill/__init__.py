"""Largest squares and rectangles, chessboard swaps and five-in-a-row verdicts.

>>> import gridmill
>>> gridmill.largest_square([[0, 1, 1], [1, 1, 1]]).side
2
"""

from ._arrays import Rectangle, Square, Swaps, chessboard_swaps, largest_rectangle, largest_square
from ._games import Verdict, replay
from ._native import VERSION as __version__
from ._tables import solve

__all__ = [
    "Rectangle",
    "Square",
    "Swaps",
    "Verdict",
    "__version__",
    "chessboard_swaps",
    "largest_rectangle",
    "largest_square",
    "replay",
    "solve",
]
