#!/usr/bin/env bash
# Runs the Rust tests, then builds the Python package into target/venv and runs its tests.
set -euo pipefail
cd "$(dirname "$0")/.."

# Tests on real files need the reference data beside the checkout, and show as ignored without it.
cargo test --locked
[ ! -d ../shared ] || cargo test --locked --test cli -- --ignored --skip windows::
for example in examples/*.rs; do
    cargo run --locked --quiet --example "$(basename "$example" .rs)" > /dev/null
done

[ -x target/venv/bin/pip ] || python3 -m venv target/venv
target/venv/bin/pip install --quiet --config-settings=build-args='--profile dev --strip' '.[test]'
target/venv/bin/pytest --quiet
