import tracemalloc
from dataclasses import astuple

import gridmill
import numpy as np
import pytest


def textbook_square(cells):
    sides = np.zeros(np.add(cells.shape, 1), int)
    for row, col in np.argwhere(cells):
        sides[row + 1, col + 1] = 1 + min(sides[row, col : col + 2].min(), sides[row + 1, col])
    side = sides.max()
    top, left = np.argwhere(sides == side)[0] - side
    return side, top, left, sides.sum()


def test_results_have_the_columns_of_the_tables():
    cells = [[0, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 1], [0, 0, 1, 0]]
    assert astuple(gridmill.largest_square(cells)) == (4, 4, 3, 9, 0, 1, None)
    assert astuple(gridmill.largest_rectangle(cells, min_size=(1, 4))) == (4, 4, 2, 4, 8, 1, 0)
    assert gridmill.largest_rectangle(cells, aspect=(4, 1)).left == 2
    assert astuple(gridmill.largest_square(np.zeros((0, 3)))) == (0, 3, 0, 0, None, None, None)

    board = [[0, 1, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1], [1, 0, 0, 1]]
    solved = gridmill.chessboard_swaps(board, plan=True)
    assert (solved.swaps, solved.row_swaps, len(solved.plan.split())) == (2, 1, 2)
    assert gridmill.chessboard_swaps([[1, 0], [1, 0]]).reason == "balance"
    assert astuple(gridmill.chessboard_swaps([[1, 0], [0, 0]]))[5:8] == ("pattern", 1, 1)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i2", "<u4", "i8", "f2", ">f4", "f8"])
def test_every_layout_gives_the_textbook_answer(dtype):
    cells = (np.random.default_rng(1).random((45, 70)) < 0.9).astype(dtype)
    repeated = np.broadcast_to(cells[0], (9, 70))
    for view in cells, cells.T, cells[::-1], cells[3::2, ::-3], cells[:, 5:6], repeated:
        found = gridmill.largest_square(view, count=True)
        assert (found.side, found.top, found.left, found.squares) == textbook_square(view)


def test_the_cell_rule():
    cells = np.array([[0, 2, 2], [np.nan, 2, 5]])
    rules = [{}, {"threshold": 3}, {"value": [0, 2]}, {"valid": True}, {"invert": True}]
    counts = [gridmill.largest_square(cells, count=True, **rule).squares for rule in rules]
    assert counts == [5, 1, 4, 6, 1]
    rules = [{"below": 5}, {"threshold": 2, "below": 5}, {"value": [0, 5], "at": (1, 2)}]
    counts = [gridmill.largest_square(cells, count=True, **rule).squares for rule in rules]
    assert counts == [4, 3, 1]
    large = np.array([[2**63 + 1, 2**63]], np.uint64)
    assert gridmill.largest_square(large, value=2**63).left == 1


@pytest.mark.parametrize("rule", [{}, {"invert": True}, {"valid": True}, {"threshold": 1}])
def test_masked_cells_are_never_set(rule):
    random = np.random.default_rng(2)
    values = random.random((40, 90)) < (0.05 if "invert" in rule else 0.95)
    masked = np.ma.array(values.astype("u2"), mask=random.random(values.shape) < 0.05)
    for view in masked, masked.T, masked[::-2, 3:], np.ma.array(masked.data):
        passes = "valid" in rule or (view.data != 0) != ("invert" in rule)
        found = gridmill.largest_square(view, count=True, **rule)
        expected = textbook_square(passes & ~np.ma.getmaskarray(view))
        assert (found.side, found.top, found.left, found.squares) == expected


@pytest.mark.parametrize("solver", [gridmill.largest_square, gridmill.largest_rectangle])
def test_top_takes_the_largest_of_what_is_left(solver):
    cells = np.random.default_rng(3).random((20, 30)) < 0.8
    ranked = solver(cells, top=1000)
    assert ranked[:1] == solver(cells, top=1)
    for found in ranked:
        assert found == solver(cells)
        assert cells[found.slices].sum() == cells[found.slices].size == found.area
        cells[found.slices] = False
    assert solver(cells, top=2) == []
    assert cells[solver(cells).slices].shape == (0, 0)


def test_arrays_and_memmaps_are_not_copied(tmp_path):
    np.save(tmp_path / "cells.npy", np.ones((3000, 3000), bool))
    mapped = np.load(tmp_path / "cells.npy", mmap_mode="r")
    for cells in mapped, mapped.T, np.array(mapped):
        tracemalloc.start()
        assert gridmill.largest_square(cells).side == 3000
        assert tracemalloc.get_traced_memory()[1] < cells.nbytes / 8
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("array", "options", "error", "words"),
    [
        ([1, 0], {}, ValueError, "2-D"),
        ([["a"]], {}, TypeError, "integers"),
        (np.ones((2, 2), complex), {}, TypeError, "complex"),
        ([[1]], {"top": 0}, ValueError, "top"),
        ([[1]], {"top": 1.5}, TypeError, "top"),
        ([[1]], {"each": "colour"}, ValueError, "each"),
        ([[1]], {"min_cells": 3}, ValueError, "min_cells needs each"),
        ([[1]], {"threshold": 1, "valid": True}, ValueError, "threshold cannot go with valid"),
        ([[1]], {"treshold": 1}, TypeError, "treshold"),
        (np.broadcast_to(True, (1, 2**40)), {}, ValueError, "limit"),
    ],
)
def test_bad_input_says_what_is_wrong(array, options, error, words):
    with pytest.raises(error, match=words):
        gridmill.largest_square(array, **options)
