//! Fuzzes the parser that `FUZZ_TARGET` names. Without it, lists the targets.
#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    if !gridmill::fuzz::targets().any(|target| target == wanted) {
        gridmill::fuzz::targets().for_each(|target| println!("{target}"));
        std::process::exit(i32::from(!wanted.is_empty()));
    }
    if wanted == "parquet" {
        // Its reader turns the library's panics into errors. Any other panic still ends the run.
        std::panic::set_hook(Box::new(|_| {}));
    }
    wanted
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&TARGET), |bytes: &[u8]| {
    gridmill::fuzz::run(&TARGET, bytes);
});
