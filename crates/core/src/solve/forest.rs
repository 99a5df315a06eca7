//! Union-find in which a set goes by its least member.

/// Each member's parent is the member itself or a lesser one.
#[derive(Default)]
pub(super) struct Forest(Vec<u32>);

impl Forest {
    /// Starts again, with each of so many members alone.
    pub(super) fn reset(&mut self, members: usize) {
        self.0.clear();
        self.0.extend(0..members as u32);
    }

    /// Rem's algorithm: climb from whichever side has the greater parent, splicing it onto the other.
    #[inline(always)]
    pub(super) fn join(&mut self, mut first: usize, mut second: usize) {
        let parents = &mut self.0[..];
        while parents[first] != parents[second] {
            if parents[first] > parents[second] {
                std::mem::swap(&mut first, &mut second);
            }
            let parent = parents[second] as usize;
            parents[second] = parents[first];
            if parent == second {
                return;
            }
            second = parent;
        }
    }

    /// Joins each pair. The second members must ascend, lie above all first members, and so far
    /// be alone. `pairs` is left holding anything.
    ///
    /// The first pair of a second member only sets its parent, which takes no branch that noise
    /// would mispredict. The few others are joined afterwards.
    #[inline(always)]
    pub(super) fn join_new(&mut self, pairs: &mut [[u32; 2]]) {
        let (mut later, mut previous) = (0, u32::MAX);
        let mut parent = 0;
        for index in 0..pairs.len() {
            let [old, new] = pairs[index];
            let is_first = new != previous;
            parent = std::hint::select_unpredictable(is_first, self.0[old as usize], parent);
            self.0[new as usize] = parent;
            pairs[later] = [old, new];
            later += usize::from(!is_first);
            previous = new;
        }
        for &[old, new] in &pairs[..later] {
            self.join(old as usize, new as usize);
        }
    }

    /// The number of each member's set, with sets in the order of their least members, and the
    /// number of sets. The forest must be reset before it is used again.
    pub(super) fn numbers(&mut self) -> (&[u32], usize) {
        let numbers = &mut self.0[..];
        let mut count = 0;
        for member in 0..numbers.len() {
            let parent = numbers[member] as usize;
            // A root reads its own new number, so that there is no branch to mispredict.
            numbers[member] = count;
            numbers[member] = numbers[parent];
            count += u32::from(parent == member);
        }
        (numbers, count as usize)
    }
}
