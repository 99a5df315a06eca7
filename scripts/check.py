#!/usr/bin/env python3
"""Calls `gridmill check SUITE [RESULTS]`, and exits 1 if an answer is wrong or missing.

It runs $GRIDMILL, by default the installed command or else a release build of this checkout.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

DISAGREEMENTS = 3


def command() -> list[str]:
    binary = os.environ.get("GRIDMILL") or shutil.which("gridmill")
    manifest = Path(__file__).resolve().parent.parent / "Cargo.toml"
    built = ["cargo", "run", "--quiet", "--release", f"--manifest-path={manifest}", "--"]
    return [binary] if binary else built


if __name__ == "__main__":
    status = subprocess.run([*command(), "check", *sys.argv[1:]], check=False).returncode
    sys.exit(1 if status == DISAGREEMENTS else status)
