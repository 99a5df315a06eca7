//! Paths to grids, polygons and games.
//!
//! [`Inputs`] walks directories, opens zip archives, undoes compression and tells each file's
//! format, as the `gridmill` command does.
//!
//! ```
//! use gridmill::read::{GameOptions, GridOptions, Inputs};
//!
//! for record in Inputs::new(["datasets/grids"]).grids(&GridOptions::default())? {
//!     let record = record?;
//!     let square = gridmill::square::largest(record.grid());
//!     record.verify()?;
//!     println!("{}: {square:?}", record.path().display());
//! }
//! for game in Inputs::new(["datasets/games"]).games(&GameOptions::default())? {
//!     println!("{}", game?.replay()?.reason);
//! }
//! # Ok::<(), gridmill::Error>(())
//! ```
//!
//! # Signals
//!
//! Files above 1 MiB are mapped into memory, and the first mapping installs a handler for `SIGBUS`
//! for the rest of the process. It turns a file that is cut short while it is read into an error,
//! and hands every other `SIGBUS` to the handler that was there before. One that is installed
//! later must do likewise. With [`Io::Read`] nothing is mapped and no handler is installed.

pub use gridmill_geo::{CoordinateSystem, Plane};
pub use gridmill_io::{
    CellBox, FeatureRecord, FileFormat, GameOptions, GameRecord, Georef, GridOptions, GridRecord,
    Inputs, Io, Length, MapBox, Point, Raw, TextEncoding, VolumeRecord, VoxelPlace,
};
