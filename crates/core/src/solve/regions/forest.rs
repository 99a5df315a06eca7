//! Union-find in which a set goes by its least member.

/// Each member's parent is the member itself or a lesser one.
pub(super) struct Forest(Vec<usize>);

impl Forest {
    pub(super) fn new(members: usize) -> Self {
        Self((0..members).collect())
    }

    /// Rem's algorithm: climb from whichever side has the greater parent, splicing it onto the other.
    #[inline(always)]
    pub(super) fn join(&mut self, mut first: usize, mut second: usize) {
        let parents = &mut self.0[..];
        while parents[first] != parents[second] {
            if parents[first] > parents[second] {
                std::mem::swap(&mut first, &mut second);
            }
            let parent = parents[second];
            parents[second] = parents[first];
            if parent == second {
                return;
            }
            second = parent;
        }
    }

    /// The number of each member's set, with sets in the order of their least members, and the
    /// number of sets.
    pub(super) fn into_numbers(self) -> (Vec<usize>, usize) {
        let mut numbers = self.0;
        let mut count = 0;
        for member in 0..numbers.len() {
            let parent = numbers[member];
            // A root reads its own new number, so that there is no branch to mispredict.
            numbers[member] = count;
            numbers[member] = numbers[parent];
            count += usize::from(parent == member);
        }
        (numbers, count)
    }
}
