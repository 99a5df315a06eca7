//! Entry points for fuzzing: any bytes, forced through one parser. See scripts/fuzz.sh.

use std::io::Write;

use gridmill_core::game::Rule;
use gridmill_core::grid::CellTest;
use gridmill_core::solve::{referee, square};
use gridmill_io::bytes::Input;
use gridmill_io::find::Accepted;
use gridmill_io::grids::GridItems;
use gridmill_io::support::control::Control;
use gridmill_io::{GridOptions, Inputs, OpenFile, games, grids, outlines};

use crate::batch::merge::merge;
use crate::batch::{Batch, Crs, Format, Job, RectOptions, Shard};
use crate::{Error, Result};

/// Larger grids are loaded, which is where parsers work, but not solved.
const SOLVED_CELLS: usize = 1 << 18;
/// Longer games are replayed, but not by the reference too.
const REFEREED_MOVES: usize = 200;
const ITEMS: usize = 64;

/// The names of the targets.
pub fn targets() -> impl Iterator<Item = &'static str> {
    let formats = grids::FORMATS
        .iter()
        .map(|format| format.about.name)
        .chain(games::FORMATS.iter().map(|format| format.about.name))
        .chain(outlines::FORMATS.iter().map(|format| format.about.name));
    formats.chain(["options", "files", "sides", "inflate"])
}

/// Feeds `bytes` to a target, and tells whether it read them without an error.
pub fn run(target: &str, bytes: &[u8]) -> bool {
    if target == "inflate" {
        return grids::runs::fuzz(bytes);
    }
    if let "zarr" | "vrt" = target {
        return read_with_parts(target, bytes).is_ok();
    }
    let (input, options) = (Input::from_bytes("fuzz", bytes.to_vec()), GridOptions::default());
    Accepted::ANYTHING.vet(&input).ok();
    if let Some(format) = grids::FORMATS.iter().find(|format| format.about.name == target) {
        format.read(&input, &options).and_then(|items| solve(items, &input))
    } else if let Some(format) = games::FORMATS.iter().find(|format| format.about.name == target) {
        format.read(&input, &Default::default()).and_then(replay)
    } else if let Some(format) = outlines::FORMATS.iter().find(|format| format.about.name == target)
    {
        (format.read)(&input, &[]).and_then(flatten)
    } else if target == "options" {
        read_with_options(bytes)
    } else if target == "sides" {
        read_as_side_files(bytes)
    } else {
        read_as_files(bytes)
    }
    .is_ok()
}

fn solve(items: GridItems, input: &Input) -> Result<()> {
    items.take(ITEMS).try_for_each(|pending| {
        let item = (pending.load)()?;
        if item.grid.rows() * item.grid.cols() <= SOLVED_CELLS {
            let expected = square::reference::count(&item.grid).largest;
            assert_eq!(square::largest(&item.grid), expected);
            assert_eq!(square::largest(&item.by_rows(input)?.grid), expected);
        }
        Ok(())
    })
}

fn flatten(features: outlines::Features) -> Result<()> {
    features.take(ITEMS).try_for_each(|pending| {
        let outlines::Feature { polygon, system, .. } = (pending.load)()?;
        gridmill_geo::Plane::of(&system, &polygon)?.polygon(&polygon).map(drop)
    })
}

fn replay(rounds: games::GameRounds) -> Result<()> {
    for round in rounds {
        for game in round?.iter().flat_map(|games| games.iter()).flatten() {
            let (rule, size) = games::GameOptions::default().terms(game);
            let verdict = referee::replay_after(game.moves, game.set_up, rule, size)?;
            if game.set_up == 0 && game.moves.len() <= REFEREED_MOVES {
                assert_eq!(verdict, referee::reference::replay(game.moves, rule, size)?);
            }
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
    // A rule may set the billions of cells that a sparse file leaves out, which is slow by right.
    let small = |items: GridItems| -> GridItems {
        Box::new(items.take_while(|pending| pending.cells <= SOLVED_CELLS as u64))
    };
    match Accepted::new(Some(&options), true, None)?.sniff(input.clone(), true) {
        Some(OpenFile::Grids(file)) => solve(small(file.grids(&options)?), &input),
        Some(OpenFile::Games(file)) => replay(file.rounds(&Default::default())?),
        _ => unreachable!("a named file is always tried, as grids or games"),
    }
}

/// The readers that need a real file: resume journals, tables to merge, and archives.
fn read_as_files(bytes: &[u8]) -> Result<()> {
    let mut file = tempfile::Builder::new().suffix(".zip").tempfile()?;
    file.write_all(bytes)?;
    let paths = [file.path().to_owned()];
    crate::batch::fuzz_journal(file.as_file());
    merge(&paths, Format::Jsonl, &mut std::io::sink(), false, &Control::default()).ok();
    let inputs = Inputs::new(paths);
    let files = inputs.open_each(inputs.list(Accepted::ANYTHING)?, Accepted::ANYTHING);
    files.take(ITEMS).try_for_each(|(_, file)| file.map(drop))
}

/// The formats that name other files. The bytes are a VRT of `a.pgm`, or the metadata of a Zarr,
/// a zero byte and its first chunk.
fn read_with_parts(target: &str, bytes: &[u8]) -> Result<()> {
    let (head, chunk) = bytes.split_at(memchr::memchr(0, bytes).unwrap_or(bytes.len()));
    let is_version_3 = memchr::memmem::find(head, b"node_type").is_some();
    let (name, parts, part): (_, &[_], _) = match (target, is_version_3) {
        ("vrt", _) => ("a.vrt", &["a.pgm"], &b"P2 3 2 9 1 0 2 3 4 5"[..]),
        (_, true) => ("zarr.json", &["c/0/0/0"], chunk.get(1..).unwrap_or_default()),
        _ => (".zarray", &["0.0", "0.0.0"], chunk.get(1..).unwrap_or_default()),
    };
    let folder = tempfile::tempdir()?;
    let store = folder.path().join("a.zarr");
    std::fs::create_dir_all(store.join("c/0/0"))?;
    parts.iter().try_for_each(|name| std::fs::write(store.join(name), part))?;
    std::fs::write(store.join(name), head)?;
    let inputs = Inputs::new([if target == "vrt" { store.join(name) } else { store }]);
    let (_, opened) = inputs.open_only(inputs.list(Accepted::ANYTHING)?, Accepted::ANYTHING)?;
    let OpenFile::Grids(file) = opened else { return Err(Error::malformed("it holds no grid")) };
    let items = file.grids(&GridOptions::default())?;
    solve(Box::new(items.take_while(|pending| pending.cells <= SOLVED_CELLS as u64)), &file.input)
}

/// The bytes as each side file that is text, and the coordinate system that they may name.
fn read_as_side_files(bytes: &[u8]) -> Result<()> {
    const ESRI_GRID: &[u8] = b"ncols 1\nnrows 1\nxllcorner 5\nyllcorner 7\ncellsize 1\n1\n";
    const GIF: &[u8] =
        b"GIF87a\x01\0\x01\0\x80\0\0\xff\xff\xff\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    let folder = tempfile::tempdir()?;
    let rasters = [("a.asc", ESRI_GRID), ("b.gif", GIF)];
    let sides = ["a.prj", "b.gfw", "b.gif.aux.xml"].map(|name| (name, bytes));
    for (name, contents) in rasters.into_iter().chain(sides) {
        std::fs::write(folder.path().join(name), contents)?;
    }
    let job = Job::Rect(RectOptions { crs: Some(Crs::Wgs84), ..Default::default() });
    let batch = Batch { threads: 1, ..Batch::new(job, [folder.path()]) };
    let summary = batch.write(Format::Geojson, &mut std::io::sink(), &mut ())?;
    if summary.failed == summary.items {
        Err(Error::malformed("no raster was placed"))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seeds_of_stores_and_mosaics_are_read() {
        for (target, seed) in [("zarr", "blosc.zarr"), ("zarr", "shards.zarr"), ("vrt", "two.vrt")]
        {
            let seed = format!("{}/fuzz/seeds/{seed}", env!("CARGO_MANIFEST_DIR"));
            read_with_parts(target, &std::fs::read(seed).unwrap()).unwrap();
        }
    }

    #[test]
    fn side_files_reach_the_projection() {
        let aux = "<PAMDataset><SRS>EPSG:32633</SRS><GeoTransform>0,1,0,0,0,-1</GeoTransform></PAMDataset>";
        assert!(run("sides", aux.as_bytes()) && !run("sides", b"nothing"));
    }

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
                .contains(&gridmill_io::bytes::extension(&example).as_str());
            assert!(readers > 0 || !stands_alone, "{example:?}");
            for cut in [1, bytes.len() / 3, bytes.len() - 1] {
                targets().for_each(|target| _ = run(target, &bytes[..cut]));
            }
        }
    }
}
