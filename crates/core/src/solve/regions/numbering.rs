//! The fragments of all stripes, joined into parts, and those put in order and numbered.

use std::ops::Range;

use super::extent::{Each, Extent};
use super::labelling::LabelNumbers;
use super::stripe::{FragmentId, Reading, Stripe};
use super::touching::touching;
use crate::Result;
use crate::solve::forest::Forest;

/// The `stripe` of an [`Entry`] whose `index` is one into the groups.
const GROUP: u32 = u32::MAX;
/// What joining takes for each open fragment, at worst.
const BYTES_AN_OPEN_FRAGMENT: usize = size_of::<Group>() + 24;

/// A part: one closed fragment, or a group of open ones.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// Its number from 1 among the regions of its label.
    region: u64,
    id: FragmentId,
}

/// Open fragments that make one part.
struct Group {
    extent: Extent,
    members: Range<usize>,
}

/// The parts that are wanted, in order.
#[derive(Default)]
pub(super) struct Numbering {
    entries: Vec<Entry>,
    groups: Vec<Group>,
    /// The fragments of one group after another, each group's from the top down.
    members: Vec<FragmentId>,
}

impl Numbering {
    /// Of consecutive stripes. There are no parts if the grid stops.
    pub(super) fn of(stripes: &[Stripe], reading: &Reading<'_>) -> Result<Self> {
        let open: usize = stripes.iter().map(|stripe| stripe.links.open.len()).sum();
        let all: usize = stripes.iter().map(|stripe| stripe.fragments.len()).sum();
        reading
            .allowance
            .admit((BYTES_AN_OPEN_FRAGMENT * open + size_of::<Entry>() * all) as u64)?;
        let labels = Labels::of(stripes);
        let mut forest = Forest::default();
        let (owners, count) = if reading.each == Each::Label {
            (&labels.numbers[..], labels.in_order.len())
        } else {
            forest.reset(open);
            join_seams(stripes, reading, &mut forest);
            forest.numbers()
        };
        let mut numbering = Self::default();
        numbering.group(stripes, reading, owners, count);
        if !reading.grid.stopped() {
            numbering.list(stripes, reading, owners, &labels);
        }
        Ok(if reading.grid.stopped() { Self::default() } else { numbering })
    }

    /// Gathers the open fragments by their `owners`, of which there are `count`.
    fn group(&mut self, stripes: &[Stripe], reading: &Reading<'_>, owners: &[u32], count: usize) {
        let open = || {
            let running = (0..).zip(stripes).take_while(|_| !reading.grid.stopped());
            let ids = running.flat_map(|(stripe, own)| {
                own.links.open.iter().map(move |&index| FragmentId { stripe, index })
            });
            ids.zip(owners)
        };
        self.groups.reserve_exact(count);
        for (id, &owner) in open() {
            let extent = stripes[id.stripe as usize].extent(id.index);
            match self.groups.get_mut(owner as usize) {
                Some(group) => {
                    group.extent.add(&extent);
                    group.members.end += 1;
                }
                None => self.groups.push(Group { extent, members: 0..1 }),
            }
        }
        let mut total = 0;
        for group in &mut self.groups {
            total += std::mem::replace(&mut group.members, total..total).len();
        }
        self.members.resize(total, FragmentId::default());
        for (id, &owner) in open() {
            let members = &mut self.groups[owner as usize].members;
            self.members[members.end] = id;
            members.end += 1;
        }
    }

    /// Lists the parts that are wanted, with a counting sort by label.
    fn list(&mut self, stripes: &[Stripe], reading: &Reading<'_>, owners: &[u32], labels: &Labels) {
        let parts = Listing { stripes, reading, owners, labels, groups: &self.groups };
        let mut places = vec![0; labels.in_order.len()];
        parts.for_each(|label, _| places[label] += 1);
        let mut total = 0;
        for &label in &labels.in_order {
            total += std::mem::replace(&mut places[label as usize], total);
        }
        let mut entries = vec![Entry::default(); total];
        parts.for_each(|label, entry| {
            // If the grid has stopped, the first pass may have counted fewer.
            if let Some(slot) = entries.get_mut(places[label]) {
                *slot = entry;
            }
            places[label] += 1;
        });
        self.entries = entries;
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.entries[..])
            + size_of_val(&self.groups[..])
            + size_of_val(&self.members[..])
    }

    /// The extent of a part, with its number as a region even if parts are labels.
    #[inline]
    pub(super) fn extent(&self, stripes: &[Stripe], part: usize) -> Extent {
        let Entry { region, id } = self.entries[part];
        let extent = match id.stripe {
            GROUP => self.groups[id.index as usize].extent,
            stripe => stripes[stripe as usize].extent(id.index),
        };
        Extent { region: Some(region), ..extent }
    }

    /// The fragments of a part, from the top down.
    #[inline]
    pub(super) fn fragments(&self, part: usize) -> &[FragmentId] {
        let id = &self.entries[part].id;
        match id.stripe {
            GROUP => &self.members[self.groups[id.index as usize].members.clone()],
            _ => std::slice::from_ref(id),
        }
    }
}

/// The labels of all stripes. A grid without labels counts as having one.
struct Labels {
    /// For each label of one stripe after another, its number in the whole grid.
    numbers: Vec<u32>,
    /// Those numbers by ascending label.
    in_order: Vec<u32>,
}

impl Labels {
    fn of(stripes: &[Stripe]) -> Self {
        let mut known = LabelNumbers::default();
        let all = stripes.iter().flat_map(|stripe| &stripe.labels);
        let numbers = all.map(|&label| known.number(label)).collect();
        let mut in_order: Vec<_> = (0..known.labels.len().max(1) as u32).collect();
        in_order.sort_unstable_by_key(|&number| known.labels.get(number as usize));
        Self { numbers, in_order }
    }
}

struct Listing<'a> {
    stripes: &'a [Stripe],
    reading: &'a Reading<'a>,
    owners: &'a [u32],
    labels: &'a Labels,
    groups: &'a [Group],
}

impl Listing<'_> {
    /// Calls `visit` with the label's number and the entry of each part that is wanted, in
    /// row-major order of their first cells.
    fn for_each(&self, mut visit: impl FnMut(usize, Entry)) {
        // The regions of each label so far, less those that were dropped in the stripe at hand.
        let mut regions = vec![0; self.labels.in_order.len()];
        let (mut owners, mut later_labels) = (self.owners.iter(), &self.labels.numbers[..]);
        let mut next_group = 0;
        for (stripe, own) in (0..).zip(self.stripes).take_while(|_| !self.reading.grid.stopped()) {
            let labels = later_labels.split_off(..own.labels.len()).expect("each has a number");
            let number_of = |label: usize| labels.get(label).map_or(0, |&number| number as usize);
            let mut open = own.links.open.iter().peekable();
            for (index, fragment) in (0..).zip(&own.fragments) {
                let owner = open.next_if_eq(&&index).and_then(|_| owners.next().copied());
                if owner.is_some_and(|owner| owner < next_group) {
                    continue;
                }
                let label = number_of(fragment.label as usize);
                regions[label] += 1;
                let dropped = own.links.dropped_before.get(index as usize).copied().unwrap_or(0);
                let region = regions[label] + u64::from(dropped);
                let Some(group) = owner else {
                    visit(label, Entry { region, id: FragmentId { stripe, index } });
                    continue;
                };
                next_group += 1;
                if (self.reading.keeps)(&self.groups[group as usize].extent) {
                    visit(label, Entry { region, id: FragmentId { stripe: GROUP, index: group } });
                }
            }
            for (label, &dropped) in own.links.dropped.iter().enumerate() {
                regions[number_of(label)] += u64::from(dropped);
            }
        }
    }
}

/// Joins the open fragments that touch across a seam and have one label.
fn join_seams(stripes: &[Stripe], reading: &Reading<'_>, forest: &mut Forest) {
    let (mut runs, mut pairs) = (Vec::new(), Vec::new());
    let mut first_above = 0;
    for [above, below] in stripes.array_windows().take_while(|_| !reading.grid.stopped()) {
        let first_below = first_above + above.links.open.len();
        let (upper, lower) = (&above.links.seams[1], &below.links.seams[0]);
        runs.clear();
        runs.extend(upper.iter().chain(lower).map(|&(run, _)| run));
        let label = |stripe: &Stripe, open: usize| {
            let fragment = || &stripe.fragments[stripe.links.open[open] as usize];
            (!stripe.labels.is_empty()).then(|| stripe.labels[fragment().label as usize])
        };
        let rows = (0..upper.len(), upper.len()..runs.len());
        for &mut [one, other] in touching(&runs, rows.0, rows.1, |_, _| true, &mut pairs) {
            let one = upper[one as usize].1 as usize;
            let other = lower[other as usize - upper.len()].1 as usize;
            if label(above, one) == label(below, other) {
                forest.join(first_above + one, first_below + other);
            }
        }
        first_above = first_below;
    }
}
