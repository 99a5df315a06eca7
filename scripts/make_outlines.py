#!/usr/bin/env python3
"""Makes the files in datasets/outlines that docs/recipes-outlines.md works on. All are invented.

pip install numpy pyproj rasterio
scripts/make_outlines.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyproj  # type: ignore[import-not-found, unused-ignore]
import rasterio  # type: ignore[import-not-found, import-untyped, unused-ignore]

FOLDER = Path(__file__).resolve().parent.parent / "datasets" / "outlines"
SYSTEM = "EPSG:32633"

Ring = list[tuple[float, float]]

# In metres along a street and away from it.
PARCELS: dict[str, Ring] = {
    "A1": [(0, 0), (24, 0), (26, 38), (-3, 35)],
    "A2": [(24, 0), (45, 0), (49, 41), (26, 38)],
    "A3": [(45, 0), (52, 0), (54, 22), (78, 20), (80, 45), (49, 41)],
    "A4": [(52, 0), (77, 0), (78, 20), (54, 22)],
    "A5": [(77, 0), (96, 0), (80, 45), (78, 20)],
}
EASEMENTS: dict[str, Ring] = {
    "pipeline": [(-10, 20), (40, 50), (38, 53), (-12, 23)],
    "pond": [(37, 29), (42, 28), (45, 32), (42, 36), (38, 35)],
}


def on_map(ring: Ring) -> Ring:
    """The street runs at about 28 degrees from east."""
    points = [(521_000 + (15 * x - 8 * y) / 17, 5_208_000 + (8 * x + 15 * y) / 17) for x, y in ring]
    return [(round(x, 2), round(y, 2)) for x, y in [*points, points[0]]]


def write_features(name: str, key: str, rings: dict[str, Ring], members: dict[str, Any]) -> None:
    features = [
        {
            "type": "Feature",
            "properties": {key: value},
            "geometry": {"type": "Polygon", "coordinates": [ring]},
        }
        for value, ring in rings.items()
    ]
    opening = json.dumps({"type": "FeatureCollection", **members})[:-1]
    lines = ",\n".join(map(json.dumps, features))
    (FOLDER / name).write_text(f'{opening}, "features": [\n{lines}\n]}}\n')


def write_polygons() -> None:
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32633"}}
    parcels = {lot: on_map(ring) for lot, ring in PARCELS.items()}
    write_features("parcels.geojson", "lot", parcels, {"crs": crs})
    convert = pyproj.Transformer.from_crs(SYSTEM, "EPSG:4326", always_xy=True).itransform
    easements = {
        name: [(round(x, 8), round(y, 8)) for x, y in convert(on_map(ring))]
        for name, ring in EASEMENTS.items()
    }
    write_features("easements.geojson", "name", easements, {})


def write_scene() -> None:
    """Cells of 300 m, turned by 13 degrees within a collar of nodata."""
    y, x = np.indices((400, 400)) - 199.5
    cos, sin = np.cos(np.radians(13)), np.sin(np.radians(13))
    seen = (np.abs(x * cos + y * sin) < 165) & (np.abs(y * cos - x * sin) < 150)
    transform = rasterio.Affine(300, 0, 450_000, 0, -300, 5_270_000)
    with rasterio.open(
        FOLDER / "scene.tif",
        "w",
        driver="GTiff",
        height=400,
        width=400,
        count=1,
        dtype="uint8",
        nodata=0,
        crs=SYSTEM,
        transform=transform,
        compress="deflate",
        blockysize=400,
    ) as raster:
        raster.write((seen * (100 + y // 8)).astype(np.uint8), 1)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_polygons()
    write_scene()
