#!/usr/bin/env bash
# Generates a suite of grids, boards and games, with answers for every job.
#   scripts/suite.sh small|medium|large [DIR [RESULTS]]      about 15 MiB, 1 GiB and 12 GiB
# With RESULTS, it also runs every job into that directory and checks the tables.
# It runs $GRIDMILL, by default a release build of this checkout.
set -euo pipefail
root=$(dirname "$0")/..

case ${1:-} in
    small) side=2048 games=10000 files=100 ;;
    medium) side=20480 games=500000 files=10000 ;;
    large) side=73728 games=5000000 files=100000 ;;
    *) echo "usage: $0 small|medium|large [DIR [RESULTS]]" >&2 && exit 2 ;;
esac
folder=${2:-$root/datasets/generated/$1}
results=${3:-}
window=$((side / 4))

if [ -z "${GRIDMILL:-}" ]; then
    cargo build --release --manifest-path "$root/Cargo.toml"
    GRIDMILL=${CARGO_TARGET_DIR:-$root/target}/release/gridmill
fi

# grid FILE JOBS [FLAG...]: the file is named after its pattern, and has answers for JOBS.
grid() {
    local name=${1##*/}
    "$GRIDMILL" gen grid --pattern "${name%.*}" --size "$side" --answers "$2" -o "$folder/$1" "${@:3}"
}

for format in pbm png tif; do
    for pattern in full lattice stripes; do
        grid "square/$pattern.$format" square,rect,circle,info
    done
    grid "square/disc.$format" square,rect,info
    grid "square/triangle.$format" square,rect,info
done
grid square/walls.pbm square
grid square/planted.pbm square,fit --side "$window"
"$GRIDMILL" gen grid --pattern planted --size $((side / 2)) -o "$folder/square/planted.npy"
"$GRIDMILL" gen grid --pattern planted --size 48x64 --files "$files" -o "$folder/square/small"

# These have no known answers, and are there to be timed.
for name in random.pbm blobs.pbm land.png land.tif labels.png; do
    "$GRIDMILL" gen grid --pattern "${name%.*}" --size "$side" -o "$folder/square/$name"
done

for kind in solvable flipped unbalanced; do
    "$GRIDMILL" gen chess --kind "$kind" --size "$side" -o "$folder/chess/$kind.pbm"
done
"$GRIDMILL" gen chess --size 30 --files $((files / 10)) --to txt -o "$folder/chess/small"

"$GRIDMILL" gen omok --count "$games" -o "$folder/omok/games.omk"
"$GRIDMILL" gen omok --count "$games" --seed 2 -o "$folder/omok/games.txt"
for rule in standard freestyle renju caro caro-overline omok; do
    "$GRIDMILL" gen omok --rule "$rule" --count $((games / 50)) -o "$folder/forced/$rule.omk"
done
echo "$folder"

if [ -n "$results" ]; then
    "$GRIDMILL" run "$folder" --jobs square,rect,circle,info,chess,omok -o "$results"
    "$GRIDMILL" fit "$folder/square/planted.pbm" --size "${window}x$window" -o "$results/fit.csv"
    "$GRIDMILL" forced "$folder/forced" -o "$results/forced.csv"
    "$GRIDMILL" check "$folder" "$results"
fi
