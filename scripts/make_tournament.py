#!/usr/bin/env python3
"""Plays datasets/tournament.zip: four simple engines, each pair with both colours in each round.

scripts/make_tournament.py datasets/tournament.zip
"""

import itertools
import random
import sys
import zipfile

Point = tuple[int, int]

SIZE = 15
LONGEST_GAME = 80
# How far each engine misjudges the worth of a point.
NOISE = {"engine-a": 0.1, "engine-b": 0.5, "engine-c": 0.9, "engine-d": 1.4}
# A round's first three moves, as columns and rows from 0: D4, I7, D11 and I3.
OPENINGS = [
    [(7, 7), (7, 8), (8, 8)],
    [(7, 7), (8, 8), (8, 6)],
    [(7, 7), (7, 8), (7, 5)],
    [(7, 7), (8, 8), (9, 7)],
]
# The worth of a point for five points in line, by the stones of one colour that they hold.
ATTACK = [1, 8, 60, 400, 10**8]
DEFENCE = [0, 6, 50, 700, 10**6]
WINDOWS = [
    [(x + step * dx, y + step * dy) for step in range(5)]
    for x, y in itertools.product(range(SIZE), repeat=2)
    for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)]
    if x + 4 * dx < SIZE and 0 <= y + 4 * dy < SIZE
]


def choose(own: set[Point], other: set[Point], noise: float, chance: random.Random) -> Point:
    worth: dict[Point, int] = {}
    for window in WINDOWS:
        mine, theirs = len(own.intersection(window)), len(other.intersection(window))
        gain = (0 if theirs else ATTACK[mine]) + (0 if mine else DEFENCE[theirs])
        for point in window:
            if point not in own and point not in other:
                worth[point] = worth.get(point, 0) + gain
    return max(worth, key=lambda point: worth[point] * (1 + noise * chance.random()))


def play(
    players: tuple[str, str], opening: list[Point], chance: random.Random
) -> tuple[list[Point], str]:
    moves = list(opening)
    while len(moves) < LONGEST_GAME:
        side = len(moves) % 2
        own, other = set(moves[side::2]), set(moves[1 - side :: 2])
        moves.append(choose(own, other, NOISE[players[side]], chance))
        own.add(moves[-1])
        if any(own.issuperset(window) for window in WINDOWS):
            return moves, "BW"[side] + "+"
    return moves, "0"


def sgf(players: tuple[str, str], moves: list[Point], result: str) -> str:
    nodes = "".join(
        f";{'BW'[ply % 2]}[{chr(97 + x)}{chr(97 + SIZE - 1 - y)}]"
        for ply, (x, y) in enumerate(moves)
    )
    facts = f"EV[Example cup]PB[{players[0]}]PW[{players[1]}]RE[{result}]"
    return f"(;GM[4]FF[4]SZ[{SIZE}]RU[freestyle]{facts}{nodes})\n"


def main() -> None:
    chance = random.Random(1)
    with zipfile.ZipFile(sys.argv[1], "w") as archive:
        for number, opening in enumerate(OPENINGS, 1):
            pairs = itertools.permutations(NOISE, 2)
            games = "".join(sgf(pair, *play(pair, opening, chance)) for pair in pairs)
            archive.writestr(zipfile.ZipInfo(f"round-{number}.sgf"), games, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
