"""Masks and volumes that are ordinary but hard, for measure.py: thin, speckled, slanting and very wide."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray

Cells = NDArray[np.bool_] | NDArray[np.uint8] | NDArray[np.uint16]


def random_bytes(rows: int, cols: int) -> NDArray[np.uint8]:
    return np.random.default_rng(1).integers(0, 256, (rows, cols), np.uint8)


def blobs(rows: int, cols: int) -> Cells:
    """Rounded patches about 60 cells across that cover half of the grid."""
    coarse = random_bytes(rows // 40 + 2, cols // 40 + 2)
    return np.asarray(cv2.resize(coarse, (cols, rows), interpolation=cv2.INTER_CUBIC) > 127)


def speckle(side: int) -> Cells:
    """Noise at the density where one region begins to span the grid among millions of small ones."""
    cells = random_bytes(side, side) < 153
    cells[:, 0] = True
    return cells


def diagonals(side: int, period: int, wall: int, slope: float) -> NDArray[np.bool_]:
    line = np.arange(side + period) % period < period - wall
    shifted = np.lib.stride_tricks.sliding_window_view(line, side)
    return np.asarray(shifted[(np.arange(side) * slope).astype(int) % period])


def hatching(side: int) -> Cells:
    """One region of slanting lines two cells wide, joined along the top."""
    cells = diagonals(side, period=4, wall=2, slope=1)
    cells[0] = True
    return cells


def rings(side: int) -> Cells:
    """Nested rings, each a thin region whose box is nearly the grid."""
    cells = np.zeros((side, side), np.uint8)
    for radius in range(12, side // 2, 12):
        cv2.circle(cells, (side // 2, side // 2), radius, (1,), 6)
    return cells


def network(side: int) -> Cells:
    """Narrow straight lines between random points, which make one thin region."""
    cells = np.zeros((side, side), np.uint8)
    points = np.random.default_rng(1).integers(0, side, (side // 50, 2), np.int32)
    points[0] = 0
    cv2.polylines(cells, [points], isClosed=True, color=(1,), thickness=5)
    return cells


def parcels(side: int) -> Cells:
    """Plots of 12 cells a side, each with one of 500 labels."""
    plots = np.random.default_rng(1).integers(1, 501, (side // 12 + 1,) * 2, np.uint16)
    return np.kron(plots, np.ones((12, 12), np.uint16))[:side, :side].astype(np.uint16)


MASKS: dict[str, Callable[[int], Cells]] = {
    "blobs": lambda side: blobs(side, side),
    "speckle": speckle,
    "corridors": lambda side: diagonals(side, period=700, wall=3, slope=0.737),
    "hatching": hatching,
    "rings": rings,
    "network": network,
    "wide": lambda side: blobs(200, side * side // 200),
    "parcels": parcels,
}


def written(folder: Path, mask: str, side: int) -> str:
    """The name of a file in `folder` with a mask of `side` squared cells, made unless it is there."""
    path = folder / f"{mask}-{side}.{'tif' if mask == 'parcels' else 'pbm'}"
    if not path.exists():
        cells = MASKS[mask](side)
        # `--at 0,0` starts here.
        cells[0, 0] = 1
        if path.suffix == ".tif":
            tifffile.imwrite(path, cells, tile=(256, 256), compression="zlib")
        else:
            header = f"P4 {cells.shape[1]} {cells.shape[0]}\n".encode()
            path.write_bytes(header + np.packbits(cells, axis=1).tobytes())
    return path.name


def balls(side: int) -> Cells:
    """Rounded bodies about 30 cells across that fill half of the volume."""
    coarse = np.random.default_rng(1).random((side // 20 + 2,) * 3, np.float32)
    steps = np.linspace(0, len(coarse) - 1.001, side, dtype=np.float32)
    for _ in range(3):
        low, share = steps.astype(int), (steps % 1)[:, None, None]
        coarse = np.moveaxis(coarse[low] * (1 - share) + coarse[low + 1] * share, 0, 2)
    return np.ascontiguousarray(coarse > 0.5)


def foam(side: int) -> Cells:
    """Noise at the density where one region begins to span a volume."""
    return (random_bytes(side * side, side) < 82).reshape(side, side, side)


def strata(side: int) -> Cells:
    """Thick layers that slant along all three axes."""
    depth, row, col = np.ogrid[:side, :side, :side]
    return np.asarray(((7 * depth + 9 * row) % 1200 + 10 * col) % 1200 < 1150)


def vessels(side: int) -> Cells:
    """Thin slanting tubes, each a region whose box is large."""
    depth, row, col = np.ogrid[:side, :side, :side]
    return np.asarray(((row + depth) % 24 < 3) & ((col + depth // 2) % 24 < 3))


VOLUMES: dict[str, Callable[[int], Cells]] = {
    "balls": balls,
    "foam": foam,
    "strata": strata,
    "vessels": vessels,
}


def written_volume(folder: Path, volume: str, side: int) -> str:
    """The same for a volume of `side` cubed cells."""
    path = folder / f"{volume}-{side}.npy"
    if not path.exists():
        cells = VOLUMES[volume](side)
        cells[0, 0, 0] = 1
        np.save(path, cells)
    return path.name
