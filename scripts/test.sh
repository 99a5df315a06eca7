#!/usr/bin/env bash
# Runs the Rust tests, then builds the Python package into target/venv and runs its tests.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo test --locked

[ -x target/venv/bin/pip ] || python3 -m venv target/venv
target/venv/bin/pip install --quiet --config-settings=build-args='--profile dev --strip' '.[test]'
target/venv/bin/pytest --quiet
