"""The referee for one game."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from . import _native

_TOKEN = re.compile(r"(pass|--)|([a-z])([0-9]{1,3})|([^\s,;_])")


@dataclass(frozen=True)
class Verdict:
    """How a game ended. `ply` counts from 1, and is -1 if nothing decided the game."""

    rule: str
    size: int
    moves: int
    ply: int
    winner: str
    reason: str
    recorded: str | None = None


def _points(text: str) -> list[Sequence[int] | None]:
    points: list[Sequence[int] | None] = []
    for token in _TOKEN.finditer(text.lower()):
        passed, letter, number, stray = token.groups()
        if stray:
            raise ValueError(f"expected a move such as h8 at {text[token.start() :][:10]!r}")
        points.append(None if passed else (int(number) - 1, ord(letter) - ord("a")))
    return points


def replay(
    moves: str | Iterable[str | Sequence[int] | None], rule: str = "standard", size: int = 15
) -> Verdict:
    """Replays a game in which black moves first.

    `moves` is a string such as "h8 h9 i8", or a sequence of such strings, of (row, col) pairs
    counted from 0, and of None for a pass.
    """
    points: list[Sequence[int] | None] = []
    for move in [moves] if isinstance(moves, str) else moves:
        if isinstance(move, str):
            points += _points(move)
        elif move is None or (hasattr(move, "__len__") and len(move) == 2):
            points.append(None if move is None else tuple(move))
        else:
            raise ValueError(f"move {len(points) + 1} is not a (row, col) pair: {move!r}")
    rule, ply, winner, reason = _native.replay(points, rule, size)
    return Verdict(rule, size, len(points), ply or -1, winner, reason)
