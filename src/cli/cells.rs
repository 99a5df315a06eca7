//! The flags that say how files become grids.

use crate::batch::{GridOptions, Raw};

#[derive(clap::Args)]
#[command(next_help_heading = "Cells")]
pub(super) struct CellArgs {
    /// Read headerless binary of this shape
    #[arg(long, value_name = "ROWSxCOLS[:bit|u8]")]
    raw: Option<Raw>,
}

impl CellArgs {
    pub(super) fn options(&self) -> GridOptions {
        GridOptions { raw: self.raw, ..GridOptions::default() }
    }
}
