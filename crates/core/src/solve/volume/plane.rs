//! One slice of a volume, as bits that cover only the part of it where cells are set.

use std::ops::Range;

use crate::grid::{Grid, SetRuns, paint};

/// Every cell outside `rows` and `words` is clear. Word `n` of a row is columns `64 n..64 (n + 1)`,
/// stored big-endian so that its bytes are those of a packed row.
#[derive(Clone, Debug, Default)]
pub(super) struct Plane {
    pub(super) rows: Range<usize>,
    pub(super) words: Range<usize>,
    bits: Vec<u64>,
}

/// The part of `own` that still lies in `other` after a step of `shift`.
fn overlap(own: &Range<usize>, other: &Range<usize>, shift: isize) -> Range<usize> {
    let back = |index: usize| index.saturating_add_signed(-shift);
    own.start.max(back(other.start))..own.end.min(back(other.end))
}

fn add(words: &mut [u64], others: &[u64]) {
    words.iter_mut().zip(others).for_each(|(word, other)| *word |= other);
}

impl Plane {
    /// A clear plane with room for these cells.
    pub(super) fn blank(rows: Range<usize>, cols: Range<usize>) -> Self {
        if rows.is_empty() || cols.is_empty() {
            return Self::default();
        }
        let words = cols.start / 64..cols.end.div_ceil(64);
        Self { bits: vec![0; rows.len() * words.len()], rows, words }
    }

    pub(super) fn of_grid(grid: &Grid<'_>) -> Self {
        let words = 0..grid.cols().div_ceil(64);
        let mut plane = Self { rows: 0..0, words, bits: Vec::new() };
        let mut packed = vec![0u64; plane.words.len()];
        grid.for_each_row(|index, row| {
            let bytes = bytemuck::cast_slice_mut(&mut packed);
            bytes[..row.len()].copy_from_slice(row);
            paint(bytes, grid.cols()..8 * row.len(), false);
            if packed.iter().fold(0, |any, word| any | word) != 0 {
                let top = if plane.is_blank() { index } else { plane.rows.start };
                plane.rows = top..index + 1;
                plane.bits.resize((index - top) * packed.len(), 0);
                plane.bits.extend_from_slice(&packed);
            }
        });
        plane.trimmed()
    }

    /// Whether it has no room for a cell. After `trimmed`, that is whether no cell is set.
    pub(super) fn is_blank(&self) -> bool {
        self.bits.is_empty()
    }

    pub(super) fn cols(&self) -> Range<usize> {
        64 * self.words.start..64 * self.words.end
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.bits[..]) + size_of::<Self>()
    }

    pub(super) fn count(&self) -> u64 {
        self.bits.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub(super) fn count_in(&self, rows: Range<usize>, cols: Range<usize>) -> u64 {
        let mut window = Self::blank(0..1, overlap(&cols, &self.cols(), 0));
        window.paint(0..1, cols, true);
        let first = window.words.start.saturating_sub(self.words.start);
        let in_row = |row| self.row(row)[first..].iter().zip(&window.bits);
        let words = overlap(&rows, &self.rows, 0).flat_map(in_row);
        words.map(|(word, kept)| u64::from((word & kept).count_ones())).sum()
    }

    fn row(&self, row: usize) -> &[u64] {
        &self.bits[(row - self.rows.start) * self.words.len()..][..self.words.len()]
    }

    fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.bits[(row - self.rows.start) * self.words.len()..][..self.words.len()]
    }

    pub(super) fn get(&self, row: usize, col: usize) -> bool {
        self.rows.contains(&row)
            && self.words.contains(&(col / 64))
            && u64::from_be(self.row(row)[col / 64 - self.words.start]) << (col % 64) >> 63 == 1
    }

    /// Sets or clears those of the cells that it has room for.
    pub(super) fn paint(&mut self, rows: Range<usize>, cols: Range<usize>, set: bool) {
        let cols = overlap(&cols, &self.cols(), 0);
        if !cols.is_empty() {
            let own = cols.start - self.cols().start..cols.end - self.cols().start;
            for row in overlap(&rows, &self.rows, 0) {
                paint(bytemuck::cast_slice_mut(self.row_mut(row)), own.clone(), set);
            }
        }
    }

    /// The stored part as a grid, whose first cell is at `rows.start` and `cols().start`.
    pub(super) fn grid(&self) -> Grid<'_> {
        Grid::from_bits(bytemuck::cast_slice(&self.bits), self.rows.len(), self.cols().len())
            .expect("the bits are as many as the cells")
    }

    /// Calls `visit` with the row and the columns of each run of set cells, in row-major order.
    pub(super) fn for_each_run(&self, mut visit: impl FnMut(usize, Range<usize>)) {
        let (mut runs, left) = (SetRuns::default(), self.cols().start);
        for row in self.rows.clone() {
            runs.clear();
            runs.push_packed(bytemuck::cast_slice(self.row(row)), self.cols().len());
            for &[start, end] in runs.row(0) {
                visit(row, left + start as usize..left + end as usize);
            }
        }
    }

    /// The first set cell from this one on, in row-major order.
    pub(super) fn next_set(&self, (row, col): (usize, usize)) -> Option<(usize, usize)> {
        let cols = self.cols();
        let from = match row.checked_sub(self.rows.start) {
            Some(above) => above * cols.len() + col.clamp(cols.start, cols.end) - cols.start,
            None => 0,
        };
        let mut unseen = u64::MAX >> (from % 64);
        let found = self.bits.iter().enumerate().skip(from / 64).find_map(|(index, &word)| {
            let word = u64::from_be(word) & std::mem::replace(&mut unseen, u64::MAX);
            (word != 0).then(|| 64 * index + word.leading_zeros() as usize)
        })?;
        Some((self.rows.start + found / cols.len(), cols.start + found % cols.len()))
    }

    /// The same cells, without the clear rows and words around them.
    pub(super) fn trimmed(self) -> Self {
        let Some(first) = self.bits.iter().position(|&word| word != 0) else {
            return Self::default();
        };
        let last = self.bits.iter().rposition(|&word| word != 0).unwrap_or(first);
        let width = self.words.len();
        let rows = self.rows.start + first / width..self.rows.start + last / width + 1;
        let is_used = |word: &usize| rows.clone().any(|row| self.row(row)[*word] != 0);
        let start = (0..width).find(is_used).unwrap_or(0);
        let used = start..(start..width).rfind(is_used).unwrap_or(start) + 1;
        if rows == self.rows && used.len() == width {
            return self;
        }
        let mut bits = Vec::with_capacity(rows.len() * used.len());
        rows.clone().for_each(|row| bits.extend_from_slice(&self.row(row)[used.clone()]));
        Self { rows, words: self.words.start + used.start..self.words.start + used.end, bits }
    }

    /// The cells that are set in both.
    pub(super) fn and(&self, other: &Self) -> Self {
        let (rows, cols) = (&self.rows, &self.cols());
        let mut both = Self::blank(overlap(rows, &other.rows, 0), overlap(cols, &other.cols(), 0));
        for row in both.rows.clone() {
            let [own, theirs] =
                [self, other].map(|plane| &plane.row(row)[both.words.start - plane.words.start..]);
            for (out, (own, theirs)) in both.row_mut(row).iter_mut().zip(own.iter().zip(theirs)) {
                *out = own & theirs;
            }
        }
        both.trimmed()
    }

    /// The cells that are set in any of some planes, none of which is blank.
    pub(super) fn union<'a>(planes: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let span = |of: fn(&Self) -> Range<usize>| {
            let joined = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
            planes.clone().map(of).reduce(joined).unwrap_or_default()
        };
        let mut all = Self::blank(span(|plane| plane.rows.clone()), span(Self::cols));
        for plane in planes {
            let first = plane.words.start - all.words.start;
            plane.rows.clone().for_each(|row| add(&mut all.row_mut(row)[first..], plane.row(row)));
        }
        all
    }

    /// One row, row 0, of the columns that have a set cell in any of these rows.
    pub(super) fn folded(&self, rows: Range<usize>) -> Self {
        let mut line = Self::blank(0..1, self.cols());
        overlap(&rows, &self.rows, 0).for_each(|row| add(&mut line.bits, self.row(row)));
        line
    }

    /// The set cells from which a step `down` and `across` leads to a set cell too.
    pub(super) fn and_stepped(&self, down: isize, across: isize) -> Self {
        let cols = overlap(&self.cols(), &self.cols(), across);
        let mut both = Self::blank(overlap(&self.rows, &self.rows, down), cols);
        let (whole, rest) = (across.div_euclid(64), across.rem_euclid(64));
        let first = both.words.start.saturating_sub(self.words.start);
        for row in both.rows.clone() {
            let (own, reached) = (self.row(row), self.row(row.wrapping_add_signed(down)));
            let word = |index: usize| reached.get(index).map_or(0, |&word| u64::from_be(word));
            for (index, out) in (first..).zip(both.row_mut(row)) {
                let at = index.wrapping_add_signed(whole);
                let pair = u128::from(word(at)) << 64 | u128::from(word(at.wrapping_add(1)));
                *out = own[index] & ((pair << rest >> 64) as u64).to_be();
            }
        }
        both.trimmed()
    }

    /// The set cells that `other` does not set.
    pub(super) fn without(&self, other: &Self) -> Self {
        let mut rest = self.clone();
        let words = overlap(&self.words, &other.words, 0);
        for row in overlap(&self.rows, &other.rows, 0) {
            let (own, theirs) = (rest.row_mut(row), other.row(row));
            for word in words.clone() {
                own[word - self.words.start] &= !theirs[word - other.words.start];
            }
        }
        rest.trimmed()
    }

    /// The clear cells among those that it has room for.
    pub(super) fn complement(&self) -> Self {
        Self { bits: self.bits.iter().map(|word| !word).collect(), ..self.clone() }
    }

    /// Only the cells whose row is a multiple of `down`, and whose column of `across`.
    pub(super) fn on_lattice(mut self, down: usize, across: usize) -> Self {
        let (rows, cols) = (self.rows.clone(), self.cols());
        if (down, across) == (1, 1) || self.is_blank() {
            return self;
        }
        let mut comb = Self::blank(0..1, cols.clone());
        for col in (cols.start.next_multiple_of(across)..cols.end).step_by(across) {
            comb.paint(0..1, col..col + 1, true);
        }
        for row in rows {
            for (word, teeth) in self.row_mut(row).iter_mut().zip(&comb.bits) {
                *word &= if row.is_multiple_of(down) { *teeth } else { 0 };
            }
        }
        self
    }
}
