"""Threads, signals and forks."""

import multiprocessing
import subprocess
import sys

import gridmill
import numpy as np
import pytest

ENDLESS = """
import signal, threading, numpy, gridmill
cells = numpy.broadcast_to(numpy.ones(2**21, bool), (2**21, 2**21))
threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
"""


@pytest.mark.parametrize(
    "call", ["largest_square(cells, count=True)", "trim(cells)", "trim(cells, margin=1)"]
)
def test_other_threads_run_during_a_call_and_ctrl_c_ends_it(call):
    program = f"{ENDLESS}gridmill.{call}"
    done = subprocess.run(
        [sys.executable, "-c", program], check=False, capture_output=True, timeout=120
    )
    assert done.returncode != 0
    assert b"KeyboardInterrupt" in done.stderr


def use_everything(folder):
    cells = gridmill.read_grid(folder / "ones.npy")
    return [
        gridmill.largest_square(np.ma.array(cells, mask=np.eye(len(cells))), top=2),
        gridmill.largest_rectangle(cells, each="region"),
        gridmill.largest_circle(cells),
        gridmill.fit(cells, 1400).tolist(),
        gridmill.forced_win("h8 a1 i8 o1 j8 a15"),
        sum(len(game.moves) for game in gridmill.read_games(folder)),
        gridmill.solve("square", folder).to_pylist(),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_can_do_all_that_its_parent_did(tmp_path):
    np.save(tmp_path / "ones.npy", np.ones((1500, 1500), bool))
    (tmp_path / "games.moves").write_text("h8 h9 i8 i9 j8 j9 k8 k9 l8\n" * 10_000)
    expected = use_everything(tmp_path)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(use_everything, (tmp_path,)).get(120) == expected
