import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def datasets():
    return Path(__file__).parents[2] / "datasets"


@pytest.fixture
def command():
    """Runs the package's `gridmill` command, and returns its standard output."""

    def run(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "gridmill", *map(str, arguments)],
            check=False,
            capture_output=True,
            text=True,
        )
        assert status in (None, done.returncode), done.stderr
        return done.stdout

    return run
