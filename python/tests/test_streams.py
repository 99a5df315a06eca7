import pickle
from pathlib import Path

import gridmill
import numpy as np
import pytest


def test_a_stream_gives_the_rows_of_solve_and_then_the_summary(tmp_path: Path) -> None:
    np.save(tmp_path / "a.npy", np.ones((400, 400), bool))
    paths = [tmp_path / "a.npy", tmp_path / "gone.npy"]
    rows = gridmill.stream("fit", paths, size=1)
    assert rows.summary is None
    batches = list(rows)
    table = gridmill.solve("fit", paths, size=1)
    assert len(batches) > 1 and table.equals(type(table).from_batches(batches))
    assert rows.summary == gridmill.Summary.of(table)
    assert (gridmill.Summary.of(table).items, gridmill.Summary.of(table).failed) == (2, 1)


def test_a_stream_that_is_left_stops_its_job(tmp_path: Path) -> None:
    (tmp_path / "a.pbm").write_bytes(b"P4 40000 400\n" + b"\xff" * 2_000_000)
    with gridmill.stream("fit", tmp_path, size=1) as rows:
        assert next(rows)["left"][1].as_py() == 1
    with pytest.raises(RuntimeError, match="stopped"):
        next(rows)


def test_a_grid_keeps_its_place_on_the_map(datasets: Path) -> None:
    floor = gridmill.read_grid(datasets / "grids/office.yaml")
    [row] = gridmill.solve("rect", datasets / "grids/office.yaml", world=True).to_pylist()
    assert floor.georef is not None
    corners = floor.georef.corners(gridmill.largest_rectangle(floor))
    assert corners[2] == pytest.approx((row["bottom_right_x"], row["bottom_right_y"]))
    assert floor.georef.cell(*floor.georef.point(3.5, 7.5)) == (3, 7)
    assert pickle.loads(pickle.dumps(floor)).georef == floor.georef
    assert floor[1:].georef is None
    assert type(floor.sum()) is np.int64 and type(~floor) is np.ndarray
