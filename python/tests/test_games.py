from dataclasses import astuple

import gridmill
import numpy as np
import pytest

FIVE = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2), (0, 3), (1, 3), (0, 4)]


@pytest.mark.parametrize("moves", [FIVE, np.array(FIVE), "a1a2 B1,b2 c1\xa0c2 d1 d2 e1"])
def test_moves_come_as_pairs_or_text(moves):
    assert astuple(gridmill.replay(moves)) == ("standard", 15, 9, 9, "black", "five")


def test_move_strings_are_those_of_the_command():
    assert gridmill.replay("1. h8 h9 2. pass i9").moves == 4
    assert gridmill.replay("af32", size=32).reason == "unfinished"
    assert gridmill.replay("af33", size=32).reason == "off-board"


def test_a_forced_win_has_a_line_that_wins():
    game = "h8 g8 i8 a1 j8 o1 k9 a15 k10 o15"
    won = gridmill.forced_win(game, rule="Freestyle")
    assert astuple(won) == ("freestyle", 15, 10, "black", 3, "k8 l8 " + won.line[6:])
    assert gridmill.forced_win(f"{game} {won.line} pass").length == 1
    assert astuple(gridmill.forced_win([(7, 7)])) == ("standard", 15, 1, "white", 0, None)
    assert gridmill.forced_win(game, nodes=1).length == -1


def test_threes_win_where_fours_do_not(tmp_path):
    game = "f8 a1 g8 a15 h6 o1 h7 o15"
    assert gridmill.forced_win(game).length == 0
    won = gridmill.forced_win(game, threes=True, depth=3)
    assert (won.kind, won.length, won.line[:2]) == ("threes", 3, "h8")
    assert gridmill.forced_win(game, "renju", threes=True, depth=3).length == 0
    with pytest.raises(ValueError, match="threes"):
        gridmill.forced_win(game, depth=3)
    (tmp_path / "a.moves").write_text(game)
    puzzles = tmp_path / "puzzles.sgf"
    gridmill.solve("forced", tmp_path / "a.moves", threes=True, depth=3, puzzles=puzzles)
    assert "win in 3, by threes" in puzzles.read_text()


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
@pytest.mark.parametrize("function", [gridmill.replay, gridmill.forced_win])
def test_bad_input_says_what_is_wrong(function, moves, options, words):
    with pytest.raises(ValueError, match=words):
        function(moves, **options)
