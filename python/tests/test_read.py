import gridmill
import numpy as np
import pytest


@pytest.mark.parametrize("order", ["C", "F"])
def test_read_grid_gives_the_set_cells(tmp_path, order):
    values = np.random.default_rng(1).integers(0, 4, (2, 21, 75), np.uint8)
    np.save(tmp_path / "stack.npy", np.asarray(values, order=order))
    cells = gridmill.read_grid(tmp_path / "stack.npy")
    assert cells.dtype == bool and cells.flags.writeable
    assert np.array_equal(cells, values[0] != 0)
    chosen = gridmill.read_grid(tmp_path / "stack.npy", 1, value=[1, 3], invert=True)
    assert np.array_equal(chosen, values[1] % 2 == 0)


def test_read_grid_chooses_cells(tmp_path):
    values, inside, outside = np.random.default_rng(3).integers(0, 9, (3, 2, 20, 30), np.uint8)
    np.save(tmp_path / "values.npy", values)
    np.save(tmp_path / "inside.npy", inside[0])
    np.save(tmp_path / "outside.npy", outside[0] > 7)
    others = {"within": tmp_path / "inside.npy", "exclude": [tmp_path / "outside.npy"]}
    cells = gridmill.read_grid(
        tmp_path / "values.npy", below=7, common=True, window=(2, 3, 10, 20), **others
    )
    box = np.pad(np.ones((10, 20), bool), [(2, 8), (3, 7)])
    assert np.array_equal(cells, (values < 7).all(0) & (inside[0] > 0) & (outside[0] <= 7) & box)


def test_a_grid_is_unpacked_in_pieces(tmp_path):
    bits = np.random.default_rng(2).integers(0, 256, (2100, 256), np.uint8)
    (tmp_path / "bits").write_bytes(bits.tobytes())
    cells = gridmill.read_grid(tmp_path / "bits", raw="2100x2048:bit")
    assert np.array_equal(np.packbits(cells, axis=1), bits)


@pytest.mark.parametrize(
    ("path", "options", "error", "words"),
    [
        ("gone.png", {}, FileNotFoundError, "gone.png"),
        ("grids", {}, ValueError, "several"),
        ("games/renju.sgf", {}, ValueError, "renju.sgf"),
        ("grids/ring.pbm", {"item": 1}, ValueError, "no item 1"),
        ("grids/ring.pbm", {"top": 1}, ValueError, "read_grid has no option 'top'"),
    ],
)
def test_read_grid_says_what_is_wrong(datasets, path, options, error, words):
    with pytest.raises(error, match=words):
        gridmill.read_grid(datasets / path, **options)


def test_records_replay_as_the_table_says(datasets):
    rows = gridmill.solve("omok", datasets, details=True).to_pylist()
    assert len(rows) > 10
    for game, row in zip(gridmill.read_games(datasets), rows, strict=True):
        stated = ["path", "item", "rule", "size", "recorded", "black", "white", "date"]
        assert [getattr(game, name) for name in stated] == [row[name] for name in stated]
        verdict = gridmill.replay(game.moves, game.rule, game.size)
        assert (verdict.ply, verdict.reason) == (row["ply"], row["reason"])


def test_a_bad_game_costs_no_other(tmp_path):
    path = tmp_path / "games.moves"
    path.write_text("h8 pass a99\nh8 ?\n" + "b1\n" * 3000)
    games = gridmill.read_games(path, rule="renju", size=15)
    first = next(games)
    assert (first.moves, first.rule) == ([(7, 7), None, (-1, -1)], "renju")
    with pytest.raises(ValueError, match="games.moves.*line 2"):
        next(games)
    assert [game.item for game in games] == list(range(2, 3002))
    with pytest.warns(UserWarning, match="line 2"):
        assert len(list(gridmill.read_games(path, size=15, errors="warn"))) == 3001


def test_read_games_chooses_games(tmp_path):
    path = tmp_path / "games.moves"
    path.write_text("h8 h9\nh8 i9\nh8 g8 a1\n")
    assert [game.item for game in gridmill.read_games(path, position=[(7, 7), (7, 8)])] == [0, 2]
    (tmp_path / "chosen.csv").write_text(f"path,item\n{path},1\n")
    assert [game.item for game in gridmill.read_games(path, select=tmp_path / "chosen.csv")] == [1]


def test_a_file_is_opened_when_its_turn_comes(tmp_path):
    (tmp_path / "a.moves").write_text("h8\n" * 3000)
    (tmp_path / "b.moves").write_text("h8\n")
    games = gridmill.read_games(tmp_path)
    next(games)
    (tmp_path / "b.moves").unlink()
    with pytest.raises(OSError, match="b.moves"):
        list(games)
