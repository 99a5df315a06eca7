#!/usr/bin/env python3
"""Makes the grids, tiles and volumes that the recipes work on. All of them are invented.

pip install nibabel numpy pillow rasterio
scripts/make_examples.py
"""

from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import rasterio  # type: ignore[import-not-found, import-untyped, unused-ignore]
from numpy.typing import NDArray
from PIL import Image  # type: ignore[import-not-found, unused-ignore]

GRIDS = Path(__file__).resolve().parent.parent / "datasets" / "grids"
# Unlabelled, field, forest, water and town.
PALETTE = [0, 0, 0, 224, 184, 48, 40, 150, 70, 50, 110, 220, 205, 70, 120]
NODATA = -9999


def hills(shape: tuple[int, int], wavelength: float, seed: int) -> NDArray[Any]:
    """A smooth surface with a variance of about 1."""
    random = np.random.RandomState(seed)
    rows, cols = np.indices(shape)
    surface = np.zeros(shape)
    for _ in range(18):
        down, across = random.normal(scale=2 * np.pi / wavelength, size=2)
        surface += np.cos(down * rows + across * cols + random.uniform(0, 2 * np.pi)) / 3
    return surface


def write_labels() -> None:
    """Label images, and a photo for each."""
    (GRIDS / "labels").mkdir(exist_ok=True)
    (GRIDS / "photos").mkdir(exist_ok=True)
    for tile in range(3):
        scores = np.array([hills((320, 480), 520, 10 * tile + label) for label in range(5)])
        scores[0] -= 1
        image = Image.fromarray(scores.argmax(axis=0).astype(np.uint8))
        image.putpalette(PALETTE)
        image.save(GRIDS / "labels" / f"tile-{tile}.png", optimize=True)
        shade = 0.6 + 0.1 * hills((320, 480), 40, tile)[..., None]
        photo = (40 + np.array(image.convert("RGB")) * shade).astype(np.uint8)
        Image.fromarray(photo).save(GRIDS / "photos" / f"tile-{tile}.jpg", quality=40)


def write_raster(name: str, values: NDArray[Any], nodata: int | None, cell: float = 20) -> None:
    """One band or several, with cells of so many metres, in UTM zone 33 north."""
    bands = values.reshape(-1, *values.shape[-2:])
    with rasterio.open(
        GRIDS / name,
        "w",
        driver="GTiff",
        height=bands.shape[1],
        width=bands.shape[2],
        count=len(bands),
        dtype=values.dtype,
        nodata=nodata,
        crs="EPSG:32633",
        transform=rasterio.Affine(cell, 0, 520_000, 0, -cell, 5_210_000),
        compress="deflate",
        blockysize=bands.shape[1],
    ) as raster:
        raster.write(bands)


def write_terrain() -> None:
    shape = (160, 240)
    rows, cols = np.indices(shape)
    height = 14 * hills(shape, 100, 3)
    degrees = np.degrees(np.arctan(np.hypot(*np.gradient(height, 20))))
    slope = np.round(2 * degrees) / 2
    slope[rows + 2 * (shape[1] - cols) < 90] = NODATA
    write_raster("slope.tif", slope.astype(np.float32), NODATA)

    reserve = np.hypot(rows - 110, (cols - 60) / 1.4) < 28
    river = np.abs(cols - 150 - 14 * np.sin(rows / 22)) < 4
    write_raster("protected.tif", (reserve | river).astype(np.uint8), None)


def write_scene() -> None:
    """A satellite's slanting strip with stray nodata, and its quality band at half the resolution."""
    rows, cols = np.indices((160, 240))
    in_strip = np.abs(cols - 120 + (rows - 80) / 4) < 95
    bands = np.array(
        [np.round(4 + hills((160, 240), 90, seed)).clip(1) * 500 for seed in (1, 2, 3)]
    )
    is_valid = in_strip & (np.random.RandomState(4).uniform(size=in_strip.shape) > 0.001)
    write_raster("scene.tif", (bands * is_valid).astype(np.uint16), 0, cell=10)

    # As in Landsat's QA_PIXEL: bit 0 is fill, 3 cloud, 4 shadow and 6 clear.
    cloud = hills((80, 120), 50, 5) > 1
    conditions = [~in_strip[::2, ::2], cloud, np.roll(cloud, (3, 4), (0, 1))]
    write_raster("scene-qa.tif", np.select(conditions, [1, 8, 16], 64).astype(np.uint16), None)


def write_roof() -> None:
    """A hipped roof plane in cells of 10 cm, with a chimney and a skylight."""
    rows, cols = np.indices((70, 150))
    plane = (np.abs(cols - 75) < 40 + rows / 2) & (rows >= 2) & (rows < 68)
    plane[14:22, 50:58] = plane[40:52, 92:100] = False
    write_raster("roof.tif", plane.astype(np.uint8), None, cell=0.1)


def write_frames() -> None:
    """One scene in each frame, with zeros where its shifted and turned view saw nothing."""
    shape = (48, 64)
    scene = np.clip(128 + 40 * hills(shape, 30, 7), 1, 255).astype(np.uint8)
    rows, cols = np.indices(shape)
    frames = []
    for down, across, turn in [(0, 0, 0), (3, -4, 0.05), (-2, 5, -0.04), (1, 2, 0.09)]:
        y, x = rows - 23.5 - down, cols - 31.5 - across
        in_rows = np.abs(y * np.cos(turn) - x * np.sin(turn)) < 24
        in_cols = np.abs(y * np.sin(turn) + x * np.cos(turn)) < 32
        frames.append(scene * (in_rows & in_cols))
    np.save(GRIDS / "frames.npy", np.array(frames))


def write_volumes() -> None:
    """Three ellipsoids with a few specks missing, and a scan in which each has its own brightness."""
    z, y, x = np.indices((24, 48, 56))
    labels = np.zeros(z.shape, np.uint8)
    organs = [((11, 20, 18), (9, 15, 13)), ((12, 30, 41), (7, 11, 9)), ((8, 10, 42), (4, 6, 8))]
    for label, (centre, radii) in enumerate(organs, 1):
        offsets = zip((z, y, x), centre, radii, strict=True)
        labels[sum(((at - middle) / radius) ** 2 for at, middle, radius in offsets) < 1] = label
    scan = (40 * labels + z).astype(np.int16)
    labels[11, 20, 18] = labels[13, 16, 22] = 0
    place = np.array([[1.5, 0, 0, -42], [0, 1.5, 0, -36], [0, 0, 3, 100], [0, 0, 0, 1]])
    folder = GRIDS.with_name("volumes")
    folder.mkdir(exist_ok=True)
    for name, cells in ("organs", labels), ("scan", scan):
        nibabel.Nifti1Image(cells.T, place).to_filename(folder / f"{name}.nii.gz")


def write_tiles() -> None:
    """The slope map as four sheets."""
    folder = GRIDS.with_name("tiles")
    folder.mkdir(exist_ok=True)
    with rasterio.open(GRIDS / "slope.tif") as whole:
        height, width = whole.height // 2, whole.width // 2
        for row, col in np.ndindex(2, 2):
            window = rasterio.windows.Window(col * width, row * height, width, height)
            place = {"height": height, "width": width, "transform": whole.window_transform(window)}
            with rasterio.open(
                folder / f"{row}-{col}.tif", "w", **(whole.profile | place)
            ) as sheet:
                sheet.write(whole.read(window=window))


if __name__ == "__main__":
    write_labels()
    write_terrain()
    write_scene()
    write_roof()
    write_frames()
    write_volumes()
    write_tiles()
