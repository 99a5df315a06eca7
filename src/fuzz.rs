//! Entry points for fuzzing: any bytes, forced through one parser. See scripts/fuzz.sh.

use std::io::Write;

use crate::batch::{Format, GridOptions, Io, Shard};
use crate::game::Rule;
use crate::grid::CellTest;
use crate::job::{Takes, known_columns};
use crate::read::bytes::Input;
use crate::read::find::discover::Discovery;
use crate::read::grids::GridItems;
use crate::read::{games, grids};
use crate::solve::referee;
use crate::solve::square;
use crate::support::control::Control;
use crate::write::table;
use crate::{Error, Result};

/// Larger grids are loaded, which is where parsers work, but not solved.
const SOLVED_CELLS: usize = 1 << 20;
const ITEMS: usize = 64;

/// The names of the targets.
pub fn targets() -> impl Iterator<Item = &'static str> {
    let formats = grids::FORMATS
        .iter()
        .map(|format| format.about.name)
        .chain(games::FORMATS.iter().map(|format| format.about.name));
    formats.chain(["options", "files"])
}

/// Feeds `bytes` to a target, and tells whether it read them without an error.
pub fn run(target: &str, bytes: &[u8]) -> bool {
    let (input, options) = (Input::from_bytes("fuzz", bytes.to_vec()), GridOptions::default());
    Takes::Both(&options).vet(&input).ok();
    if let Some(format) = grids::FORMATS.iter().find(|format| format.about.name == target) {
        (format.read)(&input, &options).and_then(|items| solve(items, &input))
    } else if let Some(format) = games::FORMATS.iter().find(|format| format.about.name == target) {
        (format.open)(&input, &Default::default()).and_then(replay)
    } else if target == "options" {
        read_with_options(bytes)
    } else {
        read_as_files(bytes)
    }
    .is_ok()
}

fn solve(items: GridItems, input: &Input) -> Result<()> {
    items.take(ITEMS).try_for_each(|pending| {
        let item = (pending.load)()?;
        if item.grid.rows() * item.grid.cols() <= SOLVED_CELLS {
            assert_eq!(square::largest(&item.grid), square::largest(&item.by_rows(input)?.grid));
        }
        Ok(())
    })
}

fn replay(rounds: games::GameRounds) -> Result<()> {
    for round in rounds {
        for game in round?.iter().flat_map(|games| games.iter()).flatten() {
            let rule = game.header.rule.unwrap_or_default();
            referee::replay(game.moves, rule, game.header.size.into())?;
        }
    }
    Ok(())
}

/// A line of option values, then a file of any format, perhaps compressed or headerless.
fn read_with_options(bytes: &[u8]) -> Result<()> {
    let (line, file) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(0, |end| end + 1));
    let mut options = GridOptions::default();
    for word in String::from_utf8_lossy(line).split_whitespace() {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        let cells = &mut options.cells;
        match key {
            "raw" => options.raw = Some(value.parse()?),
            "least" => cells.test = CellTest::AtLeast(value.parse()?),
            "among" => {
                cells.test = CellTest::OneOf(value.split(',').flat_map(str::parse).collect());
            }
            "valid" => cells.test = CellTest::Valid,
            "invert" => cells.invert = true,
            "band" => cells.band = value.parse().ok(),
            _ => _ = (word.parse::<Shard>(), word.parse::<Rule>()),
        }
    }
    let refuse_long = |_: &Input| Err(Error::limit("too slow to fuzz"));
    let input = Input::from_bytes("fuzz", file.to_vec()).unwrapped(&refuse_long)?;
    let as_games = games::open(&input).and_then(replay);
    // A rule may set the billions of cells that a sparse file leaves out, which is slow by right.
    let small = |items: GridItems| -> GridItems {
        Box::new(items.take_while(|pending| pending.cells <= SOLVED_CELLS as u64))
    };
    grids::read(&input, &options).and_then(|items| solve(small(items), &input)).or(as_games)
}

/// The readers that need a real file: resume journals, tables to merge, and archives.
fn read_as_files(bytes: &[u8]) -> Result<()> {
    let mut file = tempfile::Builder::new().suffix(".zip").tempfile()?;
    file.write_all(bytes)?;
    let (paths, control) = ([file.path().to_owned()], Control::default());
    crate::batch::fuzz_journal(file.as_file());
    table::merge(&paths, &known_columns(), Format::Jsonl, (&mut std::io::sink(), false), &control)
        .ok();
    let listing =
        Discovery { takes: Takes::Games, io: Io::Auto, control: &control }.list(&paths, &[])?;
    listing
        .entries
        .iter()
        .take(ITEMS)
        .try_for_each(|entry| entry.open(Io::Auto, &control, Takes::Games).map(drop))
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
            let stands_alone = !["yaml", "md", "gz", "zst"]
                .contains(&crate::read::bytes::extension(&example).as_str());
            assert!(readers > 0 || !stands_alone, "{example:?}");
            for cut in [1, bytes.len() / 3, bytes.len() - 1] {
                targets().for_each(|target| _ = run(target, &bytes[..cut]));
            }
        }
    }
}
