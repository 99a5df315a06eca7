//! What a generated grid is made from.

gridmill_core::choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) enum Pattern {
        /// Each cell set with probability --density
        Random,
        /// Random, with one square of --side that is the largest
        Planted,
        /// Every cell set
        Full,
        /// A disc that touches the nearer edges
        Disc,
        /// A hole every --period rows and columns
        Lattice,
        /// The lower left half
        Triangle,
        /// A clear row every --period rows
        Stripes,
        /// A clear diagonal every --period cells
        Walls,
        /// Random holes that get rarer from top to bottom
        Thinning,
        /// Overlapping discs about --period apart
        Blobs,
        /// Land with a fractal coast, which covers --density of the grid
        Land,
        /// Overlapping patches of the values 1 to --labels, as in a segmented image
        Labels,
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    pub(crate) pattern: Pattern,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) density: f64,
    /// The distance between holes, stripes, walls or blobs. At least 2.
    pub(crate) period: usize,
    /// The side of the planted square: from 1 to the grid's shorter side.
    pub(crate) side: usize,
    /// The highest label, at least 1.
    pub(crate) labels: u8,
    pub(crate) seed: u64,
}
