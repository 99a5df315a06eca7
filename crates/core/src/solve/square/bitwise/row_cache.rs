//! A worker's view of the rows of a strip, and ANDing them into words.
//!
//! Words hold their first cell in the top bit, so that shifts follow the row.

use std::ops::Range;

use crate::grid::{Grid, SetRuns, Slab};
use crate::support::storage::sized;

/// Rows are asked of the grid in pages of about this size. A lent page costs only the call, but a
/// filled one packs rows that the search may have skipped.
const LENT_PAGE_BYTES: usize = 256 << 10;
const FILLED_PAGE_BYTES: usize = 8 << 10;
/// For all workers together: rows are read again while candidates near them are checked.
const CACHE_BYTES: usize = 16 << 20;
/// What filling part of a row costs besides its bytes, such as a system call, in bytes.
const PART_ROW_BYTES: usize = 1024;
/// For one worker. It is all that rows of runs get: painting them again costs less than touching
/// more fresh memory would.
const LEAST_CACHE_BYTES: usize = 1 << 20;

#[derive(Default)]
struct CachedPage<'a> {
    number: Option<usize>,
    lent: Option<Slab<'a>>,
    filled: Vec<u8>,
}

/// Page n of the strip is kept in slot n modulo the number of slots, which is a power of two.
pub(crate) struct RowCache<'a> {
    grid: &'a Grid<'a>,
    bytes: Range<usize>,
    lends: bool,
    /// A page has `1 << page_shift` rows.
    page_shift: u32,
    pages: Vec<CachedPage<'a>>,
    patch: Vec<u8>,
}

impl<'a> RowCache<'a> {
    pub(super) fn new(grid: &'a Grid<'a>, bytes: Range<usize>) -> Self {
        Self::of_at_least(grid, bytes, 0)
    }

    /// One of whole rows, which keeps this many if they have to be filled and are not too long.
    pub(crate) fn holding(grid: &'a Grid<'a>, rows: usize) -> Self {
        Self::of_at_least(grid, 0..grid.row_bytes(), (rows * grid.row_bytes()).min(CACHE_BYTES))
    }

    fn of_at_least(grid: &'a Grid<'a>, bytes: Range<usize>, least_bytes: usize) -> Self {
        let source = grid.source();
        let lends = source.lend(0..0, bytes.clone()).is_some();
        let (page_rows, cache_bytes) = if lends {
            (LENT_PAGE_BYTES / grid.row_bytes(), 8 * LENT_PAGE_BYTES)
        } else {
            let rows = (FILLED_PAGE_BYTES / bytes.len()).max(source.rows_per_fill(bytes.len()));
            let is_runs = source.set_runs(0..0, &mut SetRuns::default());
            let share = if is_runs { 0 } else { CACHE_BYTES / rayon::current_num_threads() };
            (rows, share.max(LEAST_CACHE_BYTES).max(least_bytes))
        };
        let page_rows = page_rows.next_power_of_two();
        let count =
            (cache_bytes / (page_rows * bytes.len())).min(grid.rows().div_ceil(page_rows)).max(2);
        let pages = (0..1 << count.ilog2()).map(|_| CachedPage::default()).collect();
        Self { grid, bytes, lends, page_shift: page_rows.ilog2(), pages, patch: Vec::new() }
    }

    /// The page that holds `row`, and the row's index in it.
    #[inline(always)]
    fn page(&mut self, row: usize) -> (Slab<'_>, usize) {
        debug_assert!(row < self.grid.rows());
        let number = row >> self.page_shift;
        let slot = number & (self.pages.len() - 1);
        let top = number << self.page_shift;
        let rows = top..self.grid.rows().min(top + (1 << self.page_shift));
        let width = self.bytes.len();
        let page = &mut self.pages[slot];
        if page.number != Some(number) {
            page.number = Some(number);
            page.load(self.grid, rows.clone(), self.bytes.clone());
        }
        (page.lent.unwrap_or(Slab::new(&page.filled, rows.len(), width, width)), row - top)
    }

    /// The bytes of a row from word `first` on.
    #[inline(always)]
    pub(super) fn row(&mut self, row: usize, first: usize) -> &[u8] {
        let (page, index) = self.page(row);
        &page.row(index)[8 * first..]
    }

    /// The same for fetching ahead: empty if the row would have to be packed or read.
    #[inline(always)]
    pub(super) fn peek(&mut self, row: usize, first: usize) -> &'a [u8] {
        // The processor fetches short rows ahead by itself.
        if self.bytes.len() < 1024 || !self.lends || row >= self.grid.rows() {
            return &[];
        }
        let index = self.page(row).1;
        let page = &self.pages[(row >> self.page_shift) & (self.pages.len() - 1)];
        page.lent.map_or(&[], |slab| &slab.row(index)[8 * first..])
    }

    /// ANDs `rows` into one `span` of `words`, for a look at rows that may be far off. Unless they
    /// are to be kept, it takes no page for them, but asks for only these bytes.
    ///
    /// Gives the cost of what had to be filled, in bytes.
    #[inline(always)]
    pub(crate) fn and_patch(
        &mut self,
        rows: Range<usize>,
        span: Range<usize>,
        keep: bool,
        words: &mut [u64],
    ) -> usize {
        let numbers = rows.start >> self.page_shift..=(rows.end - 1) >> self.page_shift;
        let slot_mask = self.pages.len() - 1;
        let missing =
            numbers.filter(|&number| self.pages[number & slot_mask].number != Some(number));
        let missing_bytes = (missing.count() << self.page_shift) * self.bytes.len();
        if missing_bytes == 0 || (keep && !self.lends) {
            self.and_rows(rows, std::slice::from_ref(&span), words);
            return missing_bytes;
        }
        let start = self.bytes.start + 8 * span.start;
        let bytes = start..self.bytes.end.min(start + 8 * span.len());
        let lent = self.grid.source().lend(rows.clone(), bytes.clone());
        let cost = if lent.is_some() { 0 } else { rows.len() * (bytes.len() + PART_ROW_BYTES) };
        let slab = lent.unwrap_or_else(|| self.grid.slab(rows, bytes, &mut self.patch));
        for index in (0..slab.rows()).step_by(4) {
            and_four(&mut words[span.clone()], &slab, index..slab.rows().min(index + 4), 0);
        }
        cost
    }

    /// ANDs `rows` into the `spans` of `words`.
    #[inline(always)]
    pub(crate) fn and_rows(
        &mut self,
        rows: Range<usize>,
        spans: &[Range<usize>],
        words: &mut [u64],
    ) {
        let mut row = rows.start;
        while row < rows.end {
            let (page, index) = self.page(row);
            let count = (rows.end - row).min(page.rows() - index).min(4);
            for span in spans {
                and_four(&mut words[span.clone()], &page, index..index + count, span.start);
            }
            row += count;
        }
    }
}

impl<'a> CachedPage<'a> {
    #[inline(never)]
    fn load(&mut self, grid: &'a Grid<'a>, rows: Range<usize>, bytes: Range<usize>) {
        self.lent = grid.source().lend(rows.clone(), bytes.clone());
        if self.lent.is_none() {
            let size = rows.len() * bytes.len();
            grid.source().fill(rows, bytes, sized(&mut self.filled, size));
        }
    }
}

/// The words of a row of `cols` set cells.
pub(crate) fn full_row(cols: usize) -> Vec<u64> {
    let count = cols.div_ceil(64);
    let mut words = vec![u64::MAX; count];
    words[count - 1] <<= 64 * count - cols;
    words
}

/// ANDs one to four rows of a slab, from word `first` on, into `words`.
#[inline(always)]
fn and_four(words: &mut [u64], slab: &Slab<'_>, rows: Range<usize>, first: usize) {
    let row = |index: usize| &slab.row((rows.start + index).min(rows.end - 1))[8 * first..];
    if rows.len() == 1 {
        and_bytes(words, [row(0)]);
    } else {
        // ANDing a row twice does no harm, and saves a kernel for two and for three.
        and_bytes(words, [row(0), row(1), row(2), row(3)]);
    }
}

/// A word of which the row has only the first bytes.
#[inline(always)]
fn last_word(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .take(8)
        .enumerate()
        .fold(0, |word, (index, &byte)| word | u64::from(byte) << (56 - 8 * index))
}

#[inline(always)]
fn and_bytes<const ROWS: usize>(words: &mut [u64], mut rows: [&[u8]; ROWS]) {
    let whole = words.len().min(rows[0].len() / 8);
    let (words, rest) = words.split_at_mut(whole);
    let mut chunks: [&[[u8; 8]]; ROWS] = [&[]; ROWS];
    for (chunks, row) in chunks.iter_mut().zip(&mut rows) {
        *chunks = &row.as_chunks().0[..whole];
        *row = &row[8 * whole..];
    }
    for index in 0..whole {
        let mut all = u64::MAX;
        for chunks in chunks {
            all &= u64::from_ne_bytes(chunks[index]);
        }
        words[index] &= u64::from_be(all);
    }
    if let Some(word) = rest.first_mut() {
        rows.iter().for_each(|row| *word &= last_word(row));
    }
}

/// `out = words & row`.
#[inline(always)]
pub(super) fn and_row_into(out: &mut [u64], words: &[u64], row: &[u8]) {
    let chunks = row.as_chunks::<8>().0;
    for ((out, word), chunk) in out.iter_mut().zip(words).zip(chunks) {
        *out = word & u64::from_be_bytes(*chunk);
    }
    if let Some(out) = out.get_mut(chunks.len()) {
        *out = words[chunks.len()] & last_word(&row[8 * chunks.len()..]);
    }
}

/// `prefix &= row`, then `both = prefix & suffix`.
#[inline(always)]
pub(super) fn extend_prefix(prefix: &mut [u64], row: &[u8], suffix: &[u64], both: &mut [u64]) {
    let chunks = row.as_chunks::<8>().0;
    for (((prefix, chunk), suffix), both) in
        prefix.iter_mut().zip(chunks).zip(suffix).zip(&mut *both)
    {
        *prefix &= u64::from_be_bytes(*chunk);
        *both = *prefix & suffix;
    }
    if let Some(prefix) = prefix.get_mut(chunks.len()) {
        *prefix &= last_word(&row[8 * chunks.len()..]);
        both[chunks.len()] = *prefix & suffix[chunks.len()];
    }
}

#[inline(always)]
pub(crate) fn and_words(words: &mut [u64], other: &[u64]) {
    words.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
}
