from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._fit import Window
from ._options import Spelt
from ._read import Game
from ._view import Split, View, VolumeView

VERSION: str
DEFAULT_DEPTH: int
DEFAULT_NODES: int

_Answer = TypeVar("_Answer")

# Each part's label, region and cells with its answer. Without a split, the grid is the one part.
_Answers: TypeAlias = list[tuple[tuple[int | None, int | None, int], _Answer]]
# The coordinates of some polygons, and their system.
_Polygons: TypeAlias = tuple[list[Any], str | None]
# The area, radius or `fits`; the bound; the length, breadth and angle; the centre and the rim.
_Found: TypeAlias = tuple[float, float, list[float], tuple[list[float], list[list[float]]] | None]
_Points: TypeAlias = Sequence[tuple[int, ...] | None]

def squares(
    view: View, split: Split | None, top: int, count: bool
) -> _Answers[tuple[list[tuple[int, int, int]], int | None]]: ...
def rectangles(
    view: View,
    split: Split | None,
    top: int,
    shapes: tuple[Sequence[int], Sequence[int] | None, bool, bool],
) -> _Answers[list[tuple[int, int, int, int]]]: ...
def bounding_boxes(
    view: View, split: Split | None
) -> _Answers[tuple[int, int, int, int] | None]: ...
def circles(view: View, split: Split | None) -> _Answers[tuple[int, int, int] | None]: ...
def count_places(view: View, split: Split | None, window: Window) -> _Answers[int]: ...
def places(
    view: View,
    split: Split | None,
    window: Window,
    sample: tuple[int, int] | None,
    nearest: Sequence[int] | None,
) -> _Answers[NDArray[np.int64]]: ...
def boxes(
    view: VolumeView, split: Split | None, cube: bool, least: Sequence[int]
) -> _Answers[tuple[tuple[int, int, int], tuple[int, int, int]] | None]: ...
def count_box_places(view: VolumeView, split: Split | None, window: Window) -> _Answers[int]: ...
def box_places(
    view: VolumeView, split: Split | None, window: Window, sample: tuple[int, int] | None
) -> _Answers[NDArray[np.int64]]: ...
def chessboard_swaps(
    view: View, plan: bool
) -> tuple[tuple[int, int] | None, tuple[int, int] | None, str | None]: ...
def in_polygons(
    job: str, polygons: _Polygons, excluded: _Polygons, options: Spelt
) -> list[list[_Found]]: ...
def in_cells(
    job: str, view: View, split: Split | None, options: Spelt
) -> _Answers[list[_Found]]: ...
def parse_moves(text: str) -> list[tuple[int, int] | None]: ...
def move_string(points: _Points) -> str: ...
def replay(points: _Points, rule: str, size: int) -> tuple[str, int | None, str, str]: ...
def forced_win(
    points: _Points, rule: str, size: int, nodes: int, depth: int | None
) -> tuple[str, int, str, int, str, str]: ...
def read_grid(
    path: str, item: int, options: Spelt
) -> tuple[NDArray[np.bool_], tuple[Any, str | None] | None, list[str]]: ...

class GameReader:
    def __init__(self, paths: Sequence[str], options: Spelt) -> None: ...
    def next_game(self) -> tuple[tuple[Any, ...], list[str]] | Exception | None: ...

class RunningBatch:
    fields: list[tuple[str, str]]
    def __init__(
        self, job: str, paths: Sequence[str], found: Sequence[str], options: Spelt
    ) -> None: ...
    def next_message(self) -> str | tuple[int, list[list[NDArray[Any]]]] | list[int]: ...
    def close(self) -> None: ...

def write_games(
    output: str,
    games: Sequence[Game],
    paths: Sequence[str],
    options: Spelt,
    unique: bool,
    force: bool,
) -> tuple[int, list[str]]: ...
def files(
    job: str, paths: Sequence[str], options: Spelt
) -> tuple[list[tuple[str, int, bool]], bool]: ...
def jobs() -> list[str]: ...
def keywords(taker: str) -> list[tuple[str, str | None, str, list[str], bool, bool]]: ...
def main(arguments: Sequence[str]) -> int: ...
