//! Names the build by a digest of its sources. Resume journals and shards carry that name, so that
//! no row outlives a correction.

use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    // A packaged crate has no `crates`, and pins the versions of those instead.
    let folders = ["src", "crates"].map(Path::new).into_iter().filter(|folder| folder.exists());
    let mut digest = 0;
    for folder in folders {
        println!("cargo::rerun-if-changed={}", folder.display());
        digest = add_to(digest, folder)?;
    }
    println!("cargo::rustc-env=GRIDMILL_BUILD={}+{digest:016x}", env!("CARGO_PKG_VERSION"));
    Ok(())
}

/// Folds in every file under `path` as FNV-1a does, but for the CRs of a Windows checkout.
fn add_to(digest: u64, path: &Path) -> io::Result<u64> {
    if !path.is_dir() {
        let bytes = fs::read(path)?.into_iter().filter(|&byte| byte != b'\r');
        return Ok(
            bytes.fold(digest, |sum, byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
        );
    }
    let mut paths =
        path.read_dir()?.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_fold(digest, |digest, path| add_to(digest, path))
}
