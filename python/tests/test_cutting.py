"""Cutting through `solve`."""

from pathlib import Path

import gridmill
import numpy as np


def test_windows_of_a_source_make_one_array(tmp_path: Path) -> None:
    image = np.arange(16 * 20 * 3, dtype=np.float32).reshape(16, 20, 3)
    mask = np.zeros((8, 10), bool)
    mask[2:4, 1:7] = True
    np.save(tmp_path / "image.npy", image)
    np.save(tmp_path / "mask.npy", mask)
    out = tmp_path / "windows.npy"
    gridmill.solve(
        "fit", tmp_path / "mask.npy", size=(2, 3), pack=True, source=tmp_path / "image.npy", cut=out
    )
    assert np.array_equal(np.load(out), [image[4:8, 2:8], image[4:8, 8:14]])
