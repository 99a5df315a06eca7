#!/usr/bin/env bash
# Checks the code for 64-bit ARM on a machine that is none.
#   scripts/check-arm.sh types             type-checks the library and the command for Linux and macOS
#   scripts/check-arm.sh test [FILTER...]  runs the solvers' and decoders' tests on NEON, under qemu;
#                                          needs Debian's qemu-user and gcc-aarch64-linux-gnu
# It uses your Rust if that has both targets (`rustup target add`), and else fetches one with
# micromamba. With neither it exits 77.
set -euo pipefail
cd "$(dirname "$0")/.."
linux=aarch64-unknown-linux-gnu
macos=aarch64-apple-darwin
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/arm

has_target() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }

if ! has_target $linux || ! has_target $macos; then
    toolchain=$CARGO_TARGET_DIR/toolchain
    if [ ! -x "$toolchain/bin/cargo" ]; then
        command -v micromamba > /dev/null || { echo "$0: no Rust for ARM" >&2 && exit 77; }
        # The newest for which conda-forge has both targets, hence --ignore-rust-version below.
        micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge --no-deps \
            rust=1.94 rust-std-x86_64-unknown-linux-gnu=1.94 rust-std-$linux=1.94 rust-std-$macos=1.94
    fi
    PATH=$toolchain/bin:$PATH
fi

case ${1:-} in
    types)
        export LIBSQLITE3_SYS_USE_PKG_CONFIG=1 SQLITE3_NO_PKG_CONFIG=1 SQLITE3_LIB_DIR=$CARGO_TARGET_DIR
        for target in $linux $macos; do
            # Naming zstd and SQLite as system libraries spares compiling their C, which nothing links.
            # The tests are left out because criterion has C of its own.
            cargo check --locked --ignore-rust-version --target "$target" \
                --config "target.$target.zstd.rustc-link-lib=['zstd']"
        done
        ;;
    test)
        filters=${*:2}
        export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
        export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
        # The test that is skipped starts its own binary again, which needs a real ARM machine.
        # shellcheck disable=SC2086
        cargo test --locked --ignore-rust-version --target $linux --lib -- \
            --skip a_foreign_fault ${filters:-solve:: grid:: grids:: games:: support:: generate::}
        ;;
    *) echo "usage: $0 types|test [FILTER...]" >&2 && exit 2 ;;
esac
