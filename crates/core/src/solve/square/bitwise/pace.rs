//! How a scan adapts to what the groups of tops before have cost.
//!
//! None of it affects the answer: it only chooses between ways of asking that `scan` shows to be
//! exact. It makes three choices.
//!
//! - **How many rows a group shares.** A group of n tops of height h shares h - n + 1 rows, and is
//!   ruled out by reading only those. So fewer shared rows skip more of the grid, but their AND
//!   has more runs, and each survivor must be halved.
//! - **Whether to slide.** If halving tests a good part of every top anyway, it is cheaper to test
//!   them all in order.
//! - **Whether to look for barriers**, single rows without any run.
//!
//! The numbers are settings of a controller, not derived values. Only their orders of magnitude
//! are argued here. docs/algorithms/square.md says which pattern shows each, for retuning.

/// What a cache miss and the bookkeeping add to each span of each row, in words.
const SPAN_COST: usize = 48;
/// Groups that are slid over once halving has failed, before it is tried again. A retry wastes
/// about one group's work, and a pattern that has changed is noticed this many groups late.
const SLIDE_GROUPS: usize = 64;

/// Bounds on the share of a rectangle's rows that a group has in common. At the most, the groups'
/// shared rows adjoin, so each row is read once. At the least, there is little left to save.
const LEAST_SHARED: f64 = 0.02;
const MOST_SHARED: f64 = 0.5;
/// The factors on that share after a group whose survivors cost under `CHEAP_ROWS` whole rows,
/// under `COSTLY_ROWS`, or more. Too few shared rows cost far more than too many, so the share
/// creeps down and jumps up. It settles where one group in 3 is not cheap, or one in 16 costly.
const AFTER_CHEAP: f64 = 0.995;
const AFTER_MIDDLING: f64 = 1.01;
const AFTER_COSTLY: f64 = 1.08;
const CHEAP_ROWS: usize = 2;
const COSTLY_ROWS: usize = 8;

pub(super) struct Pace {
    /// The share of a rectangle's rows that a group has in common. The rest may be skipped.
    shared: f64,
    /// The words that this group's survivors have had ANDed, and tested.
    anded: usize,
    tested: usize,
    slides_left: usize,
    /// Costly groups since barriers were last looked for, and how many it takes to look again.
    costly: usize,
    barrier_wait: usize,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            shared: MOST_SHARED,
            anded: 0,
            tested: 0,
            slides_left: 0,
            costly: 0,
            barrier_wait: 1,
        }
    }
}

impl Pace {
    /// From 1 to `height`.
    pub(super) fn shared_rows(&self, height: usize) -> usize {
        (height as f64 * self.shared).ceil() as usize
    }

    pub(super) fn slides(&self) -> bool {
        self.slides_left > 0
    }

    /// Notes that `rows` were added to a surviving span of `words`, which was then tested.
    pub(super) fn spend(&mut self, words: usize, rows: usize) {
        self.anded += (words + SPAN_COST) * rows;
        self.tested += words + SPAN_COST;
    }

    /// Shares fewer rows while the survivors cost less than a few rows would, and more otherwise.
    pub(super) fn finish_group(&mut self, tops: usize, row_words: usize) {
        let anded = std::mem::take(&mut self.anded);
        let tested = std::mem::take(&mut self.tested);
        let rows = (anded + tested) / (row_words + SPAN_COST);
        let factor = match rows {
            _ if self.slides() => 1.0,
            ..CHEAP_ROWS => AFTER_CHEAP,
            CHEAP_ROWS..COSTLY_ROWS => AFTER_MIDDLING,
            _ => AFTER_COSTLY,
        };
        self.shared = (self.shared * factor).clamp(LEAST_SHARED, MOST_SHARED);
        self.costly += usize::from(rows > tops / 2);
        // Sliding tests one row a top. Halving that has tested a third as much has also ANDed
        // several rows for each test. The 3 keeps one survivor in a tiny group from counting.
        let halving_failed = tested > row_words * (3 + tops / 3);
        if self.slides() {
            self.slides_left -= 1;
        } else if halving_failed {
            self.slides_left = SLIDE_GROUPS;
        }
    }

    pub(super) fn tries_barriers(&self) -> bool {
        self.costly >= self.barrier_wait
    }

    /// Looks for barriers again at once if they led `far`, and else waits twice as long as before,
    /// so that a grid without any pays for a logarithmic number of tries.
    pub(super) fn leapt(&mut self, far: bool) {
        self.costly = usize::from(far);
        self.barrier_wait = if far { 1 } else { 2 * self.barrier_wait };
    }
}
