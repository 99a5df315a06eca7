import os
import zipfile

import gridmill
import gridmill.dask
import pytest
from distributed import Client, WorkerPlugin


@pytest.fixture
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=2, processes=True, **options) as client:
        yield client


@pytest.fixture
def games(command, tmp_path):
    folder = tmp_path / "games"
    command("gen", "omok", "--count=50", "--files=40", "-o", folder)
    (folder / "notes.txt").write_text("not a game\n")
    (folder / "broken.psq").write_text("Piskvorky")
    with zipfile.ZipFile(folder / "games-0000003.zip", "w") as archive:
        archive.writestr("b.txt", "h8 h9\n")
        archive.writestr("a.txt", "h8 h8\n")
    return folder


def test_a_worker_killed_mid_run_loses_and_doubles_no_row(client, games, tmp_path):
    marker = tmp_path / "killed"

    class DieOnce(WorkerPlugin):
        """Kills the first worker to start a second task, along with the result of its first."""

        started = 0

        def transition(self, key, start, finish, **_):
            self.started += finish == "executing"
            if self.started == 2:
                try:
                    marker.touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    client.register_plugin(DieOnce())
    table = gridmill.dask.solve("omok", games, client=client, rule="freestyle")
    assert marker.exists()
    assert table.num_rows == 40 * 50 + 3
    assert table.equals(gridmill.solve("omok", games, rule="freestyle"))


def test_every_job_and_refusals(client, datasets):
    for job, options in [
        ("rect", {"top": 3}),
        ("circle", {"each": "region", "within": datasets / "grids/ring.pbm"}),
        ("fit", {"size": (4, 6), "sample": 5, "seed": 1, "each": "region"}),
        ("forced", {"every_ply": True, "position": [(7, 7)]}),
    ]:
        table = gridmill.dask.solve(job, datasets, **options)
        assert table.num_rows > 1
        assert table.equals(gridmill.solve(job, datasets, **options))
    for switch in "unique", "standings":
        with pytest.raises(ValueError, match=f"with {switch}, .* one machine"):
            gridmill.dask.solve("omok", datasets, client, **{switch: True})
