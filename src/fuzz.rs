//! Entry points for fuzzing: any bytes, forced through one parser. See scripts/fuzz.sh.

use std::io::Write;
use std::sync::Arc;

use crate::batch::discover::Discovery;
use crate::batch::jobs::{Takes, known_columns};
use crate::batch::{Format, GridOptions, Io};
use crate::format::{games, grids};
use crate::input::{Input, Watch};
use crate::{Result, omok, square, table};

/// Larger grids are loaded, which is where parsers work, but not solved.
const SOLVED_CELLS: usize = 1 << 20;
const ITEMS: usize = 64;

/// The names of the targets.
pub fn targets() -> impl Iterator<Item = &'static str> {
    let formats = grids::FORMATS
        .iter()
        .map(|format| format.name)
        .chain(games::FORMATS.map(|format| format.name));
    formats.chain(["files"])
}

/// Feeds `bytes` to a target, and tells whether it read them without an error.
pub fn run(target: &str, bytes: &[u8]) -> bool {
    let (input, options) = (Input::from_bytes("fuzz", bytes.to_vec()), GridOptions::default());
    Takes::Both(&options).vet(&input).ok();
    let read_grids = |format: &grids::GridFormat| {
        (format.read)(&input, &options)?.take(ITEMS).try_for_each(|pending| {
            let grid = (pending.load)()?.grid;
            if grid.rows() * grid.cols() <= SOLVED_CELLS {
                std::hint::black_box(square::largest(&grid));
            }
            Ok(())
        })
    };
    let read_games = |format: &games::GameFormat| {
        (format.open)(&input)?.try_for_each(|round| {
            for game in round?.iter().flat_map(|games| games.iter()).flatten() {
                omok::replay(
                    game.moves,
                    game.setting.rule.unwrap_or_default(),
                    game.setting.size.into(),
                )?;
            }
            Ok(())
        })
    };
    let grid_format =
        grids::FORMATS.iter().find(|format| format.name == target).map(|format| read_grids(format));
    let game_format =
        || games::FORMATS.into_iter().find(|format| format.name == target).map(read_games);
    grid_format.or_else(game_format).unwrap_or_else(|| read_as_files(bytes)).is_ok()
}

/// The readers that need a real file: resume journals, tables to merge, and archives.
fn read_as_files(bytes: &[u8]) -> Result<()> {
    let mut file = tempfile::Builder::new().suffix(".zip").tempfile()?;
    file.write_all(bytes)?;
    let (paths, watch) = ([file.path().to_owned()], Arc::<Watch>::default());
    crate::batch::fuzz_journal(file.as_file());
    table::merge(&paths, &known_columns(), Format::Jsonl, (&mut std::io::sink(), false), &watch)
        .ok();
    let listing =
        Discovery { takes: Takes::Games, io: Io::Auto, watch: &watch }.list(&paths, &[])?;
    listing
        .entries
        .iter()
        .take(ITEMS)
        .try_for_each(|entry| entry.open(Io::Auto, &watch, Takes::Games).map(drop))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_read_by_some_target_and_breaks_none_when_cut() {
        let examples =
            walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/datasets")).max_depth(2);
        for example in examples
            .into_iter()
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.is_file())
        {
            let bytes = std::fs::read(&example).unwrap();
            let readers = targets().filter(|target| run(target, &bytes)).count();
            let stands_alone =
                !["yaml", "md", "gz", "zst"].contains(&crate::input::extension(&example).as_str());
            assert!(readers > 0 || !stands_alone, "{example:?}");
            for cut in [1, bytes.len() / 3, bytes.len() - 1] {
                targets().for_each(|target| _ = run(target, &bytes[..cut]));
            }
        }
    }
}
