import itertools
import tracemalloc

import gridmill
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view


def noise(seed, shape=(6, 7, 9), density=0.85):
    return np.random.default_rng(seed).random(shape) < density


def corners(mask, size):
    return np.argwhere(sliding_window_view(mask, size).all(axis=(3, 4, 5)))


def window(corner, size):
    return tuple(slice(start, start + side) for start, side in zip(corner, size, strict=True))


def largest_volume(mask):
    sizes = itertools.product(*(range(1, side + 1) for side in mask.shape))
    return max((np.prod(size) for size in sizes if len(corners(mask, size))), default=0)


@pytest.mark.parametrize(
    "arrange",
    [
        np.asarray,
        np.asfortranarray,
        np.transpose,
        lambda a: a[::-1, ::2],
        lambda a: a.astype(">f4"),
    ],
)
def test_the_box_is_the_largest_in_any_layout(arrange):
    mask = arrange(noise(1))
    found = gridmill.largest_box(mask)
    assert found.volume == largest_volume(mask) == np.count_nonzero(mask[found.slices])
    assert found.shape == mask.shape
    cube = gridmill.largest_box(mask, cube=True)
    assert mask[cube.slices].all() and cube.depth == cube.height == cube.width
    assert not len(corners(mask, (cube.depth + 1,) * 3))


def test_each_label_and_the_cell_keywords():
    labels = np.zeros((5, 6, 8), np.int16)
    labels[:3, :4, :3], labels[1:, 1:, 4:] = 7, -2
    labels[2, 3, 5] = 0
    parts = gridmill.largest_box(labels, each="label", fill_holes=1)
    assert [(part.label, part.volume, part.front) for part in parts] == [(-2, 80, 1), (7, 36, 0)]
    assert gridmill.largest_box(labels, value=7, margin=1).slices == window((1, 1, 1), (1, 2, 1))
    assert gridmill.largest_box(labels, at=(0, 0, 0)).volume == 36
    assert gridmill.largest_box(np.ma.masked_equal(labels, -2)).volume == 36
    assert [part.cells for part in gridmill.largest_box(labels, each="region")] == [36, 79]


@pytest.mark.parametrize("shape", [(2, 3, 4), (0, 3, 4), (2, 0, 4)])
def test_no_box_crops_to_nothing(shape):
    mask = np.zeros(shape, bool)
    found = gridmill.largest_box(mask)
    assert (found.volume, found.front, mask[found.slices].size) == (0, None, 0)
    assert gridmill.fit(mask, 1).shape == (0, 3)


def test_fit_packs_and_covers():
    mask, size = noise(2, density=0.95), (2, 3, 2)
    assert np.array_equal(gridmill.fit(mask, size), corners(mask, size))
    assert gridmill.fit(mask, size, count=True) == len(corners(mask, size))
    assert gridmill.fit(mask, size, sample=5, seed=1).shape == (5, 3)
    packed, covered = np.zeros(mask.shape, int), np.zeros(mask.shape, int)
    for corner in gridmill.fit(mask, size, pack=True):
        packed[window(corner, size)] += 1
    for corner in gridmill.fit(mask, size, cover=True):
        covered[window(corner, size)] += 1
    assert packed.max() == 1 and mask[packed > 0].all()
    assert covered[mask].all()


def test_the_array_is_not_copied():
    mask = np.ones((40, 500, 500), np.uint8).transpose(1, 0, 2)[:20]
    tracemalloc.start()
    found = gridmill.largest_box(mask)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.volume == mask.size > 4 * peak


def test_wrong_shapes_are_named():
    with pytest.raises(ValueError, match="3-D"):
        gridmill.largest_box(np.ones((3, 3)))
    with pytest.raises(ValueError, match="one number or three"):
        gridmill.fit(np.ones((3, 3, 3)), (2, 2))
    with pytest.raises(ValueError, match="larger than the volume"):
        gridmill.fit(np.ones((3, 3, 3)), 4, cover=True)
