//! From a volume's slices to the cells that the options choose.

use std::path::Path;
use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::support::parallel::map_each;
use gridmill_core::volume::{Chosen, Stack, Steps, Volume};

use super::slices::VolumeSlices;
use crate::bytes::Input;
use crate::grids::axes::VoxelPlace;
use crate::grids::classify::{Classified, ValueTest};
use crate::grids::image::{Image, Images};
use crate::grids::places::Bounds;
use crate::grids::tones::LabelColours;
use crate::grids::{GridOptions, Length, Point};
use crate::support::escape::path_label;
use crate::{Error, Result};

/// The images that are decoded side by side end at either of these, for each thread.
const WAVE_IMAGES: usize = 16;
const WAVE_CELLS: usize = 64 << 20;

/// Opens the images of the file that an option names, under the default options.
pub type OpenNamed = fn(&Path, &Input) -> Result<Images>;

pub type PendingVolumes = Box<dyn Iterator<Item = PendingVolume> + Send>;

/// A volume that has been found, but not yet decoded.
pub struct PendingVolume {
    /// Its size, for scheduling.
    pub cells: u64,
    pub load: Box<dyn FnOnce() -> Result<VolumeItem> + Send>,
}

/// A volume, and what its file says about it.
#[derive(Clone)]
pub struct VolumeItem {
    pub cells: Chosen,
    pub place: Option<VoxelPlace>,
    pub warnings: Vec<String>,
    colours: LabelColours,
}

impl VolumeItem {
    /// The colour that a label stands for, in RGB or palette images.
    pub fn colour_of(&self, label: i64) -> Option<[u8; 3]> {
        self.colours.get(label)
    }
}

/// A volume whose cells have passed the test of value, and no other step.
struct Decoded {
    stack: Stack,
    place: Option<VoxelPlace>,
    warnings: Vec<String>,
    colours: LabelColours,
}

impl Decoded {
    /// Its cells, if it lies where `place` does.
    fn beside(self, place: Option<VoxelPlace>) -> Result<Volume> {
        let Stack::Cells(volume) = self.stack else {
            return Err(Error::usage("labels cannot be combined"));
        };
        if volume.shape()[0] > 1
            && place
                .zip(self.place)
                .is_some_and(|(own, its)| !own.agrees_with(&its, volume.shape()))
        {
            return Err(Error::usage("it lies elsewhere in space, and nothing is resampled"));
        }
        Ok(volume)
    }
}

/// An image that holds several volumes, decoded once for them all.
type Shared = Option<(Arc<Image>, Result<Arc<Classified>>)>;

struct Loader {
    test: ValueTest,
    /// The box, if no step looks at the cells outside it.
    bounds: Option<Bounds>,
    input: Input,
}

impl Loader {
    fn classify(&self, image: &Image) -> Result<Arc<Classified>> {
        let window = self.bounds.and_then(|bounds| bounds.area(image.georef.as_ref()).ok());
        self.test.apply(image, window.as_ref()).map(Arc::new).map_err(|error| image.explain(error))
    }

    fn decode(&self, volume: &VolumeSlices, shared: &Shared) -> Result<Decoded> {
        let stack = Stack::new(self.test.keeps_labels);
        let mut decoded = Decoded {
            stack,
            place: volume.place,
            warnings: Vec::new(),
            colours: LabelColours::None,
        };
        let images: Vec<_> =
            volume.slices.chunk_by(|one, next| Arc::ptr_eq(&one.0, &next.0)).collect();
        let [_, rows, cols] = volume.shape();
        let wave = (WAVE_CELLS / (images[0].len() * rows * cols)).clamp(1, WAVE_IMAGES)
            * rayon::current_num_threads();
        for wave in images.chunks(wave) {
            self.input.check()?;
            let classified = map_each(wave, |slices| match shared {
                Some((image, classified)) if Arc::ptr_eq(image, &slices[0].0) => classified.clone(),
                _ => self.classify(&slices[0].0),
            });
            let mut grids = Vec::new();
            for (slices, classified) in wave.iter().zip(classified) {
                let classified = classified?;
                for (image, slice) in *slices {
                    let item = classified.item(image, *slice)?;
                    let clip = |bounds: Bounds| bounds.clip(&item.grid, item.georef.as_ref());
                    grids.push(
                        self.input.stoppable(self.bounds.map_or(Ok(item.grid.clone()), clip)?),
                    );
                    let new: Vec<_> = item
                        .warnings
                        .into_iter()
                        .filter(|text| !decoded.warnings.contains(text))
                        .collect();
                    decoded.warnings.extend(new);
                    decoded.colours = item.colours;
                }
            }
            decoded.stack.extend(&grids)?;
        }
        // The cells may lie in another file than the one that the runner watches.
        volume.image().input.verify().map(|()| decoded)
    }

    /// Each volume of some images, with its size and what decodes it.
    fn volumes(
        self: Arc<Self>,
        images: Images,
        is_stack: bool,
    ) -> impl Iterator<Item = (u64, Decode)> + Send {
        let mut shared: Shared = None;
        VolumeSlices::of_images(images, is_stack).map(move |volume| {
            let image = volume.as_ref().ok().map(|volume| &volume.slices[0].0).filter(|image| {
                volume.as_ref().is_ok_and(|volume| image.slices > volume.slices.len())
            });
            if let Some(image) = image
                && !shared.as_ref().is_some_and(|(known, _)| Arc::ptr_eq(known, image))
            {
                shared = Some((Arc::clone(image), self.classify(image)));
            }
            let cells = volume.as_ref().map_or(0, |volume| {
                volume.shape().iter().fold(1, |cells: u64, &side| cells.saturating_mul(side as u64))
            });
            let (loader, shared) = (Arc::clone(&self), shared.clone());
            (cells, Box::new(move || loader.decode(&volume?, &shared)) as Decode)
        })
    }
}

type Decode = Box<dyn FnOnce() -> Result<Decoded> + Send>;

/// The cells that all the volumes set.
fn common(volumes: impl Iterator<Item = (u64, Decode)>) -> Result<Decoded> {
    let mut volumes = volumes.map(|(_, decode)| decode());
    let mut first = volumes.next().ok_or_else(crate::format::no_item)??;
    for (index, other) in (1..).zip(volumes) {
        let Stack::Cells(cells) = &mut first.stack else { break };
        let both = other.and_then(|other| other.beside(first.place)).and_then(|other| {
            match other.shape() == cells.shape() {
                true => cells.within(&other),
                false => Err(Error::usage(format!("its shape is {other}, and not {cells}"))),
            }
        });
        *cells =
            both.map_err(|error| error.at(format_args!("volume {index} of those in common")))?;
    }
    Ok(first)
}

struct Chooser {
    options: GridOptions,
    input: Input,
    open_named: OpenNamed,
}

impl Chooser {
    fn other(&self, flag: &str, path: &Path, of: &Decoded) -> Result<Volume> {
        let read = || {
            let loader =
                Loader { test: ValueTest::default(), bounds: None, input: self.input.clone() };
            let mut volumes = Arc::new(loader).volumes((self.open_named)(path, &self.input)?, true);
            let other =
                (volumes.next().ok_or_else(crate::format::no_item)?.1)()?.beside(of.place)?;
            if volumes.next().is_some() {
                return Err(Error::usage("one file that holds one volume, or one grid, is needed"));
            }
            Volume::clear(of.stack.shape()).within(&other).map(|_| other)
        };
        read().map_err(|error| error.at(format_args!("{flag} {}", path_label(path))))
    }

    fn choose(&self, mut decoded: Decoded) -> Result<VolumeItem> {
        let Self { options, input, .. } = self;
        let others = |flag, paths: &[std::path::PathBuf]| {
            paths.iter().map(|path| self.other(flag, path, &decoded)).collect::<Result<_>>()
        };
        let [_, rows, cols] = decoded.stack.shape();
        let frame = |bounds: Bounds| {
            Volume::from_slices(&[bounds.clip(&Grid::full([rows, cols], 0), None)?])
        };
        let at = options.at.map(Point::voxel).transpose().map_err(|error| error.at("--at"))?;
        let steps = Steps {
            fill_holes: options.fill_holes,
            within: others("--within", &options.within)?,
            exclude: others("--exclude", &options.exclude)?,
            margin: match options.margin {
                Some(Length::Metres(metres)) => {
                    VoxelPlace::cells_in(decoded.place.as_ref(), [metres; 3])
                        .map_err(|error| error.at("--margin"))?
                }
                plain => [plain.map_or(0.0, Length::value).ceil() as usize; 3],
            },
            frames: Vec::from_iter(
                options
                    .chosen_box()
                    .filter(|_| options.bounds().is_none())
                    .map(frame)
                    .transpose()?,
            ),
            at,
        };
        let control = input.control().clone();
        let cells = Chosen::new(decoded.stack, steps, move || control.cancelled())?;
        if let Some(point) = options.at
            && cells.volume(None)?.count_set() == 0
        {
            decoded.warnings.push(format!("--at {point} is on no set cell, so no cell is set"));
        }
        Ok(VolumeItem {
            cells,
            place: decoded.place,
            warnings: decoded.warnings,
            colours: decoded.colours,
        })
    }
}

/// The volumes of a file, or under `--common-files` of several, each as its `images`.
pub fn pending(
    files: Vec<Images>,
    input: &Input,
    options: &GridOptions,
    open_named: OpenNamed,
) -> PendingVolumes {
    let test = ValueTest::of(options);
    let bounds = options.bounds();
    let (loader, is_stack) =
        (Arc::new(Loader { test, bounds, input: input.clone() }), options.stack);
    let volumes =
        files.into_iter().flat_map(move |images| Arc::clone(&loader).volumes(images, is_stack));
    let chooser = Arc::new(Chooser { options: options.clone(), input: input.clone(), open_named });
    let pending = move |(cells, decode): (u64, Decode)| {
        let chooser = Arc::clone(&chooser);
        PendingVolume { cells, load: Box::new(move || chooser.choose(decode()?)) }
    };
    if options.common || options.common_files {
        return Box::new(
            [pending((input.len() as u64, Box::new(move || common(volumes))))].into_iter(),
        );
    }
    Box::new(volumes.map(pending))
}
