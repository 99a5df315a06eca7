from dataclasses import astuple

import gridmill
import numpy as np
import pytest

FIVE = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2), (0, 3), (1, 3), (0, 4)]


@pytest.mark.parametrize("moves", [FIVE, np.array(FIVE), "a1a2 B1,b2 c1 c2 d1 d2 e1"])
def test_moves_come_as_pairs_or_text(moves):
    assert astuple(gridmill.replay(moves)) == ("standard", 15, 9, 9, "black", "five", None)


def test_rule_size_and_passes_count():
    cross = "f6 -- g6 -- h7 -- h8 -- h6"
    assert gridmill.replay(cross).ply == -1
    assert gridmill.replay(cross, rule="renju").reason == "double-three"
    assert gridmill.replay([None, (7, 7)], size=7).winner == "black"
    assert gridmill.replay([(-1, 0)]).reason == "off-board"


@pytest.mark.parametrize(
    ("moves", "options", "words"),
    [
        ("h8 ?", {}, "such as h8"),
        ([(1, 2, 3)], {}, "move 1"),
        (FIVE, {"rule": "go"}, "rule"),
        (FIVE, {"size": 99}, "32"),
    ],
)
def test_bad_input_says_what_is_wrong(moves, options, words):
    with pytest.raises(ValueError, match=words):
        gridmill.replay(moves, **options)
