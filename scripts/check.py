#!/usr/bin/env python3
"""Checks the tables of a `gridmill run` against the answers.jsonl files below a directory.

    gridmill run SUITE -o results && scripts/check.py SUITE results

Run it from where gridmill ran, since the tables name files by the paths that they were given.
"""

import argparse
import csv
import json
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

# A file's answers by its job and real path: the answers.jsonl that has them, and where they start.
Index = dict[tuple[str, str], tuple[Path, int]]
SHOWN = 20


@cache
def real(path: str | Path) -> str:
    return os.path.realpath(path)


def index_answers(suite: Path) -> tuple[Index, int]:
    index: Index = {}
    count = 0
    for listing in suite.rglob("answers.jsonl"):
        offset = 0
        with listing.open("rb") as lines:
            for line in lines:
                if b'"item":0,' in line:
                    answer = json.loads(line)
                    index[answer["job"], real(listing.parent / answer["path"])] = listing, offset
                offset += len(line)
                count += 1
    return index, count


def answers_from(listing: Path, offset: int) -> Iterator[dict[str, object]]:
    with listing.open("rb") as lines:
        lines.seek(offset)
        yield from map(json.loads, lines)


def compare(job: str, table: Path, index: Index) -> Iterator[str | None]:
    """For each row that has an answer, what is wrong with it, if anything."""
    answers: Iterator[dict[str, object]] = iter(())
    with table.open(newline="") as text:
        for row in csv.DictReader(text):
            place = index.get((job, real(row["path"])))
            if place is None:
                continue
            if row["item"] == "0":
                answers = answers_from(*place)
            answer = next(answers, {"item": None})
            expected = {name: "" if value is None else str(value) for name, value in answer.items()}
            wrong = [
                f"{name} is {row[name]!r}, not {value!r}"
                for name, value in expected.items()
                if name not in ("path", "job") and row[name] != value
            ]
            yield f"{row['path']} item {row['item']}: {', '.join(wrong)}" if wrong else None


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suite", type=Path)
    parser.add_argument("results", type=Path, nargs="?", default=Path("results"))
    arguments = parser.parse_args()

    index, count = index_answers(arguments.suite)
    right = wrong = 0
    for job in sorted({job for job, _ in index}):
        table = arguments.results / f"{job}.csv"
        if not table.exists():
            parser.error(f"there is no {table}: use `gridmill run` first")
        for fault in compare(job, table, index):
            right, wrong = right + (not fault), wrong + bool(fault)
            if fault and wrong <= SHOWN:
                print(fault)
    print(f"{right} of {count} answers right, {wrong} wrong, {count - right - wrong} missing")
    return 0 if right == count > 0 and not wrong else 1


if __name__ == "__main__":
    sys.exit(main())
