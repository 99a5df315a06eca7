#!/usr/bin/env bash
# Solves a batch as a Slurm job array, then merges the shards.
#   scripts/slurm.sh SHARDS OUT JOB PATH... [FLAG...]
#   scripts/slurm.sh 64 verdicts.parquet omok /data/games --rule renju
# gridmill must be on PATH on the nodes. Set the account, partition and time with Slurm's own
# SBATCH_* variables, and the cores of a task with CPUS (default 16). Running it again resumes.
set -euo pipefail

# Slurm runs a copy of this script for each step, with the arguments untouched.
case ${1:-} in
    --solve)
        shards=$2 parts=$3 job=$4
        status=0
        gridmill "$job" --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "$SLURM_CPUS_PER_TASK" \
            --resume -o "$parts/$SLURM_ARRAY_TASK_ID-of-$shards.csv" "${@:5}" || status=$?
        # Failed items and disagreements have their rows, and must not hold the merge back.
        case $status in 1 | 3) exit 0 ;; *) exit "$status" ;; esac
        ;;
    --merge)
        shards=$2 parts=$3 out=$4
        exec gridmill merge --shards "$shards" -o "$out" "${@:5}" -- "$parts"/*-of-"$shards".csv
        ;;
esac

if [ $# -lt 4 ] || ! [[ $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SHARDS OUT JOB PATH... [FLAG...]" >&2
    exit 2
fi
shards=$1 out=$2 parts=$2.parts
job=$3
shift 3

# Shards are always CSV, so --format goes to the merge, and they get the flags that it implies.
arguments=() format= force=
while [ $# -gt 0 ]; do
    case $1 in
        --format) format=${2:?--format needs a value} && shift ;;
        --format=*) format=${1#*=} ;;
        --) arguments+=("$@") && break ;;
        --force) force=--force && arguments+=("$1") ;;
        *) arguments+=("$1") ;;
    esac
    shift
done
imply() {
    local given
    for given in "${arguments[@]}"; do [ "$given" != "$1" ] || return 0; done
    arguments=("$1" "${arguments[@]}")
}
shopt -s nocasematch
case $format:$out in geojson:* | :*.geojson | :*.geojson.gz | :*.geojson.zst) imply --world ;; esac
case $format:$job in answer:fit) imply --count ;; esac

mkdir -p -- "$parts"
array=$(sbatch --parsable --job-name gridmill --array "0-$((shards - 1))" --requeue \
    --cpus-per-task "${CPUS:-16}" "$0" --solve "$shards" "$parts" "$job" "${arguments[@]}")
# With several clusters, the answer is "ID;CLUSTER".
sbatch --job-name gridmill-merge --dependency "afterok:${array%%;*}" \
    "$0" --merge "$shards" "$parts" "$out" ${format:+--format "$format"} $force
