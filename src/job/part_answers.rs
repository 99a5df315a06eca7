//! The answers of a grid's parts in order, found in parallel a little ahead of their use.
//!
//! Consecutive parts make a group, which one task solves. A group pauses when it has enough
//! answers ready, so memory is bounded however many answers one part has.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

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

/// `F` gives the answers of one part.
pub(super) struct PartAnswers<A, F> {
    answers_of: Arc<F>,
    parts: Parts<'static>,
    /// The parts that are in no group yet.
    waiting: Range<usize>,
    open: VecDeque<Group<A>>,
}

struct Group<A> {
    ready: VecDeque<PartAnswer<A>>,
    /// Nothing once it has ended.
    later: Option<Box<dyn Iterator<Item = PartAnswer<A>> + Send>>,
}

impl<A> Group<A> {
    fn prepare(&mut self) {
        if let Some(later) = self.later.as_mut().filter(|_| self.ready.is_empty()) {
            self.ready.extend(later.take(READY_ANSWERS));
            if self.ready.len() < READY_ANSWERS {
                self.later = None;
            }
        }
    }
}

impl<A, I, F> PartAnswers<A, F>
where
    A: Send + 'static,
    I: Iterator<Item = A> + Send + 'static,
    F: Fn(&Part<'static>) -> I + Send + Sync + 'static,
{
    pub(super) fn new(parts: Parts<'static>, answers_of: F) -> Self {
        Self {
            answers_of: Arc::new(answers_of),
            waiting: 0..parts.len(),
            parts,
            open: VecDeque::new(),
        }
    }

    fn next_group(&mut self) -> Option<Group<A>> {
        let first = self.waiting.start;
        let mut cells = 0;
        while self.waiting.start - first < GROUP_PARTS
            && cells < GROUP_CELLS
            && let Some(part) = self.waiting.next()
        {
            cells += self.parts.extents().get(part).cells;
        }
        let members = first..self.waiting.start;
        if members.is_empty() {
            return None;
        }
        let answers_of = Arc::clone(&self.answers_of);
        let parts = self.parts.unshared();
        let answers = members.flat_map(move |part| {
            let mut answers = answers_of(&parts.get(part)).fuse();
            let first = std::iter::once(answers.next());
            first.chain(answers.map(Some)).map(move |answer| PartAnswer { part, answer })
        });
        Some(Group { ready: VecDeque::new(), later: Some(Box::new(answers)) })
    }

    fn open_groups(&mut self) {
        while self.open.len() < OPEN_GROUPS * rayon::current_num_threads()
            && let Some(group) = self.next_group()
        {
            self.open.push_back(group);
        }
        match self.open.make_contiguous() {
            [only] => only.prepare(),
            several => _ = map_each(several, Group::prepare),
        }
    }
}

impl<A, I, F> Iterator for PartAnswers<A, F>
where
    A: Send + 'static,
    I: Iterator<Item = A> + Send + 'static,
    F: Fn(&Part<'static>) -> I + Send + Sync + 'static,
{
    type Item = PartAnswer<A>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.open.is_empty() {
                self.open_groups();
            }
            let first = self.open.front_mut()?;
            first.prepare();
            match first.ready.pop_front() {
                Some(answer) => return Some(answer),
                None => drop(self.open.pop_front()),
            }
        }
    }
}
