#!/usr/bin/env python3
"""Times other Python tools beside gridmill on the same arrays, and prints a Markdown table.

    pip install . numba opencv-python-headless scipy largestinteriorrectangle
    scripts/peers.py

Times are the best of three on the wall clock, with the array in memory and after any compilation.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import cv2
import gridmill
import largestinteriorrectangle
import numba
import numpy as np
import scipy.ndimage
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Solver = Callable[[], int]


def square_by_rows(mask: Mask) -> int:
    sides = np.zeros(mask.shape[1] + 1, np.int32)
    best = 0
    for row in mask:
        diagonal = 0
        for col in range(len(row)):
            above = sides[col + 1]
            sides[col + 1] = min(diagonal, above, sides[col]) + 1 if row[col] else 0
            diagonal = above
            best = max(best, sides[col + 1])
    return best


def rectangle_by_stack(mask: Mask) -> int:
    # A lower sentinel stands at each end.
    heights = np.zeros(mask.shape[1] + 2, np.int64)
    heights[0] = -1
    rising = np.zeros(len(heights), np.int64)
    best = 0
    for row in mask:
        for col in range(len(row)):
            heights[col + 1] = (heights[col + 1] + 1) * row[col]
        depth = 0
        for col in range(1, len(heights)):
            while heights[rising[depth]] >= heights[col]:
                depth -= 1
                best = max(best, heights[rising[depth + 1]] * (col - rising[depth] - 1))
            depth += 1
            rising[depth] = col
    return best


def masks(side: int) -> dict[str, Mask]:
    offsets = 2 * np.arange(side) + 1 - side
    return {
        "random": np.random.default_rng(1).random((side, side), np.float32) < 0.99,
        "disc": np.add.outer(offsets**2, offsets**2) <= side**2,
    }


def square_solvers(mask: Mask) -> dict[str, Solver]:
    compiled = numba.njit(square_by_rows)
    framed = np.pad(mask, 1).view(np.uint8)

    def odd_side(distances: Any) -> int:
        return 2 * int(distances.max()) - 1

    return {
        "gridmill": lambda: gridmill.largest_square(mask).side,
        "gridmill, one thread": lambda: gridmill.largest_square(mask, threads=1).side,
        "numba, textbook DP": lambda: int(compiled(mask)),
        "OpenCV distance transform": lambda: odd_side(cv2.distanceTransform(framed, cv2.DIST_C, 3)),
        "SciPy distance transform": lambda: odd_side(scipy.ndimage.distance_transform_cdt(framed)),
    }


def rectangle_solvers(mask: Mask, with_slow: bool) -> dict[str, Solver]:
    compiled = numba.njit(rectangle_by_stack)
    solvers: dict[str, Solver] = {
        "gridmill": lambda: gridmill.largest_rectangle(mask).area,
        "gridmill, one thread": lambda: gridmill.largest_rectangle(mask, threads=1).area,
        "numba, histogram stack": lambda: int(compiled(mask)),
    }
    if with_slow:
        contours, _ = cv2.findContours(
            mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        outline = max(contours, key=len)[:, 0, :]

        def area(*inputs: Any) -> int:
            return int(np.prod(largestinteriorrectangle.lir(*inputs)[2:]))

        solvers["largestinteriorrectangle, contour"] = lambda: area(mask, outline)
        solvers["largestinteriorrectangle"] = lambda: area(mask)
    return solvers


def other_solvers(mask: Mask) -> dict[str, dict[str, Solver]]:
    """Each question's solvers: the squared radius, and the places where 64x64 cells fit."""
    framed = np.pad(mask, 1).view(np.uint8)
    window = np.ones((64, 64), np.uint8)

    def squared_radius() -> int:
        distances = cv2.distanceTransform(framed, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return round(float(distances.max()) ** 2)

    def places() -> int:
        eroded = cv2.erode(framed, window, borderValue=0)
        return len(np.argwhere(eroded))

    return {
        "circle": {
            "gridmill": lambda: gridmill.largest_circle(mask).squared,
            "OpenCV distance transform": squared_radius,
        },
        "fit": {"gridmill": lambda: len(gridmill.fit(mask, (64, 64))), "OpenCV erode": places},
    }


def report(case: str, solvers: dict[str, Solver]) -> None:
    best = dict.fromkeys(solvers, float("inf"))
    answers = {name: solve() for name, solve in solvers.items()}
    for _ in range(3):
        for name, solve in solvers.items():
            started = time.perf_counter()
            solve()
            best[name] = min(best[name], time.perf_counter() - started)
    for name, seconds in best.items():
        ratio = seconds / best["gridmill"]
        print(
            f"| {case} | {name} | {answers[name]} | {seconds * 1e3:.1f} | {ratio:.1f} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--side", type=int, default=8192)
    parser.add_argument("--slow-side", type=int, default=512, help="for largestinteriorrectangle")
    arguments = parser.parse_args()

    print("| Input | Solver | Answer | ms | Times gridmill |\n|---|---|--:|--:|--:|")
    for name, mask in masks(arguments.side).items():
        report(f"square, {name} {len(mask)}", square_solvers(mask))
        report(f"rect, {name} {len(mask)}", rectangle_solvers(mask, with_slow=False))
        for question, solvers in other_solvers(mask).items():
            report(f"{question}, {name} {len(mask)}", solvers)
    for name, mask in masks(arguments.slow_side).items():
        report(f"rect, {name} {len(mask)}", rectangle_solvers(mask, with_slow=True))


if __name__ == "__main__":
    main()
