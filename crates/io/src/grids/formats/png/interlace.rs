//! Adam7: seven small images, whose pixels interleave to make the whole.

use gridmill_core::grid::{Grid, LabelRuns, bit};

use super::chunks::Header;
use crate::Result;
use crate::bytes::Input;
use crate::grids::runs::SlabWriter;

/// The pixels at regular steps from a first one.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub(super) top: usize,
    pub(super) left: usize,
    pub(super) row_step: usize,
    pub(super) col_step: usize,
}

impl Pass {
    pub(super) const WHOLE: Self = Self::new(0, 0, 1, 1);
    pub(super) const ADAM7: [Self; 7] = [
        Self::new(0, 0, 8, 8),
        Self::new(0, 4, 8, 8),
        Self::new(4, 0, 8, 4),
        Self::new(0, 2, 4, 4),
        Self::new(2, 0, 4, 2),
        Self::new(0, 1, 2, 2),
        Self::new(1, 0, 2, 1),
    ];

    const fn new(top: usize, left: usize, row_step: usize, col_step: usize) -> Self {
        Self { top, left, row_step, col_step }
    }

    /// Its rows and columns. If either is zero, the file holds nothing for it.
    pub(super) fn shape(self, header: &Header) -> [usize; 2] {
        [
            header.rows.saturating_sub(self.top).div_ceil(self.row_step),
            header.cols.saturating_sub(self.left).div_ceil(self.col_step),
        ]
    }

    /// The row of the image that a row of the pass lies in.
    pub(super) fn image_row(self, row: usize) -> usize {
        self.top + row * self.row_step
    }

    /// The row of the pass that lies in a row of the image, if there is one.
    fn own_row(self, row: usize) -> Option<usize> {
        (row % self.row_step == self.top).then_some(row / self.row_step)
    }
}

/// Writes the image's rows from the cells of its passes.
pub(super) fn weave_cells(
    input: &Input,
    passes: &[(Pass, Grid)],
    rows: usize,
    writer: &mut SlabWriter,
) -> Result<()> {
    // Where the eight cells of a packed byte land in the next `col_step` bytes of the row.
    let spread = |pass: Pass| -> [u64; 256] {
        std::array::from_fn(|byte| {
            let set = (0..8).filter(|&cell| bit(&[byte as u8], cell));
            set.map(|cell| 1 << (63 - pass.left - cell * pass.col_step)).sum()
        })
    };
    let spreads: Vec<_> = passes.iter().map(|&(pass, _)| spread(pass)).collect();
    let mut buffer = Vec::new();
    for row in 0..rows {
        input.check()?;
        let out = writer.draft()?.packed_rows(1);
        for ((pass, grid), spread) in passes.iter().zip(&spreads) {
            let Some(own) = pass.own_row(row) else { continue };
            let cells = grid.slab(own..own + 1, 0..grid.row_bytes(), &mut buffer).row(0);
            match pass.col_step {
                1 => out.copy_from_slice(cells),
                2 => spread_cells::<2>(cells, spread, out),
                4 => spread_cells::<4>(cells, spread, out),
                _ => spread_cells::<8>(cells, spread, out),
            }
        }
    }
    Ok(())
}

fn spread_cells<const STEP: usize>(cells: &[u8], spread: &[u64; 256], out: &mut [u8]) {
    let add = |out: &mut [u8], byte: u8| {
        let bits = spread[usize::from(byte)].to_be_bytes();
        out.iter_mut().zip(bits).for_each(|(out, bits)| *out |= bits);
    };
    let (whole, rest) = out.as_chunks_mut::<STEP>();
    whole.iter_mut().zip(cells).for_each(|(out, &byte)| add(out, byte));
    if let Some(&byte) = cells.get(whole.len()) {
        add(rest, byte);
    }
}

/// Writes the image's rows from the labels of its passes.
pub(super) fn weave_labels(
    input: &Input,
    passes: &[(Pass, Grid)],
    rows: usize,
    writer: &mut SlabWriter,
) -> Result<()> {
    let mut labels = Vec::new();
    for row in 0..rows {
        input.check()?;
        let draft = writer.draft()?;
        labels.clear();
        labels.resize(draft.cols(), None);
        for (pass, grid) in passes {
            let Some(own) = pass.own_row(row) else { continue };
            let mut runs = LabelRuns::default();
            assert!(grid.source().label_runs(own..own + 1, &mut runs), "a pass keeps its labels");
            for run in runs.row(0) {
                for col in run.start as usize..run.end as usize {
                    labels[pass.left + col * pass.col_step] = Some(run.label);
                }
            }
        }
        for (col, label) in (0..).zip(&labels) {
            if let Some(label) = *label {
                draft.push(col, col + 1, label);
            }
        }
        draft.end_row();
    }
    Ok(())
}
