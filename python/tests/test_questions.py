"""Circles, places and parts, against their definitions."""

from dataclasses import asdict

import gridmill
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

CELLS = np.random.default_rng(1).random((30, 70)) < 0.93

LABELS = np.array(
    [
        [2, 2, 0, 1, 1, 1],
        [2, 2, 7, 1, 1, 1],
        [0, 0, 0, 0, 0, 0],
        [1, 0, 2, 2, 2, 2],
    ]
)

# The label, region and a box of the cells of each part, in order.
PARTS = {
    "label": [(1, None, np.s_[:]), (2, None, np.s_[:]), (7, None, np.s_[:])],
    "label,region": [
        (1, 1, np.s_[:2]),
        (1, 2, np.s_[3]),
        (2, 1, np.s_[:2]),
        (2, 2, np.s_[3]),
        (7, 1, np.s_[:]),
    ],
    "region": [(None, 1, np.s_[:2]), (None, 2, np.s_[3, 0]), (None, 3, np.s_[3, 2:])],
}


def test_the_circle_is_around_the_cell_farthest_from_a_clear_one():
    clear = np.argwhere(~np.pad(CELLS, 1)) - 1
    cells = np.argwhere(CELLS)
    squared = ((cells[:, None] - clear) ** 2).sum(2).min(1)
    found = gridmill.largest_circle(CELLS)
    assert (found.squared, found.row, found.col) == (squared.max(), *cells[squared.argmax()])
    assert found.radius == np.sqrt(squared.max())
    assert gridmill.largest_circle(np.ones((5, 7))).slices == np.s_[0:5, 0:5]
    nothing = gridmill.largest_circle([[0]])
    assert (nothing.radius, nothing.row, nothing.slices) == (0, None, np.s_[0:0, 0:0])


def places(size, least):
    return np.argwhere(sliding_window_view(CELLS, size).sum((2, 3)) >= least).tolist()


def test_fit_gives_every_place():
    every = places((3, 5), 15)
    assert gridmill.fit(CELLS, (3, 5)).tolist() == every
    assert gridmill.fit(CELLS, (3, 5), count=True) == len(every)
    assert gridmill.fit(CELLS, (2, 5), share=0.9).tolist() == places((2, 5), 9)
    strided = [[top, left] for top, left in every if top % 2 == left % 3 == 0]
    assert gridmill.fit(CELLS, (3, 5), stride=(2, 3)).tolist() == strided
    both = [[*place, 3, 5] for place in every] + [[*place, 5, 3] for place in places((5, 3), 15)]
    assert gridmill.fit(CELLS, (3, 5), either_way=True).tolist() == sorted(both)
    assert gridmill.fit(CELLS, 31).shape == (0, 2)


def test_fit_chooses_among_the_places():
    every = places((3, 5), 15)
    nearest = min(every, key=lambda place: (place[0] + 1 - 9) ** 2 + (place[1] + 2 - 40) ** 2)
    assert gridmill.fit(CELLS, (3, 5), nearest=(9, 40)).tolist() == [nearest]
    drawn = gridmill.fit(CELLS, (3, 5), sample=20, seed=4).tolist()
    assert len(drawn) == 20
    assert drawn == [place for place in every if place in drawn]
    assert drawn == gridmill.fit(CELLS, (3, 5), sample=20, seed=4, threads=1).tolist()
    assert drawn != gridmill.fit(CELLS, (3, 5), sample=20, seed=5).tolist()


@pytest.mark.parametrize(
    ("size", "options", "words"),
    [
        ((0, 1), {}, "size"),
        ((1, 2, 3), {}, "size"),
        (2, {"stride": 0}, "stride"),
        (2, {"share": 1.5}, "share"),
        (2, {"count": True, "sample": 3}, "only one"),
    ],
)
def test_fit_says_what_is_wrong(size, options, words):
    with pytest.raises(ValueError, match=words):
        gridmill.fit(CELLS, size, **options)


def parts(each):
    for label, region, box in PARTS[each]:
        alone = np.zeros(LABELS.shape, bool)
        alone[box] = LABELS[box] == label if label else LABELS[box]
        yield {"label": label, "region": region, "cells": alone.sum()}, alone


@pytest.mark.parametrize("each", PARTS)
def test_each_part_is_answered_as_if_it_were_alone(each):
    squares = [
        {**name, **asdict(square), "rank": rank}
        for name, alone in parts(each)
        for rank, square in enumerate(gridmill.largest_square(alone, top=2, count=True), 1)
    ]
    found = gridmill.largest_square(LABELS, each=each, top=2, count=True)
    assert list(map(asdict, found)) == squares

    rectangles = gridmill.largest_rectangle(LABELS, each=each, min_size=(1, 3))
    circles = gridmill.largest_circle(LABELS, each=each)
    fits = gridmill.fit(LABELS, (1, 2), each=each)
    counts = gridmill.fit(LABELS, (1, 2), each=each, count=True)
    answers = zip(parts(each), rectangles, circles, fits, counts, strict=True)
    for (name, alone), rectangle, circle, fit, count in answers:
        expected = gridmill.largest_rectangle(alone, min_size=(1, 3))
        assert asdict(rectangle) == {**name, **asdict(expected), "rank": 1}
        assert asdict(circle) == {**name, **asdict(gridmill.largest_circle(alone))}
        assert fit.places.tolist() == gridmill.fit(alone, (1, 2)).tolist()
        assert asdict(count) == {**name, "places": len(fit.places)}


def test_small_parts_are_left_out_and_the_rest_keep_their_numbers():
    found = gridmill.largest_square(LABELS, each="region", min_cells=4)
    assert [square.region for square in found] == [1, 3]
    assert gridmill.largest_square([[0]], each="region") == []


def test_labels_are_whole_and_a_masked_cell_has_none():
    labels = np.ma.masked_equal(LABELS.astype("f4").T, 7)
    found = gridmill.largest_square(labels, each="label", valid=True)
    assert [(square.label, square.cells) for square in found] == [(0, 8), (1, 7), (2, 8)]
    with pytest.raises(ValueError, match="whole"):
        gridmill.largest_square(LABELS / 2, each="label")


def test_a_rectangle_may_be_turned_or_loose():
    cells = np.ones((13, 24))
    assert gridmill.largest_rectangle(cells, aspect=(768, 1366)).area == 0
    assert gridmill.largest_rectangle(cells, aspect=(768, 1366), loose=True).area == 13 * 24
    assert gridmill.largest_rectangle(cells, min_size=(20, 2)).area == 0
    assert gridmill.largest_rectangle(cells, min_size=(20, 2), either_way=True).area == 13 * 24
