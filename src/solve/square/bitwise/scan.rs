//! The first place, in row-major order, where a rectangle of one size is all set.
//!
//! All rectangles whose tops lie in a group share some rows. If the AND of those has no run as
//! long as the width, the whole group is ruled out and its other rows are never read. Otherwise
//! the group is halved, within the spans of words that survive. Where halving rules out too
//! little, a sweep tests every top at three ANDs a word.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use super::Search;
use super::blocks::Blocks;
use super::narrow::Narrow;
use super::pace::Pace;
use super::runs::{RunTest, SLACK};
use super::window::{Window, and_row_into, extend_prefix};
use crate::support::simd::{Level, prefetch};

/// Words of a span that are swept at a time, so that their suffixes stay in cache.
const SWEEP_WORDS: usize = 256;

/// The AND of some rows, valid within `spans`.
#[derive(Default)]
struct Layer {
    rows: Range<usize>,
    spans: Vec<Range<usize>>,
    words: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Question {
    /// Rows to a top: 1, or a block's when only whole blocks count.
    unit: usize,
    /// In units.
    height: usize,
    test: RunTest<'static>,
    /// Whether the rectangle is tall enough for cached blocks to pay.
    by_blocks: bool,
}

type Place = (usize, usize);

pub(super) struct Scanner<'a> {
    level: Level,
    blocks: &'a Blocks<'a>,
    window: Window<'a>,
    narrow: Narrow,
    narrow_bytes: usize,
    /// One for each depth of halving. The first has every column of the strip.
    layers: Vec<Layer>,
    scratch: Vec<u64>,
    pace: Pace,
    /// Whether the rows ahead are likely to be asked about again, as while a side is bisected.
    pub(super) rereads: bool,
    /// The first row that the next group is likely to read.
    next_row: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(search: &Search<'_>, blocks: &'a Blocks<'a>) -> Self {
        let cols = blocks.grid.cols().min(8 * blocks.bytes.end) - 8 * blocks.bytes.start;
        let mut words = vec![u64::MAX; blocks.words()];
        words[blocks.words() - 1] <<= 64 * blocks.words() - cols;
        Self {
            level: search.level,
            blocks,
            window: Window::new(blocks.grid, blocks.bytes.clone()),
            narrow: Narrow::default(),
            narrow_bytes: search.tuning.narrow_bytes,
            layers: vec![Layer { rows: 0..0, spans: Vec::from_iter(Some(0..words.len())), words }],
            scratch: Vec::new(),
            pace: Pace::default(),
            rereads: false,
            next_row: 0,
        }
    }

    /// The top and left of the first `height` by `width` rectangle with its top in `tops`.
    pub(super) fn find(
        &mut self,
        (height, width): (usize, usize),
        tops: Range<usize>,
    ) -> Option<Place> {
        let tops = tops.start..tops.end.min((self.blocks.grid.rows() + 1).saturating_sub(height));
        // The fewer tops a group has, the longer its rows must be for it to pay.
        let narrow_bytes = match height {
            ..=4 => 8 * self.narrow_bytes,
            5..64 => self.narrow_bytes,
            _ => self.narrow_bytes / 4,
        };
        if self.blocks.grid.row_bytes() <= narrow_bytes {
            return self.narrow.find(self.blocks.grid, self.level, (height, width), tops);
        }
        self.find_among(
            Question { unit: 1, height, test: RunTest::new(width), by_blocks: false },
            tops,
        )
    }

    /// Some such rectangle that lies within whole blocks of set cells.
    pub(super) fn find_in_blocks(
        &mut self,
        (height, width): (usize, usize),
        first_top: usize,
    ) -> Option<Place> {
        let unit = self.blocks.block_rows;
        let height = height.div_ceil(unit);
        let tops =
            first_top.div_ceil(unit)..(self.blocks.grid.rows() / unit + 1).saturating_sub(height);
        self.find_among(Question { unit, height, test: RunTest::new(width), by_blocks: true }, tops)
    }

    /// The tops that share a block, to which groups are aligned.
    fn alignment(&self, question: &Question) -> usize {
        if question.by_blocks { self.blocks.block_rows / question.unit } else { 1 }
    }

    fn find_among(&mut self, mut question: Question, tops: Range<usize>) -> Option<Place> {
        let mut top = tops.start;
        while top < tops.end {
            // Blocks cost a read of every row, which only tall rectangles or many reads repay.
            let least_blocks = if self.pace.sweeps() || self.rereads { 3 } else { 16 };
            question.by_blocks =
                question.unit > 1 || question.height >= least_blocks * self.blocks.block_rows;
            if !question.by_blocks && self.pace.tries_barriers() {
                top = self.leap_barriers(&question, top..tops.end);
                if top >= tops.end {
                    break;
                }
            }
            let align = self.alignment(&question);
            let shared = if self.pace.sweeps() && !question.by_blocks {
                1
            } else {
                self.pace.shared_rows(question.height)
            };
            let end = (top + question.height + 1 - shared.max(align)) / align * align;
            let group = top..end.max(top + 1).min(tops.end);
            self.next_row = group.end + group.len() - 1;
            if let Some((top, left)) = self.search(&question, 0, group.clone(), false) {
                return Some((top * question.unit, 8 * self.blocks.bytes.start + left));
            }
            top = group.end;
            self.pace.finish_group(group.len(), self.blocks.words());
        }
        None
    }

    /// A row without any run rules out every top above it in reach. Looks for such rows from the
    /// bottom of the reach up, for as long as that is cheap, and gives the first top left.
    fn leap_barriers(&mut self, question: &Question, tops: Range<usize>) -> usize {
        let (mut top, mut patience) = (tops.start, question.height);
        while top < tops.end {
            let barrier = (top..top + question.height).rev().take(patience).find(|&row| {
                self.deepen(question, 0, row..row + 1);
                self.layers[1].spans.is_empty()
            });
            let Some(row) = barrier else { break };
            (top, patience) = (row + 1, question.height.div_ceil(4));
        }
        self.pace.leapt(top >= tops.end.min(tops.start + 4 * question.height));
        top
    }

    /// Searches `tops` within what survived at `depth`. Only an `exact` step reads loose rows
    /// beside whole blocks.
    fn search(
        &mut self,
        question: &Question,
        depth: usize,
        tops: Range<usize>,
        exact: bool,
    ) -> Option<Place> {
        let align = self.alignment(question);
        let all = tops.end - 1..tops.start + question.height;
        let rows = if exact {
            all.clone()
        } else {
            all.start.next_multiple_of(align)..all.end / align * align
        };
        if self.layers.len() == depth + 1 {
            self.layers
                .push(Layer { words: vec![0; self.blocks.words() + SLACK], ..Layer::default() });
        }
        self.deepen(question, depth, rows.clone());
        let layer = &self.layers[depth + 1];
        if layer.spans.is_empty() {
            return None;
        }
        if rows != all && tops.len() <= align {
            return self.search(question, depth + 1, tops, true);
        }
        let sweep_tops = if question.by_blocks { align } else { 3 * self.blocks.block_rows };
        if rows == all && (tops.len() == 1 || (self.pace.sweeps() && tops.len() <= sweep_tops)) {
            return dispatch!(self.level, simd => self.sweep(simd, question, depth + 1, tops));
        }
        let exact = tops.len() <= align;
        let middle = tops.start.midpoint(tops.end);
        let middle = if exact {
            middle
        } else {
            middle.next_multiple_of(align).min((tops.end - 1) / align * align)
        };
        self.search(question, depth + 1, tops.start..middle, exact)
            .or_else(|| self.search(question, depth + 1, middle..tops.end, exact))
    }

    /// Makes the layer below `depth`: the AND of `rows`, where it still has a run.
    fn deepen(&mut self, question: &Question, depth: usize, rows: Range<usize>) {
        dispatch!(self.level, simd => self.deepen_with(simd, question, depth, rows));
    }

    #[inline(always)]
    fn deepen_with<S: Simd>(
        &mut self,
        simd: S,
        question: &Question,
        depth: usize,
        rows: Range<usize>,
    ) {
        let [above, layer] = &mut self.layers[depth..depth + 2] else { unreachable!() };
        for span in &above.spans {
            layer.words[span.clone()].copy_from_slice(&above.words[span.clone()]);
            // A run must not seem to go on into what an earlier search left here.
            layer.words[span.end] = 0;
        }
        let added = if above.rows.is_empty() {
            [rows.clone(), 0..0]
        } else {
            [rows.start..above.rows.start, above.rows.end..rows.end]
        };
        for rows in added {
            let rows = rows.start * question.unit..rows.end * question.unit;
            if question.by_blocks {
                self.blocks.and_rows(
                    rows,
                    &above.spans,
                    &mut layer.words,
                    &mut self.window,
                    self.level,
                );
            } else {
                self.window.and_rows(rows, &above.spans, &mut layer.words);
            }
        }
        let upcoming = if depth == 0 && !question.by_blocks {
            self.window.peek(self.next_row, 0)
        } else {
            &[]
        };
        let added_rows = rows.len() - above.rows.len();
        layer.rows = rows;
        layer.spans.clear();
        for span in &above.spans {
            question.test.fetching(upcoming).survivors(
                simd,
                &layer.words,
                span.clone(),
                &mut layer.spans,
            );
            if depth > 0 {
                self.pace.spend(span.len(), added_rows);
            }
        }
    }

    /// Tests every top, given the AND of the rows that they all share. A top's other rows are a
    /// suffix of those above and a prefix of those below.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        question: &Question,
        depth: usize,
        tops: Range<usize>,
    ) -> Option<Place> {
        let (layer, test) = (&self.layers[depth], &question.test);
        let mut best: Option<Place> = None;
        for span in &layer.spans {
            let step = SWEEP_WORDS.max(4 * test.reach());
            for start in span.clone().step_by(step) {
                let width = (step + test.reach()).min(span.end - start);
                let needed = (tops.len() + 2) * width + SLACK;
                if self.scratch.len() < needed {
                    self.scratch.resize(needed, 0);
                }
                let (suffixes, rest) = self.scratch.split_at_mut(tops.len() * width);
                let (prefix, both) = rest.split_at_mut(width);
                suffixes[(tops.len() - 1) * width..]
                    .copy_from_slice(&layer.words[start..start + width]);
                for index in (0..tops.len() - 1).rev() {
                    let (suffix, below) = suffixes[index * width..].split_at_mut(width);
                    fetch(self.window.peek(tops.start + index.saturating_sub(1), start), width);
                    and_row_into(
                        suffix,
                        &below[..width],
                        self.window.row(tops.start + index, start),
                    );
                }
                prefix.fill(u64::MAX);
                both[width] = 0;
                let end = best.map_or(tops.end, |(top, _)| top);
                for (top, suffix) in (tops.start..end).zip(suffixes.chunks_exact(width)) {
                    if top > tops.start {
                        let row = self.window.row(top + question.height - 1, start);
                        extend_prefix(prefix, row, suffix, &mut both[..width]);
                    } else {
                        both[..width].copy_from_slice(suffix);
                    }
                    let upcoming = self.window.peek(top + question.height + 1, start);
                    if !test.fetches() {
                        fetch(upcoming, width);
                    }
                    if let Some(bit) = test.fetching(upcoming).first(simd, both, 0..width) {
                        best = Some((top, 64 * start + bit));
                        break;
                    }
                }
            }
        }
        best
    }
}

#[inline(always)]
fn fetch(row: &[u8], words: usize) {
    (0..row.len().min(8 * words)).step_by(64).for_each(|at| prefetch(row, at));
}
