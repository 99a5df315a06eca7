//! The items of one generated file.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use gridmill_core::game::{Game, Rule};
use gridmill_core::support::parallel::in_waves;
use gridmill_core::support::random::Random;
use gridmill_io::Georef;
use gridmill_io::bytes::uncompressed_name;
use gridmill_io::games::{Encoder, Layout, Writer};
use gridmill_io::grids::write::{GridEncoding, GridWriter, Raster};
use gridmill_io::support::control::Control;

use super::answers::{AnswerLines, GameAnswer, GridAnswer};
use super::board::{self, BoardKind};
use super::grid::{Labels, Pattern, Recipe};
use super::omok::Terms;
use super::polygons::{self, PolygonKind};
use super::sizes::Sizes;
use super::volume::VolumeRecipe;
use crate::Result;

const GAMES_A_TASK: u64 = 2048;

/// A generated GeoTIFF has cells of 10 m in UTM zone 31 north, from a corner in the open sea.
const MAP_SYSTEM: u16 = 32631;
const MAP_CORNER: [f64; 2] = [200_000.0, 400_000.0];
const MAP_CELL_METRES: f64 = 10.0;

#[derive(Clone, Copy)]
pub(crate) enum Items<'a> {
    /// Each item has a seed and a shape of its own in place of the recipe's.
    Grids {
        recipe: Recipe,
        sizes: Sizes,
        encoding: GridEncoding,
        answers: &'a [GridAnswer],
    },
    /// As GeoJSON.
    Polygons {
        kind: PolygonKind,
        points: usize,
    },
    Boards {
        kind: BoardKind,
        sizes: Sizes,
        encoding: GridEncoding,
    },
    /// One to a file, with a seed of its own in place of the recipe's.
    Volumes {
        recipe: VolumeRecipe,
        encoding: GridEncoding,
    },
    Games {
        terms: Terms,
        format: &'static Encoder,
        answers: &'a [GameAnswer],
    },
}

/// Which items go into one file. A seed defines an endless sequence of items, and each file takes a
/// range of it.
pub(super) struct FilePlan<'a> {
    pub(super) seed: u64,
    pub(super) indices: Range<u64>,
    /// The file's name in its answers.
    pub(super) label: &'a str,
    pub(super) control: &'a Control,
}

impl FilePlan<'_> {
    /// Each item's number in the file, and its own seed.
    fn seeded(&self) -> impl Iterator<Item = (u64, u64)> {
        (0..).zip(self.indices.clone().map(|index| Random::stream(self.seed, index).next()))
    }

    fn advance(&self, bytes: u64) -> Result<()> {
        self.control.advance(bytes);
        self.control.check()
    }
}

impl Items<'_> {
    /// The bytes of a usual item, before any compression. Progress is counted in these.
    pub(super) fn bytes_each(self) -> u64 {
        let grid_bytes = |encoding, rows: usize, cols: usize| {
            let row_bytes = match encoding {
                GridEncoding::Text => 2 * cols,
                GridEncoding::Npy => cols,
                _ if self.has_labels() => cols,
                _ => cols.div_ceil(8),
            };
            (rows * row_bytes) as u64
        };
        match self {
            Self::Grids { sizes, encoding, .. } | Self::Boards { sizes, encoding, .. } => {
                let Sizes { least, most, .. } = sizes;
                grid_bytes(encoding, least.0.midpoint(most.0), least.1.midpoint(most.1))
            }
            Self::Volumes {
                recipe: VolumeRecipe { shape: [slices, rows, cols], .. },
                encoding,
            } => slices as u64 * grid_bytes(encoding, rows, cols),
            Self::Games { format, .. } if matches!(format.layout, Layout::Framed(_)) => 130,
            Self::Games { .. } => 300,
            Self::Polygons { points, .. } => 100 + 38 * points as u64,
        }
    }

    fn has_labels(self) -> bool {
        matches!(self, Self::Grids { recipe, encoding, .. }
            if recipe.pattern == Pattern::Labels && encoding.holds_labels())
    }

    /// A warning if the format loses something, so that the files would not be read as they were
    /// meant.
    pub(crate) fn warning(self, output: &Path) -> Option<String> {
        match self {
            Self::Grids { recipe, .. }
                if recipe.pattern == Pattern::Labels && !self.has_labels() =>
            {
                Some(
                    "the format keeps only which cells have a label; png, tif and npy keep all"
                        .into(),
                )
            }
            Self::Games { terms, format, .. } => flags_to_read(terms, format, output),
            _ => None,
        }
    }

    /// Writes the file, and hands its answers on as they are made.
    pub(super) fn write(
        self,
        plan: &FilePlan<'_>,
        out: &mut dyn Write,
        take_answers: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let encoding = match self {
            Self::Grids { encoding, .. }
            | Self::Boards { encoding, .. }
            | Self::Volumes { encoding, .. } => encoding,
            Self::Polygons { kind, points } => {
                let mut lines = AnswerLines::new(plan.label);
                let mut take = |item, optima: Option<_>| {
                    optima.into_iter().for_each(|optima| lines.add_polygon(item, optima));
                    lines.hand_over(take_answers)?;
                    plan.advance(self.bytes_each())
                };
                return polygons::write(kind, points, &mut plan.seeded(), out, &mut take);
            }
            Self::Games { terms, format, answers } => {
                return write_games(terms, format, answers, plan, out, take_answers);
            }
        };
        let bytes_a_stored_byte = match encoding {
            GridEncoding::Text => 16,
            GridEncoding::Npy if !self.has_labels() => 8,
            _ => 1,
        };
        let on_progress = |stored: u64| plan.advance(stored * bytes_a_stored_byte);
        let grids_each = if let Self::Volumes { recipe, .. } = self { recipe.shape[0] } else { 1 };
        let count = (plan.indices.end - plan.indices.start) * grids_each as u64;
        let mut writer = GridWriter::new(encoding, Some(count), out, &on_progress);
        let mut lines = AnswerLines::new(plan.label);
        for (item, seed) in plan.seeded() {
            self.write_grid(item, seed, &mut writer, &mut lines)?;
            lines.hand_over(take_answers)?;
        }
        writer.finish().map(drop)
    }

    fn write_grid(
        self,
        item: u64,
        seed: u64,
        writer: &mut GridWriter<'_>,
        lines: &mut AnswerLines<'_>,
    ) -> Result<()> {
        match self {
            Self::Grids { recipe, sizes, encoding, answers } => {
                let (rows, cols) = sizes.of_item(seed);
                let recipe = Recipe { rows, cols, seed, ..recipe };
                answers.iter().for_each(|&job| _ = lines.add_grid(item, &recipe, job));
                let place = (encoding == GridEncoding::Tiff)
                    .then(|| Georef::projected(MAP_SYSTEM, MAP_CORNER, MAP_CELL_METRES));
                if self.has_labels() {
                    writer.add(Raster::Labels(&Labels::new(&recipe)), place.as_ref())
                } else {
                    writer.add(Raster::Mask(&recipe.grid()), place.as_ref())
                }
            }
            Self::Boards { kind, sizes, .. } => {
                let (rows, cols) = sizes.of_item(seed);
                let (grid, outcome) = board::board(kind, rows, cols, seed);
                lines.add_board(item, outcome);
                writer.add(Raster::Mask(&grid), None)
            }
            Self::Volumes { recipe, .. } => {
                let recipe = VolumeRecipe { seed, ..recipe };
                recipe.largest_box().into_iter().for_each(|found| lines.add_box(item, found));
                for slices in in_waves(recipe.shape[0], 1, |slice| Ok(recipe.slice(slice))) {
                    for slice in slices? {
                        writer.add(Raster::Mask(&slice.grid()), None)?;
                    }
                }
                Ok(())
            }
            _ => unreachable!("these are no grids"),
        }
    }
}

/// A warning that names the flags needed to read these games, if the format loses their rule or
/// size.
fn flags_to_read(terms: Terms, encoder: &Encoder, output: &Path) -> Option<String> {
    let (size, rule) = (terms.size, terms.rule.unwrap_or(Rule::Standard));
    let mut flags = Vec::new();
    let read = (encoder.read_back)(terms.header(), &uncompressed_name(output));
    if read.size != size {
        flags.push(("board size", format!("--size {size}")));
    }
    // Some games have a row of six, which is an error unless there is a rule.
    if read.rule != Some(rule) {
        flags.push(("rule", format!("--rule {rule}")));
    }
    let (lost, flags): (Vec<_>, Vec<_>) = flags.into_iter().unzip();
    let (lost, flags) = (lost.join(" or "), flags.join(" "));
    (!lost.is_empty()).then(|| format!("the files do not keep the {lost}; read them with {flags}"))
}

fn write_games(
    terms: Terms,
    format: &'static Encoder,
    answers: &[GameAnswer],
    plan: &FilePlan<'_>,
    out: &mut dyn Write,
    take_answers: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let Range { start, end } = plan.indices;
    let play = |task: usize| {
        let (mut bytes, mut lines) = (Vec::new(), AnswerLines::new(plan.label));
        for index in (start + task as u64 * GAMES_A_TASK..end).take(GAMES_A_TASK as usize) {
            let planned = terms.game(plan.seed, index);
            let game =
                Game { moves: &planned.moves, set_up: 0, header: terms.header(), notes: None };
            (format.encode)(game, &mut bytes)?;
            for &job in answers {
                lines.add_game(index - start, terms.size.into(), &planned, job);
            }
        }
        plan.advance(bytes.len() as u64)?;
        Ok((bytes, lines))
    };
    let mut writer = Writer::new(format, out)?;
    let tasks = (end - start).div_ceil(GAMES_A_TASK) as usize;
    for played in in_waves(tasks, 4, play) {
        for (bytes, mut lines) in played? {
            writer.append(&bytes)?;
            lines.hand_over(take_answers)?;
        }
    }
    writer.finish().map(drop)
}
