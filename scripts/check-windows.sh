#!/usr/bin/env bash
# Checks the code for Windows on Linux.
#   scripts/check-windows.sh types             type-checks the library, the command and the Python module
#   scripts/check-windows.sh test [FILTER...]  builds gridmill.exe and runs the command's tests on it,
#                                              under Wine; needs Debian's wine, wine64 and
#                                              gcc-mingw-w64-x86-64-win32
# It uses your Rust if that has the target (`rustup target add`), and else fetches one with
# micromamba. Without what it needs it exits 77.
set -euo pipefail
cd "$(dirname "$0")/.."
work=${CARGO_TARGET_DIR:-$PWD/target}/windows

missing() { echo "$0: no $1" >&2 && exit 77; }
has_target() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }

# Runs a cargo command for a target. Nothing is optimised, which makes the build several times shorter.
cross() {
    local target=$1 command=$2 toolchain=$work/toolchain
    shift 2
    (
        if ! has_target "$target"; then
            if [ ! -x "$toolchain/bin/cargo" ]; then
                command -v micromamba > /dev/null || missing "Rust for Windows"
                micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge --no-deps \
                    {rust,rust-src,rust-std-x86_64-{unknown-linux-gnu,pc-windows-msvc}}=1.95 ||
                    missing "Rust for Windows"
            fi
            PATH=$toolchain/bin:$PATH
            # conda-forge has no standard library for the GNU target, so that is built from source.
            has_target "$target" || export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind
        fi
        cargo "$command" --locked --target "$target" --target-dir "$work" \
            --config profile.dev.opt-level=0 --config profile.dev.debug=0 "$@"
    )
}

# Tests of what Windows lacks: FIFOs, ulimit, modes, Unix links and devices, and names that are bytes.
needs_unix=(
    inputs::{hostile_directory,files_that_change,an_endless,a_file_larger,many_files,run_reads}
    inputs::{every_printed,large_files,a_run_starts}
    outputs::{names_stay,an_unwritable,a_full_disk}
    replacing::a_limit
    resume::{a_hundred,only_missing,other_options,an_interrupted,a_run_under,a_journal}
    safe_outputs::{a_descriptor,a_dangling,working_files,names_cannot}
    shards::{more_tables,the_slurm}
    walking::links
    grid_formats_limits::{a_loop,declared_sizes,endless_lines,pictures_that_lie,unsupported}
    # Wine needs TMPDIR itself, and does not know which file a Unix shell has redirected a stream to.
    compressed::a_large_mask grid_formats::an_array_in_fortran
    outputs::an_output_never_{overwrites,becomes} safe_outputs::standard_input shards::shards_that_make_no
    # Wine has no NTFS streams, and without them a cut carries no signature.
    cutting::{names_differ,resuming}
)

case ${1:-} in
    types)
        target=x86_64-pc-windows-msvc
        # Naming zstd and SQLite as system libraries spares compiling their C, which nothing links.
        export LIBSQLITE3_SYS_USE_PKG_CONFIG=1 SQLITE3_NO_PKG_CONFIG=1 SQLITE3_LIB_DIR=$work
        PYO3_NO_PYTHON=1 cross $target check --workspace \
            --config "target.$target.zstd.rustc-link-lib=['zstd']"
        ;;
    test)
        for program in wine x86_64-w64-mingw32-gcc; do
            command -v $program > /dev/null || missing $program
        done
        target=x86_64-pc-windows-gnu
        # Unoptimised kernels have very large frames.
        export RUST_MIN_STACK=$((64 << 20))
        cross $target build --bin gridmill
        built=$work/$target/debug

        # Rust's standard library loads this DLL, which Wine 8 lacks.
        x86_64-w64-mingw32-gcc -shared -o "$built/bcryptprimitives.dll" -xc - -ladvapi32 <<'END'
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *out, unsigned long long length) {
    return SystemFunction036(out, length);
}
END
        export WINEPREFIX=$work/wine WINEDEBUG=-all LC_ALL=C.UTF-8
        # With random addresses, Wine now and then fails to start.
        printf '#!/bin/sh\nexec setarch -R wine "%s" "$@"\n' "$built/gridmill.exe" > "$work/gridmill"
        chmod +x "$work/gridmill"
        # A server that stays spares each command the start of Windows.
        mkdir -p "$WINEPREFIX" && wineserver --persistent
        trap 'wineserver --kill' EXIT
        wineboot --init > /dev/null 2>&1

        # The tests themselves are built for Linux, since many drive the command from bash.
        GRIDMILL_FOR_WINDOWS=$work/gridmill cargo test --locked --test cli -- \
            "${needs_unix[@]/#/--skip=}" "${@:2}"
        GRIDMILL_FOR_WINDOWS=$work/gridmill cargo test --locked --test cli -- \
            --ignored windows::
        ;;
    *) echo "usage: $0 types|test [FILTER...]" >&2 && exit 2 ;;
esac
