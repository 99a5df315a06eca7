//! What is measured. Saved tables are compared by these names, so a name keeps its input.

use std::fs::{self, File};
use std::path::Path;

use gridmill_core::game::Rule;
use gridmill_core::solve::regions::Each;
use gridmill_io::games;
use gridmill_io::grids::write::GridEncoding::{self, Pbm, Png, Tiff};

use crate::batch::{Control, FitOptions, InfoOptions, Job, Size, SquareOptions};
use crate::generate::board::BoardKind;
use crate::generate::dataset::Dataset;
use crate::generate::grid::{Pattern, Recipe};
use crate::generate::items::Items;
use crate::generate::omok::Terms;
use crate::generate::polygons::PolygonKind;
use crate::generate::sizes::Sizes;
use crate::generate::volume::{VolumePattern, VolumeRecipe};
use crate::{Error, Result};

/// The side of the large grids: 128 MiB as bits, more than most caches hold.
const SIDE: usize = 32_768;
/// That of a CT scan.
const VOLUME_SHAPE: [usize; 3] = [300, 512, 512];
const SMALL_SIDE: usize = 64;
const SMALL_FILES: u64 = 10_000;
/// The side of the window of `fit`.
pub(super) const WINDOW: usize = 16;
const PARCELS: u64 = 500;
const GAMES: u64 = 400_000;
const RENJU_GAMES: u64 = 20_000;

pub(super) struct Case {
    pub(super) name: &'static str,
    pub(super) job: Job,
    /// The name of its file or folder among the generated inputs.
    pub(super) input: &'static str,
}

/// The cases that have one of these names, or whose command has. With no names, all.
pub(super) fn named(names: &[String], are_generated: bool) -> Result<Vec<Case>> {
    let mut cases = cases(are_generated);
    let has_name = |case: &Case, name: &str| {
        case.name == name.trim() || case.name.split(' ').next() == Some(name.trim())
    };
    if let Some(name) = names.iter().find(|name| !cases.iter().any(|case| has_name(case, name))) {
        let known: Vec<_> = cases.iter().map(|case| case.name).collect();
        return Err(Error::usage(format!(
            "bench has no job {name:?}; it has {}",
            known.join(", ")
        )));
    }
    cases.retain(|case| names.is_empty() || names.iter().any(|name| has_name(case, name)));
    Ok(cases)
}

/// Each job once, and for generated inputs also the same jobs on other kinds of file.
fn cases(are_generated: bool) -> Vec<Case> {
    let case = |name, job, input| Case { name, job, input };
    let (square, omok) = (|| Job::Square(Default::default()), || Job::Omok(Default::default()));
    let count = SquareOptions { count: true, ..Default::default() };
    let fit = FitOptions { count: true, ..FitOptions::new(Size::Cells(WINDOW, WINDOW)) };
    let regions = InfoOptions { each: Some(Each::Region), ..Default::default() };
    let mut cases = vec![
        case("square", square(), "noise.pbm"),
        case("square --count", Job::Square(count), "noise.pbm"),
        case("rect", Job::Rect(Default::default()), "noise.pbm"),
        case("circle", Job::Circle(Default::default()), "coast.pbm"),
        case("fit --count", Job::Fit(fit), "coast.pbm"),
        case("info --each region", Job::Info(regions), "coast.pbm"),
        case("chess", Job::Chess(Default::default()), "board.pbm"),
        case("omok", omok(), "games.txt"),
        case("forced", Job::Forced(Default::default()), "renju.omk"),
    ];
    if are_generated {
        cases.extend([
            case("omok .omk", omok(), "games.omk"),
            case("square .png", square(), "coast.png"),
            case("square .tif", square(), "coast.tif"),
            case("rect polygons", Job::Rect(Default::default()), "parcels.geojson"),
            case("box", Job::Box(Default::default()), "blobs.npy"),
            case("box noise", Job::Box(Default::default()), "noise.npy"),
            case("square small files", square(), "small"),
        ]);
    }
    cases
}

fn grids(pattern: Pattern, density: f64, side: usize, encoding: GridEncoding) -> Items<'static> {
    let (rows, cols) = (side, side);
    let recipe = Recipe { pattern, rows, cols, density, period: 2, side: 1, labels: 1, seed: 0 };
    Items::Grids { recipe, sizes: Sizes::only((rows, cols)), encoding, answers: &[] }
}

fn volumes(pattern: VolumePattern, density: f64) -> Items<'static> {
    let recipe = VolumeRecipe { pattern, shape: VOLUME_SHAPE, density, seed: 0 };
    Items::Volumes { recipe, encoding: GridEncoding::Npy }
}

fn games(size: u8, rule: Option<Rule>, extension: &str) -> Items<'static> {
    let format = games::encoder_for(extension).expect("a game format");
    Items::Games { terms: Terms { size, rule }, format, answers: &[] }
}

/// Writes the inputs of these cases.
pub(super) fn generate(cases: &[Case], folder: &Path, control: &Control) -> Result<()> {
    let is_needed = |input: &str| cases.iter().any(|case| case.input == input);
    let write = |name: &str, items, items_a_file, index| -> Result<File> {
        let mut file = File::create(folder.join(name))?;
        let dataset = Dataset { items, items_a_file, seed: 1, force: false, control };
        dataset.write(index, name, &mut file, &mut |_| Ok(()))?;
        Ok(file)
    };
    fs::create_dir(folder.join("small"))?;
    for index in (0..SMALL_FILES).filter(|_| is_needed("small")) {
        let items = grids(Pattern::Random, 0.9, SMALL_SIDE, Pbm);
        write(&format!("small/{index}.pbm"), items, 1, index)?;
    }
    let sizes = Sizes::only((SIDE, SIDE));
    let files = [
        ("noise.pbm", grids(Pattern::Random, 0.99, SIDE, Pbm), 1),
        ("coast.pbm", grids(Pattern::Land, 0.5, SIDE, Pbm), 1),
        ("coast.png", grids(Pattern::Land, 0.5, SIDE, Png), 1),
        ("coast.tif", grids(Pattern::Land, 0.5, SIDE, Tiff), 1),
        ("board.pbm", Items::Boards { kind: BoardKind::Solvable, sizes, encoding: Pbm }, 1),
        ("parcels.geojson", Items::Polygons { kind: PolygonKind::Parcel, points: 32 }, PARCELS),
        ("blobs.npy", volumes(VolumePattern::Blobs, 0.3), 1),
        ("noise.npy", volumes(VolumePattern::Random, 0.99), 1),
        ("games.txt", games(19, None, "txt"), GAMES),
        ("games.omk", games(19, None, "omk"), GAMES),
        ("renju.omk", games(15, Some(Rule::Renju), "omk"), RENJU_GAMES),
    ];
    for (name, items, count) in files.into_iter().filter(|file| is_needed(file.0)) {
        // The system would otherwise flush the file in the middle of a measurement.
        write(name, items, count, 0)?.sync_all()?;
    }
    Ok(())
}
