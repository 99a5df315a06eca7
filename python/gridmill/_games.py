"""The referee and the search for forced wins, on one game."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from . import _native
from ._checks import at_least

Moves = str | Iterable[str | Sequence[int] | None]


@dataclass(frozen=True)
class Verdict:
    """How a game ended. `ply` counts from 1, and is -1 if nothing decided the game."""

    rule: str
    size: int
    moves: int
    ply: int
    winner: str
    reason: str


@dataclass(frozen=True)
class ForcedWin:
    """The shortest win by continuous fours for the side to move after `ply` moves.

    `length` counts the attacker's moves, the five included. It is 0 if there is no such win and -1
    if the nodes ran out, and then `line`, a move string, is None.
    """

    rule: str
    size: int
    ply: int
    attacker: str
    length: int
    line: str | None


@dataclass(frozen=True)
class ThreatWin(ForcedWin):
    """The result of a search with `threes`. `kind` is "fours" if they win, and else "threes".

    By threes, `length` is the most moves that the proof found needs, and need not be the least.
    """

    kind: str


def points_of(moves: Moves) -> list[tuple[int, ...] | None]:
    points: list[tuple[int, ...] | None] = []
    for move in [moves] if isinstance(moves, str) else moves:
        if isinstance(move, str):
            # The parser knows only ASCII's spaces.
            points += _native.parse_moves(" ".join(move.split()))
        elif move is None or (hasattr(move, "__len__") and len(move) == 2):
            points.append(None if move is None else tuple(move))
        else:
            raise ValueError(f"move {len(points) + 1} is not a (row, col) pair: {move!r}")
    return points


def replay(moves: Moves, rule: str = "standard", size: int = 15) -> Verdict:
    """Replays a game in which black moves first.

    `moves` is a string such as "h8 h9 i8", or a sequence of such strings, of (row, col) pairs
    counted from 0, and of None for a pass.
    """
    points = points_of(moves)
    rule, ply, winner, reason = _native.replay(points, rule, size)
    return Verdict(rule, size, len(points), ply or -1, winner, reason)


def forced_win(
    moves: Moves,
    rule: str = "standard",
    size: int = 15,
    *,
    nodes: int = _native.DEFAULT_NODES,
    threes: bool = False,
    depth: int = _native.DEFAULT_DEPTH,
) -> ForcedWin:
    """Searches a game's last undecided position, visiting at most `nodes` others.

    `moves` is as for `replay`. With `threes`, the result is a `ThreatWin`: where no fours win, it
    seeks a win by threats of at most `depth` attacker moves.
    """
    if depth != _native.DEFAULT_DEPTH and not threes:
        raise ValueError("depth needs threes=True")
    limits = at_least(1, "nodes", nodes), at_least(1, "depth", depth) if threes else None
    found = _native.forced_win(points_of(moves), rule, size, *limits)
    rule, ply, attacker, length, line, kind = found
    row = rule, size, ply, attacker, length, line or None
    return ThreatWin(*row, kind) if threes else ForcedWin(*row)
