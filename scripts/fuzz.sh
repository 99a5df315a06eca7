#!/usr/bin/env bash
# Fuzzes parsers with libFuzzer, on the stable toolchain. Needs a C++ compiler.
#   scripts/fuzz.sh [SECONDS [TARGET...]]     ten minutes for every target by default
# Corpora and findings stay in fuzz/target/. fuzz/seeds has the formats that no other folder has.
set -euo pipefail
cd "$(dirname "$0")/../fuzz"
seconds=${1:-600}
host=$(rustc --print host-tuple)

# Naming the target keeps the instrumentation out of build scripts.
RUSTFLAGS="--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
-Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
-Cllvm-args=-sanitizer-coverage-trace-compares" \
    cargo build --release --example parsers --target "$host"
fuzzer=target/$host/release/examples/parsers

targets=${*:2}
for target in ${targets:-$("$fuzzer")}; do
    mkdir -p "target/corpus/$target"
    FUZZ_TARGET=$target RAYON_NUM_THREADS=1 "$fuzzer" -max_total_time="$seconds" -max_len=8192 \
        -timeout=10 -rss_limit_mb=1024 -artifact_prefix="target/$target-" \
        "target/corpus/$target" seeds ../datasets/grids ../datasets/games ../tests/fixtures/{grids,volumes}
done
