//! The flags that say how files become grids.

use std::num::NonZeroUsize;

use crate::batch::{GridOptions, Raw};
use crate::grid::{CellRule, CellTest, Number};
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Cells (by default, set where the stored value is not zero)")]
pub(super) struct CellArgs {
    /// Set the cells whose value is T or more
    #[arg(long, value_name = "T", group = "test", value_parser = number, allow_hyphen_values = true)]
    threshold: Option<Number>,
    /// Set the cells that have one of these values
    #[arg(
        long,
        value_name = "V[,V...]",
        group = "test",
        value_parser = number,
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    value: Vec<Number>,
    /// Set every cell that has a value, zero too
    #[arg(long, group = "test")]
    valid: bool,
    /// Set the other cells instead; transparent, NaN and nodata cells stay clear
    #[arg(long)]
    invert: bool,
    /// Test only this band or colour channel, counted from 1
    #[arg(long, value_name = "N")]
    band: Option<NonZeroUsize>,
    /// Read headerless binary of this shape, with bits packed as in a PBM or a byte a cell
    #[arg(long, value_name = "ROWSxCOLS[:bit|u8]")]
    raw: Option<Raw>,
    /// Read an array shaped (N, H, 1) as a stack of N columns, and not as one grid
    #[arg(long)]
    stack: bool,
}

fn number(text: &str) -> Result<Number> {
    let number: Number = text.parse()?;
    if number.to_f64().is_nan() {
        return Err(Error::usage("NaN cells are never set"));
    }
    Ok(number)
}

impl CellArgs {
    pub(super) fn options(&self) -> GridOptions {
        let test = match self.threshold {
            Some(least) => CellTest::AtLeast(least),
            None if self.valid => CellTest::Valid,
            None if self.value.is_empty() => CellTest::NonZero,
            None => CellTest::OneOf(self.value.clone()),
        };
        GridOptions {
            cells: CellRule { test, invert: self.invert, band: self.band },
            raw: self.raw,
            stack: self.stack,
        }
    }
}
