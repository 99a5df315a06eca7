#!/usr/bin/env python3
"""Measures the figures of docs/performance.md, and prints them as its Markdown tables.

    pip install numpy opencv-python-headless pillow rasterio tifffile imagecodecs
    cargo build --release && scripts/measure.py [SECTION...]

It needs a C compiler with OpenMP, GNU time, and 11 GiB for its inputs, which it keeps. Each figure
is the best of several runs that take turns with their baselines, on a warm cache
unless the section is `cold`.
"""

import argparse
import os
import resource
import shlex
import subprocess
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import cv2
import hard_masks
import numpy as np
import rasterio
import tifffile
from numpy.typing import NDArray
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
COAST_SIDE = 16_384
GRID_SIDE = 32_768
LARGE_SIDE = 131_072
Work = Callable[[], object]
Row = list[str]

TILED = {"tiled": True, "blockxsize": 256, "blockysize": 256}
TIFF_OPTIONS: dict[str, dict[str, object]] = {
    "deflate": {**TILED, "compress": "deflate"},
    "lzw": {**TILED, "compress": "lzw"},
    "zstd": {**TILED, "compress": "zstd"},
    "packbits": {"compress": "packbits"},
    "fax": {"compress": "ccittfax4", "nbits": 1, "blockysize": 256},
}
PATTERNS = {
    "density 0.5": "--density 0.5",
    "density 0.99": "--density 0.99",
    "density 0.9999": "--density 0.9999",
    "disc": "--pattern disc",
    "triangle": "--pattern triangle",
    "lattice": "--pattern lattice",
    "walls 100 apart": "--pattern walls --period 100",
    "walls 900 apart": "--pattern walls --period 900",
    "walls 6,000 apart": "--pattern walls --period 6000",
}
JOBS_ON_LAND = ["circle", "fit --size 64x64 --count", "info --each region"]

# The larger has ten times the cells.
HARD_SIDES = (3162, 10_000)
HARD_JOBS = [
    f"{job} {flags}".strip()
    for job in ("square", "rect", "circle")
    for flags in (
        "",
        "--top 1000",
        "--at 0,0",
        "--within {blobs}",
        "--each {each}",
        "--each {each} --top 10",
    )
]
HARD_JOBS += [
    "fit --size 4x4 --count",
    "fit --size 4x4 --count --each {each}",
    "info --each {each}",
    "rect --margin 3",
    "rect --fill-holes 50",
    "trim --each {each}",
    "fit --size 4x4 --pack --count",
    "fit --size 16x16 --cover --count --each {each}",
]
# An outline costs by its corners, so these masks have a thousandth of the cells.
TURNED_SIDES = (100, 316)
TURNED_JOBS = [
    "rect --angle any",
    "rect --angle 30",
    "circle --angle any",
    "rect --angle any --each {each} --min-cells 100",
]
VOLUME_SIDES = (215, 464)
VOLUME_JOBS = [
    "box",
    "box --cube",
    "box --at 0,0,0",
    "box --each {each}",
    "box --fill-holes 50",
    "fit --size 4x4x4 --count",
]


def coast(side: int) -> NDArray[np.uint8]:
    """Half land, with an outline at every scale: noise whose spectrum falls off, enlarged."""
    small = side // 8
    frequency = np.hypot(np.fft.fftfreq(small)[:, None], np.fft.rfftfreq(small)) * small
    noise = np.fft.rfft2(np.random.default_rng(1).standard_normal((small, small)))
    height = np.fft.irfft2(noise * np.maximum(frequency, 2) ** -1.9).astype(np.float32)
    enlarged = cv2.resize(height - np.median(height), (side, side), interpolation=cv2.INTER_CUBIC)
    return np.asarray(enlarged > 0, np.uint8)


def best_ms(*works: Work) -> list[float]:
    """Each takes its turn five times, except that a slow one stops after two seconds in all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(5):
        for work, taken in zip(works, times, strict=True):
            if sum(taken) < 2000:
                started = time.perf_counter()
                work()
                taken.append(1000 * (time.perf_counter() - started))
    return [min(taken) for taken in times]


def ms(value: float) -> str:
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}"


def ratio(numerator: float, denominator: float) -> str:
    return ms(numerator / denominator)


class Usage(NamedTuple):
    wall_ms: float
    cpu_ms: float


class Measurements:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary = binary.resolve()
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        source = ROOT / "benches/baselines.c"
        self.run("cc", f"-O3 -march=native -fopenmp {shlex.quote(str(source))} -o baselines")

    def run(self, program: str | Path, arguments: str) -> None:
        command = [program, *shlex.split(arguments)]
        subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)

    def gridmill(self, arguments: str) -> Work:
        return partial(self.run, self.binary, f"{arguments} --quiet")

    def baseline(self, arguments: str) -> Work:
        return partial(self.run, self.folder / "baselines", arguments)

    def made(self, name: str, command: str) -> str:
        """The name of an input, which the command writes unless it is there."""
        if not (self.folder / name).exists():
            self.gridmill(f"{command} -o {name}")()
        return name

    def grid(self, pattern: str) -> str:
        name = "".join(filter(str.isalnum, pattern))
        return self.made(f"{name}.pbm", f"gen grid --size {GRID_SIDE} {PATTERNS[pattern]}")

    def games(self, extension: str) -> str:
        return self.made(f"games.{extension}", "gen omok --count 1000000")

    def large_grid(self, name: str) -> str:
        pattern = "land" if name.startswith("land") else "random"
        return self.made(name, f"gen grid --pattern {pattern} --size {LARGE_SIDE}")

    def small_grids(self) -> str:
        return self.made("pbm-files", "gen grid --size 64 --files 20000")

    def coasts(self) -> list[str]:
        names = ["coast.8-bit.png", "coast.1-bit.png", *(f"coast.{n}.tif" for n in TIFF_OPTIONS)]
        if not (self.folder / names[-1]).exists():
            cells = coast(COAST_SIDE)
            Image.fromarray(cells * 255).save(self.folder / names[0])
            Image.fromarray(cells.view(bool)).save(self.folder / names[1])
            place = {"crs": "EPSG:32633", "transform": rasterio.Affine(5, 0, 3e5, 0, -5, 6e6)}
            shape = {"width": COAST_SIDE, "height": COAST_SIDE, "count": 1, "dtype": "uint8"}
            for name, options in zip(names[2:], TIFF_OPTIONS.values(), strict=True):
                with rasterio.open(self.folder / name, "w", **shape, **place, **options) as file:
                    file.write(cells, 1)
        return names

    def compressed(self) -> Iterator[Row]:
        def gdal(path: Path) -> None:
            with rasterio.open(path) as file:
                file.read(1)

        yield ["File", "KiB", "`square`", "`rect`", "OpenCV", "GDAL", "tifffile"]
        for name in self.coasts():
            path = self.folder / name
            decoders: list[Work] = [partial(cv2.imread, str(path), cv2.IMREAD_UNCHANGED)]
            decoders.append(partial(gdal, path))
            if path.suffix == ".tif":
                decoders.append(partial(tifffile.imread, path))
            jobs = [self.gridmill(f"{job} {name}") for job in ("square", "rect")]
            times = [ms(time) for time in best_ms(*jobs, *decoders)]
            if cv2.imread(str(path), cv2.IMREAD_UNCHANGED) is None:
                times[len(jobs)] = "fails"
            yield [name, ms(path.stat().st_size / 1024), *times]

    def patterns(self) -> Iterator[Row]:
        yield ["Pattern", "Read, ms", "`square`, ms", "To read", "`rect`, ms", "To read"]
        for pattern in PATTERNS:
            name = self.grid(pattern)
            jobs = [self.gridmill(f"{job} {name}") for job in ("square", "rect")]
            read, square, rect = best_ms(self.baseline(f"read {name}"), *jobs)
            yield [pattern, ms(read), ms(square), ratio(square, read), ms(rect), ratio(rect, read)]

    def questions(self) -> Iterator[Row]:
        name = self.made("coast.pbm", f"convert {self.coasts()[0]}")
        cells = coast(COAST_SIDE)
        window = np.ones((64, 64), np.uint8)
        peers: dict[str, tuple[str, Work]] = {
            "info --each region": (
                "connectedComponents",
                lambda: cv2.connectedComponents(cells, connectivity=4),
            ),
            "fit --size 64x64 --count": ("erode", lambda: cv2.erode(cells, window)),
            "fit --size 64x64 --count --share 0.95": (
                "boxFilter",
                lambda: cv2.boxFilter(cells, cv2.CV_16U, (64, 64), normalize=False),
            ),
            "circle": (
                "distanceTransform",
                lambda: cv2.distanceTransform(cells, cv2.DIST_L2, cv2.DIST_MASK_PRECISE),
            ),
        }
        yield ["Job", "ms", "OpenCV's", "ms", "Times as fast"]
        for job, (peer, work) in peers.items():
            ours, theirs = best_ms(self.gridmill(f"{job} {name}"), work)
            yield [f"`{job}`", ms(ours), f"`{peer}`", ms(theirs), ratio(theirs, ours)]

    def textbook(self) -> Iterator[Row]:
        dense, text = self.grid("density 0.99"), self.games("txt")
        cases = [
            ("square", dense, f"square {dense}"),
            ("square --count", dense, f"square {dense}"),
            ("rect", dense, f"rect {dense}"),
            ("omok --rule standard", text, f"omok {text}"),
            ("omok --rule standard", self.games("omk"), f"omok {text}"),
            ("omok --rule renju", self.games("omk"), f"omok {text}"),
        ]
        yield ["Job", "Input", "ms", "One thread, ms", "Textbook, ms", "Times as fast"]
        for job, name, baseline in cases:
            runs = [self.gridmill(f"{job} {name} {threads}") for threads in ("", "-j 1")]
            ours, alone, theirs = best_ms(*runs, self.baseline(baseline))
            yield [f"`{job}`", name, ms(ours), ms(alone), ms(theirs), ratio(theirs, ours)]

    def reading(self) -> Iterator[Row]:
        board = self.made("board.pbm", f"gen chess --size {GRID_SIDE}")
        small = {
            "square": self.small_grids(),
            "chess": self.made("text-files", "gen grid --size 16 --files 20000 --to txt"),
            "omok --rule standard": self.made("psq-files", "gen omok --files 20000 --to psq"),
        }
        cases = [("chess", board, "read"), *((job, name, "files") for job, name in small.items())]
        yield ["Job", "Input", "ms", "Read, ms", "To read"]
        for job, name, baseline in cases:
            ours, read = best_ms(
                self.gridmill(f"{job} {name}"), self.baseline(f"{baseline} {name}")
            )
            yield [f"`{job}`", name, ms(ours), ms(read), ratio(ours, read)]

    def resident_mib(self, arguments: str) -> str:
        # A child of this process would start out with its peak.
        binary = shlex.quote(str(self.binary))
        self.run("time", f"-f %M -o resident {binary} {arguments} --quiet")
        return ms(int((self.folder / "resident").read_text()) / 1024)

    def memory(self) -> Iterator[Row]:
        dense, coast_png = self.grid("density 0.99"), self.coasts()[0]
        jobs = [f"square {dense}", f"rect {dense}", f"rect {coast_png}"]
        jobs.append(f"omok --rule standard {self.games('txt')}")
        yield ["Resident MiB", "Mapped", "`--io read`"]
        for job in jobs:
            yield [f"`{job}`", *(self.resident_mib(f"{job} {io}") for io in ("", "--io read"))]

    def cold(self) -> Iterator[Row]:
        def evicted(name: str, work: Work) -> None:
            with (self.folder / name).open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            work()

        cases = [(job, "noise.pbm") for job in ("square", "square --count", "rect")]
        cases += [(job, "land.pbm") for job in ("rect", *JOBS_ON_LAND)]
        yield ["Job", "Input", "ms", "`dd`, ms", "To `dd`"]
        for job, name in cases:
            works = [self.gridmill(f"{job} {self.large_grid(name)}")]
            works.append(partial(self.run, "dd", f"if={name} bs=1M status=none"))
            ours, read = best_ms(*(partial(evicted, name, work) for work in works))
            yield [f"`{job}`", name, ms(ours), ms(read), ratio(ours, read)]

    def usage(self, arguments: str) -> Usage:
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        self.gridmill(arguments)()
        wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Usage(1000 * wall, 1000 * cpu)

    def on_hard_mask(self, job: str, mask: str, side: int) -> str:
        if mask in hard_masks.VOLUMES:
            volume = hard_masks.written_volume(self.folder, mask, side)
            return f"{job.format(each='region')} {volume}"
        name = hard_masks.written(self.folder, mask, side)
        blobs = name if mask == "wide" else hard_masks.written(self.folder, "blobs", side)
        return f"{job.format(each='label' if mask == 'parcels' else 'region', blobs=blobs)} {name}"

    def cpu_ms(self, arguments: str) -> float:
        """The least of up to five runs, which stop once they have taken a second."""
        taken: list[float] = []
        while len(taken) < 5 and sum(taken) < 1000:
            taken.append(self.usage(arguments).cpu_ms)
        return min(taken)

    def hard(self) -> Iterator[Row]:
        return self.best_and_worst(HARD_JOBS, hard_masks.MASKS, HARD_SIDES)

    def turned(self) -> Iterator[Row]:
        return self.best_and_worst(TURNED_JOBS, hard_masks.MASKS, TURNED_SIDES)

    def volumes(self) -> Iterator[Row]:
        return self.best_and_worst(VOLUME_JOBS, hard_masks.VOLUMES, VOLUME_SIDES)

    def best_and_worst(
        self, jobs: list[str], masks: Iterable[str], sides: tuple[int, int]
    ) -> Iterator[Row]:
        """Each job's best and worst mask by CPU time, and how the worst grows with the cells."""
        small, large = sides
        reads = {mask: self.cpu_ms(self.on_hard_mask("info", mask, large)) for mask in masks}
        yield [
            "Job",
            "Best mask",
            "To `info`",
            "Worst mask",
            "To `info`",
            "CPU ms",
            "Growth",
            "MiB",
        ]
        for job in jobs:
            times = {mask: self.cpu_ms(self.on_hard_mask(job, mask, large)) for mask in reads}
            best, *_, worst = (
                mask for _, mask in sorted((times[mask] / reads[mask], mask) for mask in reads)
            )
            ends = [
                cell for mask in (best, worst) for cell in (mask, ratio(times[mask], reads[mask]))
            ]
            growth = ratio(times[worst], self.cpu_ms(self.on_hard_mask(job, worst, small)))
            memory = self.resident_mib(self.on_hard_mask(job, worst, large))
            yield [
                f"`{job.format(each='region', blobs='blobs')}`",
                *ends,
                ms(times[worst]),
                growth,
                memory,
            ]

    def jobs_for_threads(self) -> list[str]:
        noise, pbm, tif = map(self.large_grid, ("noise.pbm", "land.pbm", "land.tif"))
        board = self.made("large-board.pbm", f"gen chess --size {LARGE_SIDE}")
        png = self.made("land.png", f"gen grid --pattern land --size {2 * GRID_SIDE}")
        labels = self.made("labels", "gen grid --pattern labels --size 1024x2048 --files 300")
        text, omk = (
            self.made(f"many.{end}", "gen omok --rule standard --count 4000000")
            for end in ("txt", "omk")
        )
        renju = self.made("renju.omk", "gen omok --rule renju --count 500000")
        return [
            *(f"{job} {noise}" for job in ("square", "square --count", "rect")),
            *(f"{job} {pbm}" for job in JOBS_ON_LAND),
            *(f"square {name}" for name in (tif, png, self.small_grids())),
            f"rect --each label {labels}",
            f"chess {board}",
            f"omok --rule standard {text}",
            *(f"omok {omk} {output}".strip() for output in ("", "-o out.csv", "-o out.parquet")),
            f"forced {renju}",
        ]

    def threads(self) -> Iterator[Row]:
        yield ["Job", "CPU ms, 2 threads", "16", "64", "MiB, 2", "16", "64", "Serial share"]
        for job in self.jobs_for_threads():
            runs = [f"{job} -j {threads}" for threads in (2, 16, 64)]
            turns = [[self.usage(run) for run in runs] for _ in range(7)]
            two, *more = (min(turn[n].cpu_ms for turn in turns) for n in range(len(runs)))
            # Two threads leave one core idle for as long as the serial work takes.
            serial = median(2 * turn[0].wall_ms / turn[0].cpu_ms - 1 for turn in turns)
            growth = [f"{cpu / two - 1:+.0%}" for cpu in more]
            yield [f"`{job}`", ms(two), *growth, *map(self.resident_mib, runs), f"{serial:.0%}"]


SECTIONS = {
    "compressed": Measurements.compressed,
    "patterns": Measurements.patterns,
    "questions": Measurements.questions,
    "hard": Measurements.hard,
    "turned": Measurements.turned,
    "volumes": Measurements.volumes,
    "textbook": Measurements.textbook,
    "reading": Measurements.reading,
    "memory": Measurements.memory,
    "cold": Measurements.cold,
    "threads": Measurements.threads,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--gridmill", type=Path, default=ROOT / "target/release/gridmill")
    parser.add_argument("--inputs", type=Path, default=ROOT / "target/measure")
    arguments = parser.parse_args()
    for unknown in set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown}")

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
    measurements = Measurements(arguments.gridmill, arguments.inputs)
    for section in arguments.sections or SECTIONS:
        header, *rows = SECTIONS[section](measurements)
        print(f"\n## {section}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
        for row in rows:
            print(f"| {' | '.join(row + [''] * (len(header) - len(row)))} |", flush=True)


if __name__ == "__main__":
    main()
