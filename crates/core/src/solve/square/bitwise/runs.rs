//! Finding runs of at least a given number of set bits in a row of words.
//!
//! A quick test finds *candidates*, ranges of words that may hold a run. It never misses a run,
//! but may see one that is not there, since it reads past the end of its span. Only
//! `first_by_words` is exact. The quick test depends on the length, `64 * whole + rest`:
//!
//! | `whole` | Test |
//! |---|---|
//! | 0 | erode each word, and try the run that crosses into the next |
//! | 1 to 5 | try the run that starts with each word's last set bits |
//! | more | probe one word in `whole - 1` |

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::support::simd::prefetch;

/// Words that are tested together, and that survive together: a cache line, and the widest
/// vector. One branch serves them all.
const BUNCH: usize = 8;
/// Above this many whole words, probing for a run beats testing every word: the test loads
/// one more vector for each, while the probes get further apart.
const MOST_VECTOR_WORDS: usize = 5;
/// Words after a span that a test may read. They may hold anything.
pub const SLACK: usize = BUNCH + MOST_VECTOR_WORDS + 2;
/// Spans closer than this are joined, since each has a fixed cost in every row.
const JOIN_WORDS: usize = 16;

/// Shifts that erode a run of `length` to its first bit: 1, 2, 4 and so on, then the rest.
pub(super) fn doubling_steps(length: usize) -> impl Iterator<Item = usize> {
    let mut covered = 1;
    std::iter::from_fn(move || {
        let step = covered.min(length - covered);
        covered += step;
        (step > 0).then_some(step)
    })
}

/// The test for runs of one length.
#[derive(Clone, Copy)]
pub(crate) struct RunTest<'a> {
    length: usize,
    /// The length is `64 * whole + rest`, with `rest` from 1 to 64.
    whole: usize,
    rest: u32,
    /// The erosion within a word, padded with zeros.
    steps: [u32; 6],
    /// Bytes that will be wanted next, fetched word for word as the test goes.
    upcoming: &'a [u8],
}

impl RunTest<'_> {
    pub fn new(length: usize) -> Self {
        debug_assert!(length > 0);
        let whole = (length - 1) / 64;
        let mut steps = [0; 6];
        steps.iter_mut().zip(doubling_steps(length)).for_each(|(slot, step)| *slot = step as u32);
        Self { length, whole, rest: (length - 64 * whole) as u32, steps, upcoming: &[] }
    }

    /// The same test, which keeps the memory busy while it computes.
    pub(super) fn fetching(self, upcoming: &[u8]) -> RunTest<'_> {
        RunTest { upcoming, ..self }
    }

    /// Probing for long runs is too quick and too sparse to fetch anything.
    pub(super) fn fetches(&self) -> bool {
        self.whole <= MOST_VECTOR_WORDS
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    /// Words beyond its first that a run can reach into.
    pub(super) fn reach(&self) -> usize {
        self.whole + 1
    }

    /// Appends spans that together hold every run in `span`. `words` needs `SLACK` after it.
    #[inline(always)]
    pub(super) fn survivors<S: Simd>(
        &self,
        simd: S,
        words: &[u64],
        span: Range<usize>,
        out: &mut Vec<Range<usize>>,
    ) {
        let mut at = span.start;
        while let Some((kept, next)) = self.next_candidate(simd, words, at..span.end) {
            match out.last_mut() {
                Some(last) if last.end + JOIN_WORDS >= kept.start && last.start >= span.start => {
                    last.end = kept.end
                }
                _ => out.push(kept),
            }
            at = next;
        }
    }

    /// The bit at which the first run in `span` starts.
    #[inline(always)]
    pub fn first<S: Simd>(&self, simd: S, words: &[u64], span: Range<usize>) -> Option<usize> {
        let mut at = span.start;
        while let Some((kept, next)) = self.next_candidate(simd, words, at..span.end) {
            if let Some(bit) = self.first_by_words(&words[kept.clone()]) {
                return Some(64 * kept.start + bit);
            }
            at = next;
        }
        None
    }

    /// Words that may hold a run, and the word to go on from.
    #[inline(always)]
    fn next_candidate<S: Simd>(
        &self,
        simd: S,
        words: &[u64],
        span: Range<usize>,
    ) -> Option<(Range<usize>, usize)> {
        debug_assert!(span.end + SLACK <= words.len());
        let bunch = match self.whole {
            0 if self.length <= 8 => self.next_bunch::<S, 0, 3>(simd, words, span.clone()),
            0 => self.next_bunch::<S, 0, 6>(simd, words, span.clone()),
            1 => self.next_bunch::<S, 1, 0>(simd, words, span.clone()),
            2 => self.next_bunch::<S, 2, 0>(simd, words, span.clone()),
            3 => self.next_bunch::<S, 3, 0>(simd, words, span.clone()),
            4 => self.next_bunch::<S, 4, 0>(simd, words, span.clone()),
            MOST_VECTOR_WORDS => {
                self.next_bunch::<S, MOST_VECTOR_WORDS, 0>(simd, words, span.clone())
            }
            _ => return self.next_long_run(words, span),
        }?;
        Some((bunch..span.end.min(bunch + BUNCH + self.reach()), bunch + BUNCH))
    }

    /// The first bunch of words in which a run starts.
    ///
    /// A run that leaves a word starts with that word's last `t` set bits, its `tail`. It needs
    /// `64 * WHOLE + rest - t` more. So the next `WHOLE + 1` words must be all ones, except for
    /// the last `64 - rest + t` bits, which are ORed in before the comparison:
    ///
    /// ```text
    /// word 0      words 1 to WHOLE     word WHOLE + 1
    /// ....0ttt    11111111 11111111    11tttsss          s: `spare`, the last 64 - rest bits
    /// ```
    ///
    /// If `t` is over `rest`, the excused bits spill into the end of word `WHOLE`.
    #[inline(always)]
    fn next_bunch<S: Simd, const WHOLE: usize, const STEPS: usize>(
        &self,
        simd: S,
        words: &[u64],
        span: Range<usize>,
    ) -> Option<usize> {
        let lanes = S::u64s::LEN;
        let (none, all) = (S::u64s::splat(simd, 0), S::u64s::splat(simd, u64::MAX));
        let spare_bits = 64 - self.rest;
        // In two shifts here and below, since `rest` may be 64.
        let spare = all >> 1 >> (self.rest - 1);
        let mut bunch = span.start;
        while bunch + WHOLE < span.end {
            let near = &words[bunch..bunch + BUNCH + WHOLE + 1];
            if 8 * bunch < self.upcoming.len() {
                prefetch(self.upcoming, 8 * bunch);
            }
            let mut starts = none;
            for at in (0..BUNCH).step_by(lanes) {
                let near = &near[at..];
                let tail = load(simd, near, 0) & !(load(simd, near, 0) + 1);
                let mut needed = load(simd, near, WHOLE + 1) | tail << spare_bits | spare;
                if WHOLE > 0 {
                    needed &= load(simd, near, WHOLE) | tail >> 1 >> (self.rest - 1);
                }
                for ahead in 1..WHOLE {
                    needed &= load(simd, near, ahead);
                }
                starts |= needed.simd_eq(u64::MAX).select(all, none);
                if WHOLE == 0 {
                    let mut eroded = load(simd, near, 0);
                    for step in &self.steps[..STEPS] {
                        eroded &= eroded << *step;
                    }
                    starts |= eroded;
                }
            }
            if starts.simd_eq(0).any_false() {
                return Some(bunch);
            }
            bunch += BUNCH;
        }
        None
    }

    /// A long run has `whole - 1` full words in a row, so only every such word is probed.
    #[inline(always)]
    fn next_long_run(&self, words: &[u64], span: Range<usize>) -> Option<(Range<usize>, usize)> {
        let words = &words[..span.end];
        let stride = self.whole - 1;
        let mut probe = span.start + stride - 1;
        while probe < span.end {
            if words[probe] != u64::MAX {
                probe += stride;
                continue;
            }
            let start = probe
                - words[span.start..probe]
                    .iter()
                    .rev()
                    .take_while(|&&word| word == u64::MAX)
                    .count();
            let end = probe + words[probe..].iter().take_while(|&&word| word == u64::MAX).count();
            let before = if start > span.start { words[start - 1].trailing_ones() } else { 0 };
            let after = words.get(end).map_or(0, |word| word.leading_ones());
            if 64 * (end - start) + (before + after) as usize >= self.length {
                return Some((start - usize::from(start > span.start)..span.end.min(end + 1), end));
            }
            probe = end + stride;
        }
        None
    }

    /// The exact answer, a word at a time.
    #[inline(always)]
    fn first_by_words(&self, words: &[u64]) -> Option<usize> {
        // The set bits with which the words so far end. It is below `length`.
        let mut run = 0;
        for (index, &word) in words.iter().enumerate() {
            if run + word.leading_ones() as usize >= self.length {
                return Some(64 * index - run);
            }
            let eroded = self.steps.iter().fold(word, |word, step| word & word << step);
            if self.whole == 0 && eroded != 0 {
                return Some(64 * index + eroded.leading_zeros() as usize);
            }
            run = if word == u64::MAX { run + 64 } else { word.trailing_ones() as usize };
        }
        None
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u64], at: usize) -> S::u64s {
    S::u64s::from_slice(simd, &words[at..at + S::u64s::LEN])
}
