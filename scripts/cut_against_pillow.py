#!/usr/bin/env python3
"""Times `fit --cut` against a Pillow script that writes the same patches on the same cores.

    pip install numpy pillow
    scripts/cut_against_pillow.py GRIDMILL FOLDER [IMAGES] [jpg|png]

FOLDER gets invented photos of 640x480 with their masks, and 20 patches of 128x128 from each. Pillow
is given the places, so its time has no search in it.
"""

import csv
import shutil
import subprocess
import sys
import time
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from PIL import Image  # type: ignore[import-not-found, unused-ignore]

SIDE = 128
Place = tuple[int, int]


def make(photo: Path, mask: Path, seed: int) -> None:
    random = np.random.RandomState(seed)
    coarse = Image.fromarray(random.randint(0, 256, (12, 16, 3), np.uint8))
    smooth = np.array(coarse.resize((640, 480), Image.Resampling.BICUBIC))
    Image.fromarray(
        np.clip(smooth + random.normal(0, 4, smooth.shape), 0, 255).astype(np.uint8)
    ).save(photo)
    Image.fromarray(smooth[..., 0] > 10).save(mask)


def crop(photo: Path, places: list[Place], out: Path, level: int) -> None:
    with Image.open(photo) as image:
        for top, left in places:
            patch = image.crop((left, top, left + SIDE, top + SIDE))
            patch.save(out / f"{photo.stem}-{top}-{left}.png", compress_level=level)


def main(gridmill: str, folder: str, images: str = "500", kind: str = "jpg") -> None:
    photos, masks, out = (Path(folder) / name for name in (kind, f"{kind}-masks", "out"))
    if not photos.exists():
        photos.mkdir(parents=True)
        masks.mkdir()
        with Pool() as pool:
            pool.starmap(
                make, [(photos / f"{n}.{kind}", masks / f"{n}.png", n) for n in range(int(images))]
            )

    shutil.rmtree(out, ignore_errors=True)
    flags = ["--size", f"{SIDE}x{SIDE}", "--share", "0.9", "--sample", "20", "--quiet"]
    start = time.perf_counter()
    table = subprocess.check_output(
        [gridmill, "fit", masks, *flags, "--source", photos, "--cut", out], text=True
    )
    report("gridmill", start, out)

    places: dict[Path, list[Place]] = {}
    for row in csv.DictReader(table.splitlines()):
        photo = photos / f"{Path(row['path']).stem}.{kind}"
        places.setdefault(photo, []).append((int(row["top"]), int(row["left"])))
    for name, level in (("Pillow", -1), ("Pillow, compress_level=1", 1)):
        shutil.rmtree(out)
        out.mkdir()
        start = time.perf_counter()
        with Pool() as pool:
            pool.starmap(crop, [(photo, own, out, level) for photo, own in places.items()])
        report(name, start, out)
    shutil.rmtree(out)


def report(name: str, start: float, out: Path) -> None:
    seconds = time.perf_counter() - start
    sizes = [file.stat().st_size for file in out.iterdir()]
    print(f"{name}: {seconds:.2f} s, {len(sizes)} files, {sum(sizes) / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
