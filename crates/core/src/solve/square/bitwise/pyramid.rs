//! The ANDs of aligned blocks of rows, each made when first needed.
//!
//! ```text
//! rows   0    64   128  192  256  320
//!        [    ][   ][   ][   ][   ]      from the grid's rows
//!        [         ][        ]           from the two blocks below
//!        [                   ]
//! ```
//!
//! A block has a power of two of rows, starts at a multiple of that, and lies wholly in the grid.
//! The bits past the grid's last column may hold anything.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::dispatch;

use super::row_cache::{RowCache, and_words};
use crate::grid::{Area, Grid, paint};
use crate::support::parallel::in_order;
use crate::support::simd::Level;

/// Lower blocks would save reading loose rows, but the pyramid takes 2 / `LEAST_BLOCK_ROWS` of
/// the grid's size, and touching fresh memory costs several times what reading a file does.
const LEAST_BLOCK_ROWS: usize = 64;
/// The most that the lowest blocks may take. The others take as much again.
const MOST_BYTES: usize = 64 << 20;
/// What a block takes besides its words, with the allocator's share.
const BLOCK_OVERHEAD_BYTES: usize = 128;
/// Lowest blocks that one task of `fill` makes.
const FILL_BLOCKS: usize = 16;

/// The AND of a block's rows. Solid shapes take next to no memory: the words outside `live` are
/// zero and those in `full` are all ones, so only the others are kept.
pub(crate) struct BlockAnd {
    live: Range<usize>,
    /// Within `live`.
    full: Range<usize>,
    words: Vec<u64>,
}

impl BlockAnd {
    fn new(words: &[u64], live: Range<usize>) -> Self {
        let live = trim(words, live);
        let middle = live.start.midpoint(live.end);
        let is_full = |word: &&u64| **word == u64::MAX;
        let start = middle - words[live.start..middle].iter().rev().take_while(is_full).count();
        let full = start..middle + words[middle..live.end].iter().take_while(is_full).count();
        Self {
            words: [&words[live.start..full.start], &words[full.end..live.end]].concat(),
            live,
            full,
        }
    }

    /// ANDs the block into `span` of `words`, which is indexed as a whole row is.
    #[inline(always)]
    pub(crate) fn and_into(&self, span: Range<usize>, words: &mut [u64]) {
        let Self { live, full, .. } = self;
        let within = |word: usize| word.max(span.start).min(span.end);
        let before = within(live.start)..within(full.start);
        let after = within(full.end)..within(live.end);
        words[span.start..before.start].fill(0);
        words[after.end..span.end].fill(0);
        if !before.is_empty() {
            and_words(&mut words[before.clone()], &self.words[before.start - live.start..]);
        }
        if !after.is_empty() {
            let kept = after.start - live.start - full.len();
            and_words(&mut words[after], &self.words[kept..]);
        }
    }

    /// ANDs `kept` into `span` of the block.
    fn keep_only(&mut self, span: Range<usize>, kept: &[u64]) {
        let Self { live, full, words } = self;
        if span.start < full.end && full.start < span.end {
            // The longer side of the full words stays so, and the others must now be stored.
            let before = full.start..span.start.max(full.start);
            let after = span.end.min(full.end)..full.end;
            let still = if before.len() > after.len() { before } else { after };
            let at = full.start - live.start;
            words.splice(at..at, std::iter::repeat_n(u64::MAX, full.len() - still.len()));
            *full = still;
        }
        for (word, kept) in span.zip(kept).filter(|(word, _)| live.contains(word)) {
            let skipped = if word >= full.end { full.len() } else { 0 };
            words[word - live.start - skipped] &= kept;
        }
    }
}

/// The range without the zero words at its ends.
#[inline(always)]
fn trim(words: &[u64], live: Range<usize>) -> Range<usize> {
    let start = live.start + words[live.clone()].iter().take_while(|&&word| word == 0).count();
    start..live.end - words[start..live.end].iter().rev().take_while(|&&word| word == 0).count()
}

pub(crate) struct Pyramid {
    rows: usize,
    /// The strip of the grid that it covers.
    pub bytes: Range<usize>,
    /// Rows of the lowest blocks: a power of two.
    pub(crate) block_rows: usize,
    /// The blocks of each height from the lowest. Allocated late, since a tall grid of small
    /// squares has many blocks and needs none.
    tiers: OnceLock<Vec<Vec<OnceLock<BlockAnd>>>>,
}

impl Pyramid {
    /// The lowest blocks that keep the pyramid of `grid` within its memory.
    pub(crate) fn block_rows_for(grid: &Grid<'_>) -> usize {
        let bytes = grid.rows() * grid.row_bytes().max(BLOCK_OVERHEAD_BYTES);
        bytes.div_ceil(MOST_BYTES).next_power_of_two().max(LEAST_BLOCK_ROWS)
    }

    pub fn new(rows: usize, bytes: Range<usize>, block_rows: usize) -> Self {
        debug_assert!(block_rows.is_power_of_two());
        Self { rows, bytes, block_rows, tiers: OnceLock::new() }
    }

    /// The words of one row of the strip.
    pub fn words(&self) -> usize {
        self.bytes.len().div_ceil(8)
    }

    fn slot(&self, block: &Range<usize>) -> &OnceLock<BlockAnd> {
        let height = block.len();
        debug_assert!(height.is_power_of_two() && height >= self.block_rows);
        debug_assert!(block.start.is_multiple_of(height) && block.end <= self.rows);
        let tiers = self.tiers.get_or_init(|| {
            let counts = (self.block_rows.ilog2()..=self.rows.ilog2()).map(|log| self.rows >> log);
            counts.map(|count| (0..count).map(|_| OnceLock::new()).collect()).collect()
        });
        &tiers[(height.ilog2() - self.block_rows.ilog2()) as usize][block.start >> height.ilog2()]
    }

    /// The AND of the rows of `block`.
    pub fn get(&self, block: Range<usize>, cache: &mut RowCache<'_>, level: Level) -> &BlockAnd {
        let slot = self.slot(&block);
        slot.get().unwrap_or_else(|| {
            // Made outside the lock, so that no thread ever waits for another's read. Two that
            // race make the same block, in the time that one of them would have stood idle.
            let made = self.make(block, cache, level);
            slot.get_or_init(|| made)
        })
    }

    #[inline(never)]
    fn make(&self, block: Range<usize>, cache: &mut RowCache<'_>, level: Level) -> BlockAnd {
        let mut words = vec![u64::MAX; self.words()];
        let mut live = 0..self.words();
        if block.len() > self.block_rows {
            let middle = block.start.midpoint(block.end);
            for half in [block.start..middle, middle..block.end] {
                let half = self.get(half, cache, level);
                half.and_into(live.clone(), &mut words);
                live = trim(&words, live);
            }
            return BlockAnd::new(&words, live);
        }
        dispatch!(level, _ => for top in block.clone().step_by(4) {
            cache.and_rows(top..block.end.min(top + 4), &[live.clone()], &mut words);
            // Columns that are already clear at the ends need not be read.
            live = trim(&words, live.clone());
            if live.is_empty() {
                break;
            }
        });
        BlockAnd::new(&words, live)
    }

    /// Follows the grid in clearing `area`. The pyramid must cover whole rows.
    pub fn clear(&mut self, area: &Area) {
        debug_assert_eq!(self.bytes.start, 0);
        let Some(tiers) = self.tiers.get_mut() else { return };
        let span = area.cols.start / 64..area.cols.end.div_ceil(64);
        let mut kept = vec![0xff; 8 * span.len()];
        paint(&mut kept, area.cols.start % 64..area.cols.end - 64 * span.start, false);
        let kept: Vec<_> =
            kept.as_chunks().0.iter().map(|&word| u64::from_be_bytes(word)).collect();
        for (tier, log) in tiers.iter_mut().zip(self.block_rows.ilog2()..) {
            let touched = tier.iter_mut().take(area.rows.end.div_ceil(1 << log));
            for block in touched.skip(area.rows.start >> log).filter_map(OnceLock::get_mut) {
                block.keep_only(span.clone(), &kept);
            }
        }
    }

    /// The fewest blocks that make up `rows`, whose ends are multiples of `block_rows`.
    fn cover(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let mut top = rows.start;
        std::iter::from_fn(move || {
            let fitting = (rows.end - top).checked_ilog2()?;
            let block = top..top + (1 << fitting.min(top.trailing_zeros()));
            top = block.end;
            Some(block)
        })
    }

    /// Makes the lower blocks within `rows`, in one parallel pass.
    pub(super) fn fill(&self, grid: &Grid<'_>, rows: Range<usize>, level: Level) {
        let task_rows = FILL_BLOCKS * self.block_rows;
        let first = rows.start / task_rows;
        let end = rows.end / self.block_rows * self.block_rows;
        let fill = |cache: &mut RowCache<'_>, index: usize| {
            let top = (first + index) * task_rows;
            for block in self.cover(top..end.min(top + task_rows)) {
                self.get(block, cache, level);
            }
            !grid.stopped()
        };
        in_order(end.div_ceil(task_rows) - first, || RowCache::new(grid, self.bytes.clone()), fill);
    }

    /// ANDs `rows` into the `spans` of `words`: whole blocks from the pyramid, and the loose rows
    /// above and below them from the grid.
    #[inline(always)]
    pub(super) fn and_rows(
        &self,
        rows: Range<usize>,
        spans: &[Range<usize>],
        words: &mut [u64],
        cache: &mut RowCache<'_>,
        level: Level,
    ) {
        let start = rows.start.next_multiple_of(self.block_rows).min(rows.end);
        let end = (rows.end / self.block_rows * self.block_rows).max(start);
        for loose in [rows.start..start, end..rows.end] {
            cache.and_rows(loose, spans, words);
        }
        for block in self.cover(start..end) {
            let block = self.get(block, cache, level);
            for span in spans {
                block.and_into(span.clone(), words);
            }
        }
    }
}
