import dataclasses
from pathlib import Path

import gridmill
import numpy as np
import pytest


def test_games_read_back_as_they_were_written(datasets: Path, tmp_path: Path) -> None:
    games = list(gridmill.read_games(datasets / "games"))
    assert gridmill.write_games(games, tmp_path / "a.sgf") == len(games)
    for game, read in zip(games, gridmill.read_games(tmp_path / "a.sgf"), strict=True):
        assert dataclasses.replace(read, path=game.path, item=game.item) == game
    with pytest.raises(ValueError, match="does not keep"):
        gridmill.write_games(games, tmp_path / "a.moves")
    assert not (tmp_path / "a.moves").exists()


def test_numpy_reads_training_data(tmp_path: Path) -> None:
    (tmp_path / "a.moves").write_text("white h8 a2 --\nh8\ndraw b1\n")
    with pytest.warns(UserWarning, match="1 game has no result"):
        assert gridmill.write_games(tmp_path / "a.moves", tmp_path / "a.npz") == 2
    with np.load(tmp_path / "a.npz") as data:
        assert data["moves"].tolist() == [[7, 7], [1, 0], [-1, -1], [0, 1]]
        assert data["results"].tolist() == [-1, 1, -1, 0]
        assert data["games"].tolist() == [0, 0, 0, 1]
        boards = data["boards"]
    assert (boards.dtype, boards.shape) == (np.int8, (4, 15, 15))
    assert (boards[2, 7, 7], boards[2, 1, 0], np.count_nonzero(boards)) == (1, -1, 3)


def test_solve_counts_by_a_key(datasets: Path) -> None:
    table = gridmill.solve("omok", datasets / "tournament.zip", by="rule")
    assert table.column_names == ["rule", "games", "black", "white", "draws"]
