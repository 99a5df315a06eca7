//! Which axes of an array are its slices, rows, columns and bands.

use gridmill_core::support::limits::check_shape;

use super::header::Header;
use crate::grids::layout::ShortAxis;
use crate::{Error, Result};

const MAX_BANDS: u64 = 1024;

/// For the slices, rows, columns and bands in turn.
#[derive(Clone, Copy)]
pub(in crate::grids) struct Axes {
    pub(super) lengths: [usize; 4],
    /// Samples from one to the next.
    pub(super) strides: [usize; 4],
    /// The slices of one volume.
    pub(super) depth: usize,
}

impl Axes {
    pub(super) fn of(header: &Header, short_axis: ShortAxis) -> Result<Self> {
        let shape = &header.shape;
        let stride = |axis: usize| -> u64 {
            let faster = if header.fortran { &shape[..axis] } else { &shape[axis + 1..] };
            faster.iter().product()
        };
        let mut axes: Vec<_> = (0..shape.len()).map(|axis| (shape[axis], stride(axis))).collect();
        let bands = if has_bands(shape, short_axis)? { axes.pop() } else { None };
        let depth = axes.iter().rev().nth(2).map_or(1, |axis| axis.0 as usize);
        // A batch or a channel of one, as in (N, 1, H, W), moves no cell.
        while axes.len() > 2
            && let Some(axis) = axes[..axes.len() - 2].iter().position(|&(length, _)| length == 1)
        {
            axes.remove(axis);
        }
        let (slices, rows, cols) = match axes[..] {
            [rows, cols] => ((1, 0), rows, cols),
            [slices, rows, cols] => (slices, rows, cols),
            [ref outer @ .., slices, rows, cols] if !header.fortran => {
                ((outer.iter().fold(slices.0, |count, axis| count * axis.0), slices.1), rows, cols)
            }
            [_, _, _, _, ..] => {
                return Err(Error::unsupported(
                    "more than three axes are supported only in C order",
                ));
            }
            _ => return Err(Error::unsupported(format!("a {}-D array is no grid", shape.len()))),
        };
        check_shape(slices.0 * rows.0, cols.0)?;
        let axes = [slices, rows, cols, bands.unwrap_or((1, 1))];
        if axes[3].0 > MAX_BANDS {
            return Err(Error::limit(format!("more than {MAX_BANDS} bands are past the limit")));
        }
        let lengths = axes.map(|(length, _)| length as usize);
        Ok(Self { depth, lengths, strides: axes.map(|(_, stride)| stride as usize) })
    }
}

/// Whether the last axis is the bands of a pixel. One that is far shorter than the two before it
/// is unlikely to be the columns of a stack.
fn has_bands(shape: &[u64], short_axis: ShortAxis) -> Result<bool> {
    let [.., rows, cols, last] = *shape else { return Ok(false) };
    let is_short = last <= rows.min(cols) / 4;
    match short_axis {
        ShortAxis::Stack => Ok(false),
        ShortAxis::Bands => Ok(true),
        ShortAxis::Unstated if is_short && last > 4 => Err(Error::usage(format!(
            "the last axis of {rows}x{cols}x{last} is short: --as-bands reads one image of {last} \
             bands, --split-bands {last} grids of {rows}x{cols}, and --stack {rows} grids of \
             {cols}x{last}"
        ))),
        _ => Ok(is_short || last == 1),
    }
}
