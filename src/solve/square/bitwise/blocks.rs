//! The ANDs of blocks of rows, and of blocks of those, each made when first needed.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::dispatch;

use super::window::{Window, and_words};
use crate::grid::Grid;
use crate::support::parallel::in_order;
use crate::support::simd::Level;

/// Blocks to a stack.
const STACK: usize = 16;

/// The AND of some rows. Solid shapes take next to no memory: the words outside `live` are zero
/// and those in `full` are all ones, so only the others are kept.
struct Block {
    live: Range<usize>,
    full: Range<usize>,
    words: Vec<u64>,
}

impl Block {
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

    #[inline(always)]
    fn and_into(&self, spans: &[Range<usize>], words: &mut [u64]) {
        let Self { live, full, .. } = self;
        for span in spans {
            let [start, gap, resume, end] = [live.start, full.start, full.end, live.end]
                .map(|word| word.clamp(span.start, span.end));
            words[span.start..start].fill(0);
            words[end..span.end].fill(0);
            if start < gap {
                and_words(&mut words[start..gap], &self.words[start - live.start..]);
            }
            if resume < end {
                and_words(&mut words[resume..end], &self.words[resume - live.start - full.len()..]);
            }
        }
    }
}

/// The range without the zero words at its ends.
#[inline(always)]
fn trim(words: &[u64], live: Range<usize>) -> Range<usize> {
    let start = live.start + words[live.clone()].iter().take_while(|&&word| word == 0).count();
    start..live.end - words[start..live.end].iter().rev().take_while(|&&word| word == 0).count()
}

pub(super) struct Blocks<'a> {
    pub(super) grid: &'a Grid<'a>,
    /// The strip of the grid that they cover.
    pub(super) bytes: Range<usize>,
    pub(super) block_rows: usize,
    /// Allocated late, since a tall grid of small squares has many blocks and needs none.
    cache: OnceLock<[Vec<OnceLock<Block>>; 2]>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(grid: &'a Grid<'a>, bytes: Range<usize>, block_rows: usize) -> Self {
        Self { grid, bytes, block_rows, cache: OnceLock::new() }
    }

    pub(super) fn words(&self) -> usize {
        self.bytes.len().div_ceil(8)
    }

    fn cache(&self) -> &[Vec<OnceLock<Block>>; 2] {
        let count = self.grid.rows() / self.block_rows;
        self.cache.get_or_init(|| {
            [count, count / STACK].map(|count| (0..count).map(|_| OnceLock::new()).collect())
        })
    }

    fn block(&self, number: usize, window: &mut Window<'_>, level: Level) -> &Block {
        self.cache()[0][number].get_or_init(|| {
            let (mut words, mut live) = (vec![u64::MAX; self.words()], 0..self.words());
            let end = (number + 1) * self.block_rows;
            dispatch!(level, _ => for top in (end - self.block_rows..end).step_by(4) {
                window.and_rows(top..end.min(top + 4), &[live.clone()], &mut words);
                // Columns that are already clear at the ends need not be read.
                live = trim(&words, live.clone());
                if live.is_empty() {
                    break;
                }
            });
            Block::new(&words, live)
        })
    }

    fn stack(&self, number: usize, window: &mut Window<'_>, level: Level) -> &Block {
        self.cache()[1][number].get_or_init(|| {
            let (mut words, all) = (vec![u64::MAX; self.words()], 0..self.words());
            for block in number * STACK..(number + 1) * STACK {
                self.block(block, window, level).and_into(std::slice::from_ref(&all), &mut words);
            }
            Block::new(&words, all)
        })
    }

    /// Makes every block from row `top` on, in one parallel pass.
    pub(super) fn fill_from(&self, top: usize, level: Level) {
        let (first, count) = (top / self.block_rows / STACK, self.cache()[0].len());
        let fill = |window: &mut Window<'_>, index: usize| {
            let stack = first + index;
            if (stack + 1) * STACK <= count {
                self.stack(stack, window, level);
            } else {
                (stack * STACK..count).for_each(|block| _ = self.block(block, window, level));
            }
            !self.grid.stopped()
        };
        in_order(
            count.div_ceil(STACK) - first,
            || Window::new(self.grid, self.bytes.clone()),
            fill,
        );
    }

    /// ANDs `rows` into the `spans` of `words`, taking whole blocks from the cache.
    #[inline(always)]
    pub(super) fn and_rows(
        &self,
        rows: Range<usize>,
        spans: &[Range<usize>],
        words: &mut [u64],
        window: &mut Window<'_>,
        level: Level,
    ) {
        let (mut number, end) = (rows.start.div_ceil(self.block_rows), rows.end / self.block_rows);
        let loose = if number < end {
            [rows.start..number * self.block_rows, end * self.block_rows..rows.end]
        } else {
            [rows, 0..0]
        };
        for rows in loose {
            window.and_rows(rows, spans, words);
        }
        while number < end {
            let is_stack = number % STACK == 0 && number + STACK <= end;
            let block = if is_stack {
                self.stack(number / STACK, window, level)
            } else {
                self.block(number, window, level)
            };
            block.and_into(spans, words);
            number += if is_stack { STACK } else { 1 };
        }
    }
}
