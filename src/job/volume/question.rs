//! What is asked of each volume, and its answers part by part.

use gridmill_core::solve::fit::Share;
use gridmill_core::volume::{self, Cuboid, Finder, PartName, Query, Volume};
use gridmill_io::grids::VolumeItem;

use crate::Result;
use crate::job::ItemName;
use crate::job::map::BoxSize;
use crate::job::parts::PartChoice;
use crate::job::places::{Among, Places};

#[derive(Clone, Copy)]
pub(crate) struct VolumeJob {
    pub(crate) asked: Asked,
    pub(in crate::job) part_choice: PartChoice,
    pub(crate) world: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Asked {
    Largest { is_cube: bool, least: BoxSize },
    Fit { size: BoxSize, stride: BoxSize, share: Option<Share>, among: Among, places: Places },
}

/// One row of a table.
#[derive(Clone, Copy)]
pub(crate) struct VolumeRow {
    /// `None` for a volume that has no part.
    pub(crate) part: Option<PartName>,
    pub(crate) found: Option<Cuboid>,
    /// The set cells of a window, or the number of its places.
    pub(crate) count: u64,
}

/// Each box that is found, with the `count` of its row.
type Found = Box<dyn Iterator<Item = (Option<Cuboid>, u64)> + Send>;

/// A search with its sizes in the cells of one volume.
#[derive(Clone, Copy)]
enum Search {
    Largest { is_cube: bool, least: [usize; 3] },
    Fit(Query, Places),
    Cover([usize; 3], Places),
}

impl Search {
    fn run(self, part: PartName, cells: &Volume) -> Result<Found> {
        let (finder, places) = match self {
            Self::Fit(query, places) => (Finder::new(cells, query)?, places),
            Self::Cover(size, places) => (Finder::covering(cells, size)?, places),
            Self::Largest { is_cube, least } => {
                let found = volume::largest_box_or_cube(cells, least, is_cube);
                return Ok(Box::new([(found, 0)].into_iter()));
            }
        };
        let listed = |place: volume::Placement| (Some(place.window), place.set);
        Ok(match places {
            Places::All => Box::new(finder.places().map(listed)),
            Places::Count => Box::new([(None, finder.count())].into_iter()),
            Places::Sample { count, seed } => {
                Box::new(finder.sample(count, part.seed(seed)).map(listed))
            }
        })
    }
}

/// `items`, or only `lone` if they are empty.
fn or_else<T>(items: impl Iterator<Item = T>, lone: T) -> impl Iterator<Item = T> {
    let mut items = items.peekable();
    items.peek().is_none().then_some(lone).into_iter().chain(items)
}

impl VolumeJob {
    /// The volume's rows in order. Pulling one may run on the current rayon pool.
    pub(crate) fn rows(
        &self,
        stored: &VolumeItem,
        name: ItemName<'_>,
    ) -> Result<impl Iterator<Item = Result<VolumeRow>> + Send + use<>> {
        let place = stored.place.as_ref();
        let search = match self.asked {
            Asked::Largest { is_cube, least } => {
                Search::Largest { is_cube, least: least.in_cells(place)? }
            }
            Asked::Fit { size, stride, share, among, places } => {
                let places = places.for_item(name);
                let (size, share) = (size.in_cells(place)?, share.unwrap_or(Share::WHOLE));
                let query = Query::new(size)?.stride(stride.in_cells(place)?)?.share(share);
                match among {
                    Among::Covering => Search::Cover(size, places),
                    _ => Search::Fit(query.pack(among == Among::Packed), places),
                }
            }
        };
        let least = self.part_choice.each.map_or(0, |_| self.part_choice.min_cells.max(1));
        let parts =
            stored.cells.solve_parts(self.part_choice.has_regions(), least, move |part, cells| {
                search.run(part, cells)
            });
        let rows = parts.flat_map(|solved| {
            let failure = solved.as_ref().err().cloned().map(Err);
            let of_part = |(part, found): (PartName, Found)| {
                or_else(found, (None, 0))
                    .map(move |(found, count)| Ok(VolumeRow { part: Some(part), found, count }))
            };
            solved.into_iter().flat_map(of_part).chain(failure)
        });
        Ok(or_else(rows, Ok(VolumeRow { part: None, found: None, count: 0 })))
    }
}
