//! How a scan adapts to what the groups of tops before have cost. None of it affects the answer.

/// What a cache miss and the bookkeeping add to each span of each row, in words.
const SPAN_COST: usize = 48;
/// Groups that are swept once halving has failed, before it is tried again.
const SWEEP_GROUPS: usize = 64;

pub(super) struct Pace {
    /// The share of a rectangle's rows that a group has in common. The rest may be skipped.
    shared: f64,
    /// The words that this group's survivors have had ANDed, and tested.
    anded: usize,
    tested: usize,
    sweeps_left: usize,
    /// Costly groups since barriers were last looked for, and how many it takes to look again.
    costly: usize,
    barrier_wait: usize,
}

impl Default for Pace {
    fn default() -> Self {
        Self { shared: 0.5, anded: 0, tested: 0, sweeps_left: 0, costly: 0, barrier_wait: 1 }
    }
}

impl Pace {
    pub(super) fn shared_rows(&self, height: usize) -> usize {
        (height as f64 * self.shared).ceil() as usize
    }

    pub(super) fn sweeps(&self) -> bool {
        self.sweeps_left > 0
    }

    /// Notes that `rows` were added to a surviving span of `words`, which was then tested.
    pub(super) fn spend(&mut self, words: usize, rows: usize) {
        self.anded += (words + SPAN_COST) * rows;
        self.tested += words + SPAN_COST;
    }

    /// Shares fewer rows while the survivors cost less than a few rows would, and more otherwise.
    pub(super) fn finish_group(&mut self, tops: usize, row_words: usize) {
        let (anded, tested) = (std::mem::take(&mut self.anded), std::mem::take(&mut self.tested));
        let rows = (anded + tested) / (row_words + SPAN_COST);
        let factor = match rows {
            _ if self.sweeps() => 1.0,
            0..2 => 0.995,
            2..8 => 1.01,
            _ => 1.08,
        };
        self.shared = (self.shared * factor).clamp(0.02, 0.5);
        self.costly += usize::from(rows > tops / 2);
        self.sweeps_left = match self.sweeps_left {
            0 if tested > row_words * (3 + tops / 3) => SWEEP_GROUPS,
            left => left.saturating_sub(1),
        };
    }

    pub(super) fn tries_barriers(&self) -> bool {
        self.costly >= self.barrier_wait
    }

    pub(super) fn leapt(&mut self, far: bool) {
        (self.costly, self.barrier_wait) = if far { (1, 1) } else { (0, 2 * self.barrier_wait) };
    }
}
