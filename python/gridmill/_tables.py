"""Files and directories to an Arrow table, whole or a batch of rows at a time."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, TypeVar, cast

from . import _native, _options
from ._options import Paths

if TYPE_CHECKING:
    import pyarrow

    from ._keywords import ByJob

_Result = TypeVar("_Result")

_METADATA_KEY = b"gridmill.summary"


@dataclass(frozen=True)
class Summary:
    """What a run did. `items` includes those that `failed`, and `skipped` counts files."""

    files: int
    skipped: int
    bytes: int
    items: int
    failed: int
    disagreements: int

    @classmethod
    def of(cls, table: pyarrow.Table) -> Summary:
        """That of the run which `solve` made this table from."""
        text = (table.schema.metadata or {}).get(_METADATA_KEY)
        if text is None:
            raise ValueError("this table is not one that gridmill.solve returned")
        return cls(**json.loads(text))


def with_summary(table: pyarrow.Table, summary: Summary) -> pyarrow.Table:
    return table.replace_schema_metadata({_METADATA_KEY: json.dumps(asdict(summary))})


class Stream(Iterator["pyarrow.RecordBatch"]):
    """The rows of a job in order. It is solved only a little ahead of what has been read.

    `summary` is None until the last batch has been read. Leaving a `with` block stops the job.
    """

    def __init__(self, batch: _native.RunningBatch, warn: Callable[[str], None]) -> None:
        import pyarrow

        self.schema: pyarrow.Schema = pyarrow.schema(batch.fields)
        self.summary: Summary | None = None
        self._batch, self._warn = batch, warn

    def __next__(self) -> pyarrow.RecordBatch:
        while self.summary is None:
            message = self._batch.next_message()
            if isinstance(message, tuple):
                return self._record_batch(*message)
            if isinstance(message, str):
                self._warn(message)
            else:
                self.summary = Summary(*message)
        raise StopIteration

    def _record_batch(self, rows: int, columns: list[list[Any]]) -> pyarrow.RecordBatch:
        import pyarrow

        arrays = [
            pyarrow.Array.from_buffers(field.type, rows, list(map(pyarrow.py_buffer, buffers)))
            for field, buffers in zip(self.schema, columns, strict=True)
        ]
        return pyarrow.RecordBatch.from_arrays(arrays, schema=self.schema)

    def close(self) -> None:
        """Stops the job."""
        self._batch.close()

    def __enter__(self) -> Stream:  # noqa: PYI034, since Self needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def run(
    job: str, paths: Sequence[str], found: Sequence[str], options: _options.Spelt
) -> tuple[pyarrow.Table, list[str]]:
    """The table and the warnings for `paths`, and for those of `found` that a walk would take."""
    import pyarrow

    notes: list[str] = []
    with Stream(_native.RunningBatch(job, paths, found, options), notes.append) as rows:
        table = pyarrow.Table.from_batches(list(rows), rows.schema)
    return with_summary(table, cast(Summary, rows.summary)), notes


def by_job(function: Callable[..., _Result]) -> ByJob[_Result]:
    """Tells type checkers that a function takes the keywords of the job that it is given."""
    return cast("ByJob[_Result]", function)


@by_job
def solve(job: str, paths: Paths, **options: Any) -> pyarrow.Table:
    """The table that `gridmill JOB PATH...` writes. `Summary.of` it tells what the run did.

    Options are the command's flags: `count=True`, `rule="renju"`, `min_size=(4, 6)`, `threads=8`.
    A file that cannot be solved raises nothing, and has a row whose `error` says why.
    """
    table, notes = run(job, _options.names(paths), [], _options.spelt(job, options))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return table


@by_job
def stream(job: str, paths: Paths, **options: Any) -> Stream:
    """The rows of `solve` as Arrow record batches, in memory that does not grow with them."""
    batch = _native.RunningBatch(job, _options.names(paths), [], _options.spelt(job, options))
    return Stream(batch, lambda note: warnings.warn(note, stacklevel=3))
