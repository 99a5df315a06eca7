#!/usr/bin/env bash
# Checks that a Rust program written against the last release still compiles.
#   scripts/check-api.sh [COMMIT]      needs `cargo install --locked cargo-semver-checks`
set -euo pipefail
cd "$(dirname "$0")/.."
released=${1:-e55f7c4}

# The version number does not say what may break, so the kind of release is stated here.
for features in --all-features --only-explicit-features; do
    cargo semver-checks --package gridmill --baseline-rev "$released" --release-type minor "$features"
done
