"""Files and directories to an Arrow table."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    import pyarrow

Path = str | bytes | os.PathLike[str]

_SEPARATORS = {"min_size": "x", "aspect": ":", "raw": "x"}
_COMMAND_ONLY = {"output", "format", "resume", "progress", "quiet", "help"}


def command(job: str, options: Mapping[str, object]) -> list[str]:
    """The command line up to its paths, so that options mean just what the flags do."""
    words = [job]
    for name, value in options.items():
        if name in _COMMAND_ONLY:
            raise TypeError(f"{name!r} is an option of the command only")
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Iterable) and not isinstance(value, str):
            separator = "/" if name == "shard" else _SEPARATORS.get(name, ",")
            words.append(f"{flag}={separator.join(map(str, value))}")
        elif value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words.append(f"{flag}={value}")
    return [*words, "--"]


def names(paths: Path | Iterable[Path]) -> list[str]:
    several = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    return [os.fsdecode(path) for path in several]


def run(arguments: Sequence[str], walked: Sequence[str] = ()) -> tuple[pyarrow.Table, list[str]]:
    """The table of a command line, and its warnings."""
    import pyarrow
    import pyarrow.parquet

    parquet, notes = _native.solve(arguments, walked)
    return pyarrow.parquet.ParquetFile(pyarrow.BufferReader(parquet)).read(), notes


def solve(job: str, paths: Path | Iterable[Path], **options: object) -> pyarrow.Table:
    """The table that `gridmill JOB PATH...` writes, for square, rect, chess, omok or info.

    Options are the command's flags: `count=True`, `rule="renju"`, `min_size=(4, 6)`, `threads=8`.
    A file that cannot be solved raises nothing, and has a row whose `error` says why.
    """
    table, notes = run(command(job, options) + names(paths))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return table
