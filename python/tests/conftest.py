import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def datasets():
    return Path(__file__).parents[2] / "datasets"


@pytest.fixture
def command():
    """Runs the `gridmill` that the package installed, and returns its standard output."""

    def run(*arguments, status=0):
        program = Path(sys.executable).with_name("gridmill")
        done = subprocess.run(
            [program, *map(str, arguments)], check=False, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stdout

    return run
