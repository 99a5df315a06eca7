//! The answers of a grid's parts in order, found in parallel a little ahead of their use.
//!
//! Consecutive parts make a group, which one task solves. A group pauses when it has enough
//! answers ready, so memory is bounded however many answers one part has.

use std::collections::VecDeque;
use std::ops::Range;

use gridmill_core::solve::regions::{Part, Parts};
use gridmill_core::support::parallel::map_each;

/// A group ends once it has so many parts, or so many cells.
const GROUP_PARTS: usize = 512;
const GROUP_CELLS: u64 = 1 << 16;
/// The groups that are open at once, for each thread.
const OPEN_GROUPS: usize = 16;
/// The answers at which a group pauses.
const READY_ANSWERS: usize = 2048;

#[derive(Clone, Copy)]
pub(super) struct PartAnswer<A> {
    /// The index of the part.
    pub(super) part: usize,
    /// `None` once for a part that has no answer.
    pub(super) answer: Option<A>,
}

/// `F` gives the answers of one part, as an `I`.
pub(super) struct PartAnswers<I: Iterator, F> {
    answers_of: F,
    parts: Parts<'static>,
    /// The parts that are in no group yet.
    waiting: Range<usize>,
    open: VecDeque<Group<I>>,
}

struct Group<I: Iterator> {
    ready: VecDeque<PartAnswer<I::Item>>,
    /// The part at which it has paused, and that part's later answers.
    paused: Option<(usize, I)>,
    /// Its parts that have not been begun.
    waiting: Range<usize>,
}

impl<I: Iterator> Group<I> {
    /// Finds more answers if none is ready. It has ended if there is still none.
    fn prepare(&mut self, parts: &Parts<'static>, answers_of: impl Fn(&Part<'static>) -> I) {
        let Self { ready, paused, waiting } = self;
        if !ready.is_empty() {
            return;
        }
        if let Some((part, answers)) = paused
            && Self::fills(ready, *part, answers)
        {
            return;
        }
        *paused = None;
        ready.reserve(waiting.len());
        parts.visit(waiting, |index, part| {
            let mut answers = answers_of(part);
            let first = answers.next();
            let has_more = first.is_some();
            ready.push_back(PartAnswer { part: index, answer: first });
            if has_more && Self::fills(ready, index, &mut answers) {
                *paused = Some((index, answers));
            }
            paused.is_none()
        });
    }

    /// Adds a part's answers to those that are ready, and tells whether there are now enough.
    fn fills(ready: &mut VecDeque<PartAnswer<I::Item>>, part: usize, answers: &mut I) -> bool {
        while ready.len() < READY_ANSWERS {
            let Some(answer) = answers.next() else { return false };
            ready.push_back(PartAnswer { part, answer: Some(answer) });
        }
        true
    }
}

impl<I, F> PartAnswers<I, F>
where
    I: Iterator<Item: Send> + Send,
    F: Fn(&Part<'static>) -> I + Sync,
{
    pub(super) fn new(parts: Parts<'static>, answers_of: F) -> Self {
        Self { answers_of, waiting: 0..parts.len(), parts, open: VecDeque::new() }
    }

    fn next_group(&mut self) -> Option<Group<I>> {
        let first = self.waiting.start;
        let mut cells = 0;
        while self.waiting.start - first < GROUP_PARTS
            && cells < GROUP_CELLS
            && let Some(part) = self.waiting.next()
        {
            cells += self.parts.extents().get(part).cells;
        }
        let waiting = first..self.waiting.start;
        (!waiting.is_empty()).then(|| Group { ready: VecDeque::new(), paused: None, waiting })
    }

    fn open_groups(&mut self) {
        while self.open.len() < OPEN_GROUPS * rayon::current_num_threads()
            && let Some(group) = self.next_group()
        {
            self.open.push_back(group);
        }
        map_each(&mut self.open, |group| group.prepare(&self.parts, &self.answers_of));
    }
}

impl<I, F> Iterator for PartAnswers<I, F>
where
    I: Iterator<Item: Send> + Send,
    F: Fn(&Part<'static>) -> I + Sync,
{
    type Item = PartAnswer<I::Item>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.open.is_empty() {
                self.open_groups();
            }
            let first = self.open.front_mut()?;
            if first.ready.is_empty() && (first.paused.is_some() || !first.waiting.is_empty()) {
                first.prepare(&self.parts, &self.answers_of);
            }
            match first.ready.pop_front() {
                Some(answer) => return Some(answer),
                None => drop(self.open.pop_front()),
            }
        }
    }
}
