//! The first place, in row-major order, where a rectangle of one size is all set.
//!
//! All rectangles whose tops lie in a *group* share some rows: from the last top down to the last
//! row of the first. If the AND of those has no run as long as the width, the whole group is ruled
//! out and its other rows are never read. Otherwise the group is halved. Each half shares more
//! rows, which are ANDed in only within the *spans* of words that still hold a run.
//!
//! # Invariants
//!
//! 1. A layer is the AND of *some* of the rows that its tops share, and within its spans lies
//!    every run of that AND. More rows only shorten runs, so it rules out nothing that exists.
//! 2. A layer's rows include those of the layer above, so only the difference is read.
//! 3. A place is reported only from a layer of *all* the shared rows, by `slide`.
//! 4. Groups, and the halves of each, are taken from the top, so the first find is the first place.
//!
//! Invariant 1 is what lets a tall rectangle use the pyramid. Its layers leave out the *loose*
//! rows, those above the first whole block and below the last, until the group is down to the
//! tops of one block. Only then does an *exact* step read them.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use super::ends::{self, EndTest};
use super::layer::{Layer, Place};
use super::narrow::Narrow;
use super::pace::Pace;
use super::pyramid::Pyramid;
use super::row_cache::{RowCache, full_row};
use super::runs::{RunTest, SLACK};
use super::slide::Slider;
use super::{Search, TALL_BLOCKS};
use crate::grid::Grid;
use crate::support::simd::Level;

/// Where rows are read several times anyway, the pyramid pays from this many blocks of height.
/// Below that, most of the rows that a group shares would be loose.
const REREAD_BLOCKS: usize = 3;

#[derive(Clone, Copy)]
struct Question {
    /// Rows that count as one: 1, or a block's when only whole blocks are asked about. The search
    /// then runs on a grid whose rows are the blocks.
    unit: usize,
    /// In units, as are all tops and rows below `find_among`.
    height: usize,
    test: RunTest<'static>,
    /// Whether rows are taken from the pyramid.
    by_blocks: bool,
}

pub(super) struct Scanner<'a> {
    grid: &'a Grid<'a>,
    level: Level,
    pyramid: &'a Pyramid,
    cache: RowCache<'a>,
    narrow: Narrow,
    narrow_bytes: usize,
    /// One for each depth of halving. The first has no rows, and every column of the strip.
    layers: Vec<Layer>,
    slider: Slider,
    ends: EndTest,
    pace: Pace,
    /// Whether the rows ahead are likely to be asked about again, as while a side is bisected.
    pub(super) rereads: bool,
    /// The first row that the next group is likely to read.
    next_row: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(search: &Search<'a>, pyramid: &'a Pyramid) -> Self {
        let bytes = pyramid.bytes.clone();
        let words = full_row(search.grid.cols().min(8 * bytes.end) - 8 * bytes.start);
        Self {
            grid: search.grid,
            level: search.level,
            pyramid,
            cache: RowCache::new(search.grid, bytes),
            narrow: Narrow::default(),
            narrow_bytes: search.tuning.narrow_bytes,
            layers: vec![Layer { rows: 0..0, spans: Vec::from_iter(Some(0..words.len())), words }],
            slider: Slider::default(),
            ends: EndTest::default(),
            pace: Pace::default(),
            rereads: false,
            next_row: 0,
        }
    }

    /// The first `height` by `width` rectangle with its top in `tops`.
    pub(super) fn find(
        &mut self,
        (height, width): (usize, usize),
        tops: Range<usize>,
    ) -> Option<Place> {
        debug_assert!(height > 0 && (1..=self.grid.cols()).contains(&width));
        let tops = tops.start..tops.end.min((self.grid.rows() + 1).saturating_sub(height));
        // The fewer tops a group has, the longer its rows must be for it to pay.
        let narrow_bytes = match height {
            ..=4 => 8 * self.narrow_bytes,
            5..64 => self.narrow_bytes,
            _ => self.narrow_bytes / 4,
        };
        if self.grid.row_bytes() <= narrow_bytes {
            return self.narrow.find(self.grid, self.level, (height, width), tops);
        }
        let question = Question { unit: 1, height, test: RunTest::new(width), by_blocks: false };
        self.find_among(question, tops)
    }

    /// Some such rectangle that lies within whole blocks of set cells.
    pub(super) fn find_in_blocks(
        &mut self,
        (height, width): (usize, usize),
        tops: Range<usize>,
    ) -> Option<Place> {
        let unit = self.pyramid.block_rows;
        let height = height.div_ceil(unit);
        let end = (self.grid.rows() / unit + 1).saturating_sub(height).min(tops.end.div_ceil(unit));
        let question = Question { unit, height, test: RunTest::new(width), by_blocks: true };
        self.find_among(question, tops.start.div_ceil(unit)..end)
    }

    /// The tops of one block, or 1 without the pyramid. Groups and their halves end on multiples
    /// of it, so that their shared rows start at most one row before a block.
    fn alignment(&self, question: &Question) -> usize {
        if question.by_blocks { self.pyramid.block_rows / question.unit } else { 1 }
    }

    /// Cuts `tops` into groups, and searches each.
    fn find_among(&mut self, mut question: Question, tops: Range<usize>) -> Option<Place> {
        let mut top = tops.start;
        while top < tops.end {
            // Blocks cost a read of every row, which only tall rectangles or many reads repay.
            let rereads = self.pace.slides() || self.rereads;
            let least_blocks = if rereads { REREAD_BLOCKS } else { TALL_BLOCKS };
            question.by_blocks =
                question.unit > 1 || question.height >= least_blocks * self.pyramid.block_rows;
            if !question.by_blocks && self.pace.tries_barriers() {
                top = self.leap_barriers(&question, top..tops.end);
                if top >= tops.end {
                    break;
                }
            }
            let align = self.alignment(&question);
            // Sliding costs the same for each top, so its groups are as long as they can be.
            let shared = if self.pace.slides() && !question.by_blocks {
                1
            } else {
                self.pace.shared_rows(question.height)
            };
            let end = (top + question.height + 1 - shared.max(align)) / align * align;
            let group = top..end.max(top + 1).min(tops.end);
            self.next_row = group.end + group.len() - 1;
            if let Some((top, left)) = self.search(&question, 0, group.clone(), false) {
                return Some((top * question.unit, 8 * self.pyramid.bytes.start + left));
            }
            top = group.end;
            self.pace.finish_group(group.len(), self.pyramid.words());
        }
        None
    }

    /// A row without any run rules out every top above it in reach. Looks for such rows from the
    /// bottom of the reach up, for as long as that is cheap, and gives the first top left.
    fn leap_barriers(&mut self, question: &Question, tops: Range<usize>) -> usize {
        let mut top = tops.start;
        let mut patience = question.height;
        while top < tops.end {
            let barrier = (top..top + question.height).rev().take(patience).find(|&row| {
                self.deepen(question, 0, row..row + 1);
                self.layers[1].spans.is_empty()
            });
            let Some(row) = barrier else { break };
            top = row + 1;
            // Reading more than a quarter of the rows would be little better than groups.
            patience = question.height.div_ceil(4);
        }
        self.pace.leapt(top >= tops.end.min(tops.start + 4 * question.height));
        top
    }

    /// Searches the group `tops` within what survived at `depth`.
    fn search(
        &mut self,
        question: &Question,
        depth: usize,
        tops: Range<usize>,
        exact: bool,
    ) -> Option<Place> {
        debug_assert!((1..=question.height).contains(&tops.len()), "a group shares a row");
        let align = self.alignment(question);
        let shared = tops.end - 1..tops.start + question.height;
        let rows = if exact {
            shared.clone()
        } else {
            shared.start.next_multiple_of(align)..shared.end / align * align
        };
        let has_loose_rows = rows != shared;
        self.deepen(question, depth, rows);
        let layer = &self.layers[depth + 1];
        if layer.spans.is_empty() {
            return None;
        }
        let is_one_block = tops.len() <= align;
        let width = question.test.length();
        let has_long_runs = align > 1 && width >= ends::LEAST_WIDTH;
        if is_one_block && !exact && has_long_runs {
            let Self { ends, cache, .. } = self;
            let size = (question.height, width);
            if dispatch!(self.level, _ => ends.rules_out(cache, layer, size, tops.clone())) {
                return None;
            }
        }
        if has_loose_rows && is_one_block {
            return self.search(question, depth + 1, tops, true);
        }
        // Sliding keeps a row for each top, so a long group is halved first.
        let most_slid =
            if question.by_blocks { align } else { REREAD_BLOCKS * self.pyramid.block_rows };
        let slides = tops.len() == 1 || (self.pace.slides() && tops.len() <= most_slid);
        if slides && !has_loose_rows {
            debug_assert!(question.unit == 1 || tops.len() == 1, "sliding reads single rows");
            let Self { slider, cache, .. } = self;
            return dispatch!(self.level, simd => slider.first(simd, cache, layer, &question.test, tops));
        }
        let mut middle = tops.start.midpoint(tops.end);
        if !is_one_block {
            middle = middle.next_multiple_of(align).min((tops.end - 1) / align * align);
        }
        debug_assert!(tops.start < middle && middle < tops.end);
        self.search(question, depth + 1, tops.start..middle, is_one_block)
            .or_else(|| self.search(question, depth + 1, middle..tops.end, is_one_block))
    }

    /// Makes the layer below `depth`: the AND of `rows`, where it still has a run.
    fn deepen(&mut self, question: &Question, depth: usize, rows: Range<usize>) {
        if self.layers.len() == depth + 1 {
            let words = vec![0; self.pyramid.words() + SLACK];
            self.layers.push(Layer { words, ..Layer::default() });
        }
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
            debug_assert!(rows.start <= above.rows.start && above.rows.end <= rows.end);
            [rows.start..above.rows.start, above.rows.end..rows.end]
        };
        for rows in added {
            let rows = rows.start * question.unit..rows.end * question.unit;
            if question.by_blocks {
                let cache = &mut self.cache;
                self.pyramid.and_rows(rows, &above.spans, &mut layer.words, cache, self.level);
            } else {
                self.cache.and_rows(rows, &above.spans, &mut layer.words);
            }
        }
        let upcoming =
            if depth == 0 && !question.by_blocks { self.cache.peek(self.next_row, 0) } else { &[] };
        let test = question.test.fetching(upcoming);
        let added_rows = rows.len() - above.rows.len();
        layer.rows = rows;
        layer.spans.clear();
        for span in &above.spans {
            test.survivors(simd, &layer.words, span.clone(), &mut layer.spans);
            if depth > 0 {
                self.pace.spend(span.len(), added_rows);
            }
        }
        debug_assert!(layer.spans.is_sorted_by(|left, right| left.end < right.start));
    }
}
