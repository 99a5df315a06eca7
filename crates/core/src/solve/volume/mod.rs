//! The largest box in a volume, and where a box fits.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::volume::{self, Cuboid, Finder, Query, Volume};
//!
//! let steps = Volume::from_fn([3, 4, 5], |slice, row, _| row >= slice)?;
//! assert_eq!(volume::largest_box(&steps), Some(Cuboid::new([2, 3, 5], [0, 1, 0])));
//! assert_eq!(volume::largest_cube(&steps), Some(Cuboid::new([2, 2, 2], [0, 1, 0])));
//! assert_eq!(Finder::new(&steps, Query::new([3, 2, 4])?)?.count(), 2);
//! # Ok::<(), gridmill::Error>(())
//! ```

mod cells;
mod chosen;
mod cover;
mod cuboid;
mod erode;
mod fit;
mod largest;
mod parts;
mod plane;
pub mod reference;
mod sums;
#[cfg(test)]
mod tests;

pub use cells::Volume;
#[doc(hidden)]
pub use chosen::{Chosen, PartName, Stack, Steps};
pub use cuboid::Cuboid;
pub use erode::largest_cube;
pub use fit::{Finder, Placement, Query};
pub use largest::{largest_box, largest_box_within};
pub use parts::{Labels, Part, Regions};

/// The largest box, or cube, of at least this depth, height and width.
#[doc(hidden)]
pub fn largest_box_or_cube(volume: &Volume, least: [usize; 3], is_cube: bool) -> Option<Cuboid> {
    if is_cube {
        largest_cube(volume).filter(|cube| least.iter().all(|&side| cube.depth >= side))
    } else {
        largest_box_within(volume, least)
    }
}
