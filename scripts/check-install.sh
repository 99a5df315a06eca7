#!/usr/bin/env bash
# Installs gridmill outside the checkout in three ways, and runs its main job with each:
# from `cargo package`, from `cargo install --git`, and from the wheel. Commit your changes first.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Shared, so that the dependencies are built once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
cd "$work"
cp -r "$root/datasets/grids" "$root/datasets/games" .

check() {
    "$work/$1/bin/gridmill" run grids games -o "$1/results"
    diff -r crate/results "$1/results"
    echo "ok: $1"
}

cargo package --manifest-path "$root/Cargo.toml" --workspace --exclude gridmill-python --no-verify
version=$(cargo pkgid --manifest-path "$root/Cargo.toml" --package gridmill)
version=${version##*[#@]}
tar -xzf "$CARGO_TARGET_DIR/package/gridmill-$version.crate"
# The inner crates come from their packages too, in place of a registry.
patches=()
for inner in "$root"/crates/*; do
    name=gridmill-${inner##*/}
    tar -xzf "$CARGO_TARGET_DIR/package/$name-$version.crate"
    patches+=(--config "patch.crates-io.$name.path='$work/$name-$version'")
done
cargo install "${patches[@]}" --path "gridmill-$version" --root crate
check crate

cargo install --locked --git "file://$root" --root git
check git

python3 -m venv wheel
wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist "$root"
wheel/bin/pip install --quiet dist/*.whl
check wheel
wheel/bin/python -c 'import gridmill; assert gridmill.solve("square", "grids").num_rows > 0'

# What a user does with nothing but the wheel.
export PATH=$work/wheel/bin:$PATH
gridmill gen grid --pattern disc --size 300..900 --answers square,rect --files 20 --to tif -o data
gridmill gen omok --rule renju --count 500 -o data/games.omk
gridmill run data --jobs square,rect,omok,forced --format parquet
gridmill check data results
gridmill bench data -o first.csv
gridmill bench data -o second.csv
gridmill bench --compare first.csv second.csv --plot both.svg
