import json
import math

import gridmill
import numpy as np
import pytest

PLOT = {"type": "Polygon", "coordinates": [[(0, 3), (4, 0), (10, 8), (6, 11), (0, 3)]]}


def box(left, low, right, high):
    ring = [(left, low, 9), (right, low, 9), (right, high, 9), (left, high, 9)]
    return {"type": "Polygon", "coordinates": [ring]}


class Described:
    __geo_interface__ = PLOT


def test_a_polygon_gives_one_result_and_a_list_gives_a_list():
    found = gridmill.largest_rectangle(Described())
    assert (found.length, found.breadth) == pytest.approx((10, 5))
    assert found.angle == pytest.approx(math.degrees(math.atan2(4, 3)))
    assert 0.99 * found.bound <= found.area <= found.bound
    assert np.allclose(sorted(found.corners), [(0, 3), (4, 0), (6, 11), (10, 8)])
    assert gridmill.largest_rectangle(found).area == pytest.approx(50)
    squares = gridmill.largest_square([PLOT, None, box(0, 0, 2, 3)])
    assert [each.area for each in squares] == pytest.approx([25, 0, 4])
    assert squares[1].centre_x is None and squares[1].corners == ()


def test_keywords_are_the_flags():
    room = box(0, 0, 20, 10)
    assert gridmill.largest_rectangle(room, exclude=box(15, -5, 30, 30)).area == 150
    assert gridmill.largest_rectangle(room, margin=0.5, aspect=(1, 1)).area == pytest.approx(81)
    assert gridmill.largest_rectangle(room, min_size=(10.5, 11), top=2) == []
    assert [each.rank for each in gridmill.largest_circle(room, top=3)] == [1, 2, 3]
    assert gridmill.fit(room, (21, 0.5)).fits == 1
    assert gridmill.fit(room, (21, 0.5), angle=0).fits == 0
    assert gridmill.fit(room, (2, 1), nearest=(7, 4)).centre_x == pytest.approx(7)
    for wrong in [{"tolerance": 2}, {"threshold": 1}, {"each": "label"}, {"angle": "steep"}]:
        with pytest.raises(ValueError):
            gridmill.largest_rectangle(room, **wrong)
    with pytest.raises(ValueError, match="Point"):
        gridmill.largest_circle({"type": "Point", "coordinates": (1, 2)})
    with pytest.raises(ValueError, match="angle"):
        gridmill.largest_square([[1]], tolerance=0.1)


def test_an_array_turns_with_an_angle():
    cells = np.array([[0, 0, 0, 0], [5, 5, 0, 7]])
    found = gridmill.largest_rectangle(cells, angle="any")
    assert (found.area, found.centre_x, found.centre_y) == (2, 1, 1.5)
    parts = gridmill.largest_square(cells, angle=0, each="label", threshold=6)
    assert [(each.label, each.centre_x) for each in parts] == [(7, 3.5)]


def test_shapely_and_geopandas_go_in_as_they_are():
    shapely, geopandas = pytest.importorskip("shapely"), pytest.importorskip("geopandas")
    ring = shapely.Point(5e5, 5e6).buffer(50) - shapely.Point(5e5 + 9, 5e6).buffer(20)
    assert ring.covers(shapely.geometry.shape(gridmill.largest_rectangle(ring)))
    frame = geopandas.GeoDataFrame(geometry=[ring, ring.envelope], crs=32633)
    metres = [each.area for each in gridmill.largest_rectangle(frame)]
    degrees = [each.area for each in gridmill.largest_rectangle(frame.to_crs(4326).geometry)]
    assert degrees == pytest.approx(metres, rel=0.01)
    assert len(gridmill.largest_circle(frame.geometry.values)) == 2


def test_files_of_polygons_are_solved_alone_and_on_a_cluster(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.geojson").write_text(json.dumps(box(0, 0, 400, 200)))
    table = gridmill.solve("rect", tmp_path)
    assert table["area"].to_pylist() == [80000, 80000]
    distributed = pytest.importorskip("distributed")
    from gridmill.dask import solve

    with distributed.Client(processes=False, n_workers=2, dashboard_address=None) as client:
        assert solve("rect", tmp_path, client).equals(table)
