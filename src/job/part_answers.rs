//! The answers of a grid's parts in order, found in parallel a little ahead of their use.
//!
//! Consecutive parts make a group, which one task solves. A group pauses when it has enough
//! answers ready, so memory is bounded however many answers one part has.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use gridmill_core::solve::regions::Parts;
use rayon::prelude::*;

use super::question::Question;

/// A group ends at either of these.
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

pub(super) struct PartAnswers<Q: Question> {
    question: Arc<Q>,
    parts: Parts<'static>,
    /// The parts that are in no group yet.
    waiting: Range<usize>,
    open: VecDeque<Group<Q::Answer>>,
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

impl<Q: Question> PartAnswers<Q> {
    pub(super) fn new(question: Arc<Q>, parts: Parts<'static>) -> Self {
        Self { question, waiting: 0..parts.len(), parts, open: VecDeque::new() }
    }

    fn next_group(&mut self) -> Option<Group<Q::Answer>> {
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
        let question = Arc::clone(&self.question);
        let parts = self.parts.clone();
        let answers = members.flat_map(move |part| {
            let mut answers = question.of_part(&parts.get(part)).fuse();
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
            several => several.par_iter_mut().with_max_len(1).for_each(Group::prepare),
        }
    }
}

impl<Q: Question> Iterator for PartAnswers<Q> {
    type Item = PartAnswer<Q::Answer>;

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
