#!/usr/bin/env bash
# Generates a suite of grids, boards and games with known answers, for `gridmill check`.
#   scripts/suite.sh small|medium|large [DIR]      about 15 MiB, 1 GiB and 12 GiB
# It runs $GRIDMILL, by default a release build of this checkout.
set -euo pipefail
root=$(dirname "$0")/..

case ${1:-} in
    small) side=2048 games=10000 files=100 ;;
    medium) side=20480 games=500000 files=10000 ;;
    large) side=73728 games=5000000 files=100000 ;;
    *) echo "usage: $0 small|medium|large [DIR]" >&2 && exit 2 ;;
esac
folder=${2:-$root/datasets/generated/$1}

if [ -z "${GRIDMILL:-}" ]; then
    cargo build --release --manifest-path "$root/Cargo.toml"
    GRIDMILL=${CARGO_TARGET_DIR:-$root/target}/release/gridmill
fi
mkdir -p "$folder"/{square,chess,omok}

for pattern in random planted full disc lattice triangle stripes walls blobs; do
    "$GRIDMILL" gen grid --pattern "$pattern" --size "$side" -o "$folder/square/$pattern.pbm"
done
"$GRIDMILL" gen grid --pattern planted --size $((side / 2)) -o "$folder/square/planted.npy"
"$GRIDMILL" gen grid --pattern planted --size 48x64 --files "$files" -o "$folder/square/small"

for kind in solvable flipped unbalanced; do
    "$GRIDMILL" gen chess --kind "$kind" --size "$side" -o "$folder/chess/$kind.pbm"
done
"$GRIDMILL" gen chess --size 30 --files $((files / 10)) --to txt -o "$folder/chess/small"

"$GRIDMILL" gen omok --count "$games" -o "$folder/omok/games.omk"
"$GRIDMILL" gen omok --count "$games" --seed 2 -o "$folder/omok/games.txt"
echo "$folder"
