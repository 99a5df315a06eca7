//! Rows of cells while they are being decoded.

use std::ops::Range;
use std::sync::Arc;

use gridmill_core::grid::run_length::{Form, paint_runs};

/// Runs are kept while there is at most one to this many cells: half the room of the bits.
const CELLS_PER_RUN: usize = 128;
/// Runs that a draft may hold beyond its share, since later rows may make up for them.
const SPARE_RUNS: usize = 1024;
/// An end that no run starts at.
const NO_RUN: u32 = u32::MAX;

/// Consecutive rows of a grid or a tile: as runs of set cells at first, and all as bits once
/// there are too many runs. One that keeps labels stays runs whatever that costs.
#[derive(Clone)]
pub(crate) struct Draft {
    cols: usize,
    keeps_labels: bool,
    rows: usize,
    /// Every finished row, or else nothing.
    bits: Vec<u8>,
    /// `[start, end)` of each run. With bits, only those of the unfinished row.
    runs: Vec<[u32; 2]>,
    /// The label of each run, if they are kept.
    labels: Vec<i64>,
    /// Where each row starts in `runs`, the unfinished one too. It is not used with labels.
    row_starts: Vec<u32>,
    /// With labels, the start and end of each row in `runs`. Neighbouring rows that are alike share
    /// their runs: labelled rows are never bits, so nothing else bounds their size.
    labelled_rows: Vec<[u32; 2]>,
    /// The runs that this sharing has spared.
    shared_runs: usize,
    /// The end of the unfinished row's last run.
    last_end: u32,
}

impl Draft {
    pub fn new(cols: usize, keeps_labels: bool) -> Self {
        let (bits, runs, labels) = Default::default();
        Self {
            cols,
            keeps_labels,
            rows: 0,
            bits,
            runs,
            labels,
            row_starts: vec![0],
            labelled_rows: Vec::new(),
            shared_runs: 0,
            last_end: NO_RUN,
        }
    }

    /// Empties it for rows of another length.
    pub(crate) fn restart(&mut self, cols: usize) {
        self.cols = cols;
        self.rows = 0;
        self.last_end = NO_RUN;
        self.bits.clear();
        self.clear_runs();
    }

    fn clear_runs(&mut self) {
        self.runs.clear();
        self.labels.clear();
        self.row_starts.truncate(1);
        self.labelled_rows.clear();
        self.shared_runs = 0;
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    /// With every row counted, also one that shares its runs.
    pub(crate) fn run_count(&self) -> usize {
        self.runs.len() + self.shared_runs
    }

    /// Where the runs of a finished row are.
    #[inline]
    fn indices_of(&self, row: usize) -> Range<usize> {
        let [start, end] = match self.keeps_labels {
            true => self.labelled_rows[row],
            false => [self.row_starts[row], self.row_starts[row + 1]],
        };
        start as usize..end as usize
    }

    fn row_bytes(&self) -> usize {
        self.cols.div_ceil(8)
    }

    fn is_bits(&self) -> bool {
        !self.bits.is_empty()
    }

    /// Whether it is runs, and has none.
    pub(crate) fn is_clear(&self) -> bool {
        !self.is_bits() && self.runs.is_empty()
    }

    /// Whether it is runs, and all its cells are clear or all are set.
    pub(crate) fn is_uniform(&self) -> bool {
        let is_whole_row = |run: &[u32; 2]| *run == [0, self.cols as u32];
        self.is_clear() || (self.run_count() == self.rows && self.runs.iter().all(is_whole_row))
    }

    /// Adds set cells to the unfinished row, to the right of all before.
    #[inline(always)]
    pub fn push(&mut self, start: u32, end: u32, label: i64) {
        if start == self.last_end
            && let Some(last) = self.runs.last_mut()
            && self.labels.last().is_none_or(|&last| last == label)
        {
            last[1] = end;
        } else {
            self.runs.push([start, end]);
            if self.keeps_labels {
                self.labels.push(label);
            }
        }
        self.last_end = end;
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.rows += 1;
        self.last_end = NO_RUN;
        if self.keeps_labels {
            return self.end_labelled_row();
        }
        self.row_starts.push(self.runs.len() as u32);
        if self.is_bits() || self.runs.len() > self.most_runs() + SPARE_RUNS {
            self.turn_to_bits();
        }
    }

    fn end_labelled_row(&mut self) {
        let [start, end] = self.labelled_rows.last().copied().unwrap_or_default();
        let (above, own) = (start as usize..end as usize, end as usize..self.runs.len());
        if self.runs[own.clone()] == self.runs[above.clone()]
            && self.labels[own] == self.labels[above]
        {
            self.runs.truncate(end as usize);
            self.labels.truncate(end as usize);
            self.share_runs([start, end]);
        } else {
            self.labelled_rows.push([end, self.runs.len() as u32]);
        }
    }

    fn share_runs(&mut self, [start, end]: [u32; 2]) {
        self.labelled_rows.push([start, end]);
        self.shared_runs += (end - start) as usize;
    }

    fn most_runs(&self) -> usize {
        self.rows * self.cols / CELLS_PER_RUN
    }

    /// Adds `count` rows of clear cells for the caller to pack into. Labels cannot be kept so.
    #[inline]
    pub(crate) fn packed_rows(&mut self, count: usize) -> &mut [u8] {
        debug_assert!(!self.keeps_labels);
        if self.row_starts.len() > 1 {
            self.turn_to_bits();
        }
        let start = self.bits.len();
        self.rows += count;
        self.bits.resize(self.rows * self.row_bytes(), 0);
        &mut self.bits[start..]
    }

    /// Appends the rows that are held as runs to the bits.
    fn turn_to_bits(&mut self) {
        let (start, row_bytes) = (self.bits.len(), self.row_bytes());
        self.bits.resize(self.rows * row_bytes, 0);
        let rows = self.bits[start..].chunks_mut(row_bytes);
        for (row, bounds) in rows.zip(self.row_starts.windows(2)) {
            paint_runs(row, 0, self.runs[bounds[0] as usize..bounds[1] as usize].iter().copied());
        }
        self.clear_runs();
    }

    /// Adds the rows that `pieces` make side by side, each with its first column. Those are in
    /// order, and multiples of 8. Cells that no piece covers are clear. Only a piece that is
    /// uniform may come twice.
    pub fn join(&mut self, pieces: &[(usize, Arc<Self>)]) {
        let rows = pieces.first().map_or(0, |(_, piece)| piece.rows);
        if pieces.iter().any(|(_, piece)| piece.is_bits()) {
            let row_bytes = self.row_bytes();
            for (row, out) in self.packed_rows(rows).chunks_mut(row_bytes).enumerate() {
                pieces.iter().for_each(|(left, piece)| piece.pack_row(row, &mut out[left / 8..]));
            }
            return;
        }
        // Copies of a uniform piece that touch are one wider piece: each with its added width.
        let mut widened: Vec<(u32, &Arc<Self>, u32)> = Vec::new();
        for (left, piece) in pieces {
            let (left, cols) = (*left as u32, piece.cols as u32);
            match widened.last_mut() {
                Some((start, last, added))
                    if Arc::ptr_eq(last, piece) && *start + cols + *added == left =>
                {
                    *added += cols;
                }
                _ => widened.push((left, piece, 0)),
            }
        }
        for row in 0..rows {
            let repeats = |piece: &Self| piece.labelled_rows[row] == piece.labelled_rows[row - 1];
            if self.keeps_labels && row > 0 && widened.iter().all(|(_, piece, _)| repeats(piece)) {
                self.share_runs(self.labelled_rows[self.rows - 1]);
                self.rows += 1;
                continue;
            }
            for &(left, piece, added) in &widened {
                // Only the first run of a piece can be one with the last run so far.
                let mut indices = piece.indices_of(row);
                let Some(first) = indices.next() else { continue };
                let ([start, end], label) = (piece.runs[first], piece.labels.get(first));
                self.push(left + start, left + end + added, label.copied().unwrap_or(0));
                if let Some(&[_, end]) = piece.runs[indices.clone()].last() {
                    self.runs.extend(
                        piece.runs[indices.clone()].iter().map(|run| run.map(|col| left + col)),
                    );
                    self.labels.extend(piece.labels.get(indices).unwrap_or_default());
                    self.last_end = left + end;
                }
            }
            self.end_row();
        }
    }

    /// Writes a row at the start of `out`, which must be clear.
    pub(crate) fn pack_row(&self, row: usize, out: &mut [u8]) {
        let row_bytes = self.row_bytes();
        if self.is_bits() {
            return out[..row_bytes].copy_from_slice(&self.bits[row * row_bytes..][..row_bytes]);
        }
        paint_runs(out, 0, self.runs[self.indices_of(row)].iter().copied());
    }

    /// Takes the form that suits the finished rows, and gives the parts to store in turn.
    pub(super) fn settle(&mut self) -> (Form, [&[u8]; 3]) {
        if self.keeps_labels {
            return self.settle_labelled();
        }
        // The start of a row takes half the room of a run.
        let most = self.most_runs().checked_sub(self.rows / 2);
        match most {
            Some(most) if self.is_bits() => self.try_runs(most, most / 16),
            Some(most) if self.runs.len() <= most => {}
            _ => self.turn_to_bits(),
        }
        if self.is_bits() {
            return (Form::Bits, [&self.bits, &[], &[]]);
        }
        (
            Form::Runs,
            [bytemuck::cast_slice(&self.row_starts), bytemuck::cast_slice(&self.runs), &[]],
        )
    }

    /// Keeps labels in as few bytes as they need. Only a restart may follow.
    fn settle_labelled(&mut self) -> (Form, [&[u8]; 3]) {
        let count = self.runs.len();
        let bits = self.labels.iter().fold(0, |any, label| any | label);
        let label_bytes = (8 - bits.leading_zeros() as usize / 8).next_power_of_two();
        let labels: &mut [u8] = bytemuck::cast_slice_mut(&mut self.labels);
        match label_bytes {
            1 => narrow::<1>(labels),
            2 => narrow::<2>(labels),
            4 => narrow::<4>(labels),
            _ => narrow::<8>(labels),
        }
        let parts = [
            bytemuck::cast_slice(&self.labelled_rows),
            bytemuck::cast_slice(&self.runs),
            &labels[..count * label_bytes],
        ];
        (Form::Labelled { count, label_bytes }, parts)
    }

    /// Turns a finished tile's bits to runs if those are few, so that it can be joined as runs.
    pub(crate) fn prefer_runs(&mut self) {
        if self.is_bits() {
            self.try_runs(self.most_runs() + SPARE_RUNS, SPARE_RUNS / 4);
        }
    }

    /// Turns the bits to runs, unless there are more than `most`. It gives up early, once the rows
    /// so far have `spare` more than their share.
    fn try_runs(&mut self, most: usize, spare: usize) {
        for (index, row) in self.bits.chunks(self.cols.div_ceil(8)).enumerate() {
            for_each_set_run(row, self.cols, |start, end| self.runs.push([start, end]));
            self.row_starts.push(self.runs.len() as u32);
            if self.runs.len() > most.min((index + 1) * self.cols / CELLS_PER_RUN + spare) {
                return self.clear_runs();
            }
        }
        self.bits.clear();
    }
}

/// Moves the low bytes of each `i64` to the front, the lowest first.
fn narrow<const BYTES: usize>(labels: &mut [u8]) {
    for index in 0..labels.len() / 8 {
        let label = i64::from_ne_bytes(labels.as_chunks().0[index]);
        labels[BYTES * index..][..BYTES].copy_from_slice(&label.to_le_bytes()[..BYTES]);
    }
}

/// Calls `visit` with the start and end of each run of set cells in a packed row.
#[inline(always)]
pub(super) fn for_each_set_run(row: &[u8], cols: usize, mut visit: impl FnMut(u32, u32)) {
    let (words, rest) = row[..cols.div_ceil(8)].split_at(cols / 64 * 8);
    let last = (0..).zip(rest).fold(0, |word, (at, &byte)| word | u64::from(byte) << (56 - 8 * at));
    // The last word ends in clear cells, which end any run.
    let last = last & !(u64::MAX >> (cols % 64));
    let words = words.as_chunks::<8>().0.iter().map(|&word| u64::from_be_bytes(word));
    let mut start = 0;
    // All ones within a run, and else zero.
    let mut inside = 0u64;
    let mut left = 0;
    let mut scan = |word: u64| {
        let mut unlike = word ^ inside;
        while unlike != 0 {
            let offset = unlike.leading_zeros();
            if inside != 0 {
                visit(start, left + offset);
            }
            start = left + offset;
            inside = !inside;
            unlike = !unlike & (u64::MAX >> offset);
        }
        left += 64;
    };
    for word in words {
        scan(word);
    }
    scan(last);
}
