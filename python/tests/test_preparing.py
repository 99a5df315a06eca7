import gridmill
import numpy as np
import pytest

LABELS = np.array([[1, 1, 1, 2, 2, 2], [1, 2, 1, 2, 0, 2], [1, 1, 1, 2, 2, 2]])


def test_holes_and_margins_are_those_of_the_mask_or_of_each_label() -> None:
    assert gridmill.largest_rectangle(LABELS, fill_holes=1).area == 18
    assert gridmill.largest_rectangle(LABELS, fill_holes=1, margin=1).area == 4
    parts = gridmill.largest_rectangle(LABELS, fill_holes=1, each="label")
    assert [(part.label, part.cells, part.area) for part in parts] == [(1, 9, 9), (2, 10, 9)]
    masked = np.ma.masked_equal(LABELS, 0)
    assert gridmill.largest_rectangle(masked, valid=True, fill_holes=1).area == 18
    with pytest.raises(ValueError, match="margin"):
        gridmill.largest_square(LABELS, margin=-1)


@pytest.mark.parametrize("dtype", ["u1", ">i2", "u8", "f4"])
def test_bits_are_a_test_of_value(dtype: str) -> None:
    values = np.arange(100, dtype=dtype).reshape(1, -1)
    places = gridmill.fit(values, 1, bits_set=[1, 3], bits_clear=0)
    assert places[:, 1].tolist() == [value for value in range(100) if value & 0b1011 == 0b1010]


def test_trim_pack_and_cover() -> None:
    cells = np.zeros((9, 12), bool)
    cells[1:6, 2:9] = True
    assert cells[gridmill.trim(cells).slices].shape == (5, 7)
    assert [part.width for part in gridmill.trim(LABELS, each="label")] == [3, 5]
    assert gridmill.fit(cells, (2, 3), pack=True).tolist() == [[1, 2], [1, 5], [3, 2], [3, 5]]
    assert gridmill.fit(cells, (2, 3), cover=True, count=True) == 9
    assert len(gridmill.fit(cells, (2, 3), pack=True, sample=3)) == 3
    assert gridmill.fit(cells, 2, nearest=(-5, 99)).tolist() == [[1, 7]]
    with pytest.raises(ValueError, match="larger than the grid"):
        gridmill.fit(cells, 10, cover=True)


def test_each_part_draws_a_sample_of_its_own() -> None:
    halves = np.repeat([[1], [2]], 20, axis=0).repeat(30, axis=1)
    upper, lower = gridmill.fit(halves, 2, sample=5, each="label")
    assert upper.places[:, 1].tolist() != lower.places[:, 1].tolist()
