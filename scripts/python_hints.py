#!/usr/bin/env python3
"""Writes python/gridmill/_keywords.py from the options that the built extension declares.

Run it after a change to an option or a job. python/tests/test_options.py fails until then.
"""

from pathlib import Path

from gridmill import _native
from gridmill._options import Keyword, keywords

TARGET = Path(__file__).resolve().parents[1] / "python/gridmill/_keywords.py"
BUILT_IN = {"bool", "int", "float", "str"}
READERS = {"read_grid": "GridOptions", "read_games": "GameOptions"}

HEAD = '''\
"""The keywords of each job, for type checkers. scripts/python_hints.py generates this file."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypedDict, TypeVar, overload

from distributed import Client
from typing_extensions import Required, Unpack

from . import _options as o

Result_co = TypeVar("Result_co", covariant=True)
'''


def hint(keyword: Keyword) -> str:
    words = ", ".join(f'"{word}"' for word in keyword.words)
    one = f"o.{keyword.type}" if keyword.type else f"Literal[{words}]"
    if keyword.type in BUILT_IN:
        one = keyword.type
    if keyword.takes_several:
        one = "o.Paths" if keyword.type == "Path" else f"{one} | Sequence[{one}]"
    if keyword.is_required:
        return f"Required[{one}]"
    return one if keyword.type == "bool" else f"{one} | None"


def typed_dict(name: str, base: str, fields: dict[str, Keyword]) -> str:
    lines = [f"    {field}: {hint(keyword)}\n" for field, keyword in fields.items()]
    return f"class {name}({base}, total=False):\n{''.join(lines)}"


def job_options(job: str) -> str:
    """A job's keywords, less those that it inherits from the function that reads its files."""
    own = keywords(job)
    for reader, base in READERS.items():
        if keywords(reader).items() <= own.items():
            added = {name: own[name] for name in own if name not in keywords(reader)}
            return typed_dict(f"{job.title()}Options", base, added)
    return typed_dict(f"{job.title()}Options", "TypedDict", own)


def protocol(name: str, parameters: str) -> str:
    overloads = [
        f"    @overload\n"
        f"    def __call__(\n"
        f'        self, job: Literal["{job}"], paths: o.Paths,{parameters}\n'
        f"        **options: Unpack[{job.title()}Options],\n"
        f"    ) -> Result_co: ...\n"
        for job in _native.jobs()
    ]
    return f"class {name}(Protocol[Result_co]):\n{''.join(overloads)}"


def source() -> str:
    classes = [
        *(typed_dict(name, "TypedDict", keywords(reader)) for reader, name in READERS.items()),
        *map(job_options, _native.jobs()),
        protocol("ByJob", ""),
        protocol("ByJobOnCluster", " client: Client | None = None,"),
    ]
    return "\n\n".join([HEAD + "# fmt: off\n", *classes])


if __name__ == "__main__":
    TARGET.write_text(source(), newline="\n")
