//! What a thread keeps from one search to the next, so that none allocates.

use super::focus::Focus;
use super::refuted::Refuted;
use super::spans::{Defences, SpanFinder, Three};
use super::spot::Spot;
use super::threes;
use crate::game::Rule;
use crate::solve::referee::lines::RowCol;

/// The nodes that a search may take before its chains are first listed. It is an estimate that was
/// not tuned, and cannot change a length that is found.
const FIRST_TRIAL: u64 = 64;

/// A stone that makes one or more fours.
#[derive(Clone, Copy)]
pub(super) struct Four {
    pub(super) stone: Spot,
    /// The one point that would make five, or [`Spot::NONE`] if there are several.
    pub(super) gap: Spot,
    pub(super) defences: Defences,
}

/// The memory that one thread's searches share. Nothing in it carries over from one to the next.
pub(super) struct Workspace {
    pub(super) finder: SpanFinder,
    pub(super) refuted: Refuted,
    pub(super) focus: Focus,
    pub(super) threats: threes::Table,
    /// [`FIRST_TRIAL`], but for tests that want a focus always or never.
    pub(super) first_trial: u64,
    /// The threes, and the fours, of each node on the path from the root.
    pub(super) threes: Vec<Three>,
    pub(super) fours: Vec<Four>,
    /// By spot, where in `fours` it was last put. That is believed only if it is still there.
    pub(super) four_at: [u32; Spot::COUNT],
    /// The points that the last judgement of a foul considered.
    pub(super) trail: Vec<RowCol>,
}

impl Workspace {
    pub(super) fn new(rule: Rule, size: usize) -> Self {
        Self {
            finder: SpanFinder::new(rule, size),
            refuted: Refuted::new(),
            focus: Focus::new(),
            threats: threes::Table::default(),
            first_trial: FIRST_TRIAL,
            threes: Vec::new(),
            fours: Vec::new(),
            four_at: [0; Spot::COUNT],
            trail: Vec::new(),
        }
    }
}
