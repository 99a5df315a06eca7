"""Compares `--crs wgs84` with pyproj on every registered system: by code, and as WKT.

    check_systems.py BINARY [EVERY]

With EVERY it takes only every such system. It fails if a position is more than 2 m from
pyproj's, unless pyproj took a shift that is rated worse than the difference.
"""

import csv
import io
import math
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

import pyproj
from epsg import ESRI_CODES, WORST_METRES, own_angles, sample_points
from pyproj.database import query_crs_info
from pyproj.enums import PJType
from pyproj.exceptions import CRSError, ProjError

DIALECTS = ("WKT1_GDAL", "WKT1_ESRI", "WKT2_2019")
EARTH = pyproj.Geod(ellps="WGS84")

Point = tuple[float, float]


@cache
def to_wgs84(geographic: str) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(geographic, 4326, always_xy=True)


def rated_metres(transformer: pyproj.Transformer) -> float:
    """The accuracy of the shift that was used last. pyproj does not always take the best."""
    try:
        return float(transformer.get_last_used_operation().accuracy)
    except ProjError:
        return float(transformer.accuracy)


def write_maps(folder: Path, name: str) -> dict[str, tuple[pyproj.CRS, Point]]:
    """Maps of one cell, each with its top-left corner in the system's geographic one."""
    crs = pyproj.CRS(name)
    assert crs.geodetic_crs
    try:
        forward = pyproj.Transformer.from_crs(crs.geodetic_crs, crs, always_xy=True)
    except ProjError:
        return {}
    texts = {"code": name}
    for dialect in DIALECTS:
        try:
            texts[dialect] = crs.to_wkt(dialect)
        except CRSError:
            continue
    side = 1e-5 if crs.is_geographic else 1
    points = sample_points(crs)
    maps = {}
    for index, (form, text) in enumerate(texts.items()):
        corner = own_angles(crs, *points[(index + 1) % len(points)])
        x, y = forward.transform(*corner)
        if math.isfinite(x):
            path = folder / f"{name.replace(':', '-')}-{form}.asc"
            header = f"ncols 1\nnrows 1\nxllcorner {x}\nyllcorner {y - side}\ncellsize {side}"
            path.write_text(f"{header}\n1\n")
            path.with_suffix(".prj").write_text(text)
            maps[str(path)] = (crs.geodetic_crs, corner)
    return maps


def main(binary: str, every: str = "1") -> int:
    warnings.simplefilter("ignore")
    kinds = [PJType.PROJECTED_CRS, PJType.GEOGRAPHIC_2D_CRS]
    names = [
        f"{info.auth_name}:{info.code}"
        for info in query_crs_info(pj_types=kinds)
        if info.auth_name == "EPSG"
        or (info.auth_name == "ESRI" and any(int(info.code) in codes for codes in ESRI_CODES))
    ]
    with tempfile.TemporaryDirectory() as folder:
        maps: dict[str, tuple[pyproj.CRS, Point]] = {}
        for name in names[:: int(every)]:
            maps |= write_maps(Path(folder), name)
        command = [binary, "rect", folder, "--crs", "wgs84"]
        table = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    outcomes: Counter[tuple[str, str]] = Counter()
    for row in csv.DictReader(io.StringIO(table)):
        name = Path(row["path"]).stem
        outcome = "refused"
        if not row["error"]:
            geographic, corner = maps[row["path"]]
            transformer = to_wgs84(geographic.srs)
            expected = transformer.transform(*corner)
            _, _, metres = EARTH.inv(float(row["top_left_x"]), float(row["top_left_y"]), *expected)
            outcome = "right" if metres <= WORST_METRES else "wrong"
            if outcome == "wrong":
                rated = rated_metres(transformer)
                print(f"{name} is {metres:.1f} m from pyproj, whose shift is rated {rated:g} m")
                if metres <= rated:
                    outcome = "unsure"
        outcomes[name.rsplit("-", 1)[1], outcome] += 1
    for (form, outcome), count in sorted(outcomes.items()):
        print(f"{form:10} {outcome:8} {count}")
    return int(not outcomes or any(outcome == "wrong" for _, outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
