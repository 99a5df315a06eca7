"""`solve` on a Dask cluster. Needs the `dask` extra, and workers that see the same files."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import astuple
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import urlsplit

import pyarrow

from . import _native, _options, _tables
from ._options import Paths

if TYPE_CHECKING:
    from distributed import Client

    from ._keywords import ByJobOnCluster

_TASK_BYTES = 256 << 20
_TASK_FILES = 5000
_TASKS_PER_SLOT = 4

# A path, its bytes, and whether it was named rather than found by a walk.
_File = tuple[str, int, bool]


def _batches(files: list[_File], slots: int) -> Iterator[list[_File]]:
    tasks = _TASKS_PER_SLOT * slots
    most_bytes = min(_TASK_BYTES, sum(size for _, size, _ in files) / tasks)
    most_files = min(_TASK_FILES, len(files) / tasks)
    batch: list[_File] = []
    batch_bytes = 0
    for file in files:
        batch.append(file)
        batch_bytes += file[1]
        if batch_bytes >= most_bytes or len(batch) >= most_files:
            yield batch
            batch, batch_bytes = [], 0
    yield batch


def _solve_batch(
    batch: list[_File], job: str, options: _options.Spelt, folder: str, slots_per_host: int
) -> tuple[pyarrow.Table, list[str]]:
    paths = [path for path, _, _ in batch]
    for keyword in _options.keywords(job).values():
        if keyword.type == "Path" and isinstance(value := options.get(keyword.name), list):
            paths += value
    if not all(map(os.path.isabs, paths)) and os.getcwd() != folder:
        raise ValueError(f"this worker runs in {os.getcwd()}, not {folder}: give absolute paths")
    from dask.system import CPU_COUNT

    options = {"threads": [str(max(1, CPU_COUNT // slots_per_host))], **options}
    named = [path for path, _, is_named in batch if is_named]
    found = [path for path, _, is_named in batch if not is_named]
    return _tables.run(job, named, found, options)


def _by_job(function: Callable[..., pyarrow.Table]) -> ByJobOnCluster[pyarrow.Table]:
    """Tells type checkers that a function takes the keywords of the job that it is given."""
    return cast("ByJobOnCluster[pyarrow.Table]", function)


@_by_job
def solve(job: str, paths: Paths, client: Client | None = None, **options: Any) -> pyarrow.Table:
    """The same table as `gridmill.solve`, with the files shared out between the workers.

    The files of a worker that dies are solved again by another. `client` defaults to the current
    one, and `threads` to each task's share of its machine.
    """
    from distributed import get_client

    client = client or get_client()
    names, given = _options.names(paths), _options.spelt(job, options)
    if "-" in names or "shard" in given:
        raise ValueError("a cluster cannot read standard input, and makes its own shards")
    listed, implies_angle = _native.files(job, names, given)
    if implies_angle:
        given["angle"] = ["any"]
    files = list({file[0]: file for file in listed}.values())

    slots: Counter[str | None] = Counter()
    for address, count in client.nthreads().items():
        slots[urlsplit(address).hostname] += count
    shared = (job, given, os.getcwd(), max(slots.values(), default=1))
    futures = [
        client.submit(_solve_batch, batch, *shared, pure=False)
        for batch in _batches(files, max(1, slots.total()))
    ]
    try:
        results = client.gather(futures)
    finally:
        client.cancel(futures)
    for note in (note for _, notes in results for note in notes):
        warnings.warn(note, stacklevel=2)
    # The sort is stable, so the ranks of an item keep their order.
    joined = pyarrow.concat_tables(table for table, _ in results)
    counts = zip(*(astuple(_tables.Summary.of(table)) for table, _ in results), strict=True)
    joined = _tables.with_summary(joined, _tables.Summary(*map(sum, counts)))
    return joined.sort_by([("path", "ascending"), ("item", "ascending")])
