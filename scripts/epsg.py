"""Writes the facts about EPSG codes that the GeoTIFF reader needs, from pyproj's database."""

import math
import sqlite3
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

import pyproj

TABLE = Path(__file__).parent.parent / "src/read/grids/formats/tiff/crs/epsg.txt"
# Datums that a PROJ string can name, or that lie within a metre or two of WGS 84.
PORTABLE = ("WGS 84", "NAD83", "NAD27", "ETRS89", "GDA94", "NZGD2000", "SIRGAS 2000")
GRAD = 9105
CODES_PER_LINE = 40


def ranges(codes: list[int]) -> list[str]:
    runs = groupby(enumerate(sorted(codes)), lambda pair: pair[1] - pair[0])
    spans = [[code for _, code in run] for _, run in runs]
    return [f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans]


def main() -> None:
    database = sqlite3.connect(Path(pyproj.datadir.get_data_dir()) / "proj.db")
    facts: dict[str, list[int]] = defaultdict(list)

    def rows(table: str, columns: str, condition: str = "1") -> list[Any]:
        """Those whose codes fit a GeoTIFF key."""
        query = f"SELECT CAST(code AS INT) AS number, {columns} FROM {table}"
        query += f" WHERE auth_name = 'EPSG' AND number < 32767 AND {condition}"
        return database.execute(query).fetchall()

    def note(subject: str, code: int, *numbers: float) -> None:
        facts[" ".join([subject, *(f"{number:.15g}" for number in numbers)])].append(code)

    units = dict(rows("unit_of_measure", "conv_factor", "type = 'length'"))
    for code, metres in units.items():
        note("unit", code, metres)

    ellipsoids = {}
    for code, _ in rows("ellipsoid", "name"):
        ellipsoid = pyproj.crs.Ellipsoid.from_epsg(code)
        ellipsoids[code] = (ellipsoid.semi_major_metre, ellipsoid.inverse_flattening)
        note("ellipsoid", code, *ellipsoids[code])

    meridians = {}
    for code, _ in rows("prime_meridian", "name"):
        meridian = pyproj.crs.PrimeMeridian.from_epsg(code)
        meridians[code] = math.degrees(meridian.longitude * meridian.unit_conversion_factor)
        note("meridian", code, meridians[code])

    for code, ellipsoid_code, meridian_code in rows(
        "geodetic_datum", "ellipsoid_code, prime_meridian_code"
    ):
        note("datum", code, *ellipsoids[ellipsoid_code], meridians[meridian_code])

    query = "SELECT coordinate_system_code, uom_code FROM axis WHERE auth_name = 'EPSG'"
    axes = dict(database.execute(query).fetchall())
    for code, datum, system in rows(
        "geodetic_crs", "datum_code, coordinate_system_code", "type LIKE 'geographic%'"
    ):
        note("datum-offset", code, datum - code)
        if axes[system] == GRAD:
            note("grads", code)

    names = {code: str(name) for code, name in rows("geodetic_crs", "name")}
    for code, system, base in rows("projected_crs", "coordinate_system_code, geodetic_crs_code"):
        if units[axes[system]] != 1:
            note("projected-unit", code, units[axes[system]])
        if names.get(base, "").startswith(PORTABLE):
            note("portable", code)

    version = pyproj.database.get_database_metadata("EPSG.VERSION")
    lines = [f"# Written by scripts/epsg.py from the EPSG Dataset {version}, owned by IOGP."]
    for claim, codes in sorted(facts.items()):
        spans = ranges(codes)
        for start in range(0, len(spans), CODES_PER_LINE):
            lines.append(f"{claim}: {' '.join(spans[start : start + CODES_PER_LINE])}")
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
