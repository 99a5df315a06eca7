"""`solve` on a Dask cluster. Needs the `dask` extra, and workers that see the same files."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import pyarrow

from . import _native, _tables

if TYPE_CHECKING:
    from distributed import Client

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
    batch: list[_File], job: str, options: dict[str, object], folder: str, slots_per_host: int
) -> tuple[pyarrow.Table, list[str]]:
    if not all(os.path.isabs(path) for path, _, _ in batch) and os.getcwd() != folder:
        raise ValueError(f"this worker runs in {os.getcwd()}, not {folder}: give absolute paths")
    from dask.system import CPU_COUNT

    options = {"threads": max(1, CPU_COUNT // slots_per_host), **options}
    named = [path for path, _, is_named in batch if is_named]
    walked = [path for path, _, is_named in batch if not is_named]
    return _tables.run(_tables.command(job, options) + named, walked)


def solve(
    job: str,
    paths: _tables.Path | Iterable[_tables.Path],
    client: Client | None = None,
    **options: object,
) -> pyarrow.Table:
    """The same table as `gridmill.solve`, with the files shared out between the workers.

    The files of a worker that dies are solved again by another. `client` defaults to the current
    one, and `threads` to each task's share of its machine.
    """
    from distributed import get_client

    client = client or get_client()
    names = _tables.names(paths)
    if "-" in names or options.get("shard") is not None:
        raise ValueError("a cluster cannot read standard input, and makes its own shards")
    listed = _native.files(_tables.command(job, options) + names)
    files = list({file[0]: file for file in listed}.values())

    slots: Counter[str | None] = Counter()
    for address, count in client.nthreads().items():
        slots[urlsplit(address).hostname] += count
    shared = (job, options, os.getcwd(), max(slots.values(), default=1))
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
    return joined.sort_by([("path", "ascending"), ("item", "ascending")])
