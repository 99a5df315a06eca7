"""Files and directories to an Arrow table."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from . import _native, _options
from ._options import Paths

if TYPE_CHECKING:
    import pyarrow

    from ._keywords import ByJob

_Result = TypeVar("_Result")


def run(
    job: str, paths: Sequence[str], found: Sequence[str], options: _options.Spelt
) -> tuple[pyarrow.Table, list[str]]:
    """The table and the warnings for `paths`, and for those of `found` that a walk would take."""
    import pyarrow

    fields, chunks, notes = _native.solve(job, paths, found, options)
    schema = pyarrow.schema(fields)
    batches = []
    for rows, columns in chunks:
        arrays = [
            pyarrow.Array.from_buffers(field.type, rows, list(map(pyarrow.py_buffer, buffers)))
            for field, buffers in zip(schema, columns, strict=True)
        ]
        batches.append(pyarrow.RecordBatch.from_arrays(arrays, schema=schema))
    return pyarrow.Table.from_batches(batches, schema), notes


def by_job(function: Callable[..., _Result]) -> ByJob[_Result]:
    """Tells type checkers that a function takes the keywords of the job that it is given."""
    return cast("ByJob[_Result]", function)


@by_job
def solve(job: str, paths: Paths, **options: Any) -> pyarrow.Table:
    """The table that `gridmill JOB PATH...` writes.

    Options are the command's flags: `count=True`, `rule="renju"`, `min_size=(4, 6)`, `threads=8`.
    A file that cannot be solved raises nothing, and has a row whose `error` says why.
    """
    table, notes = run(job, _options.names(paths), [], _options.spelt(job, options))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return table
