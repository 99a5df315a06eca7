//! Tests that read whole files, and so lie above `grids`.

use std::path::Path;

use gridmill_core::grid::{Bitmap, CellTest, LabelRuns, Rgb};
use gridmill_core::support::random::Random;

use crate::grids::write::*;
use crate::{GridFile, GridOptions, Inputs, Result};

fn read_back(bytes: &[u8]) -> Vec<Bitmap> {
    let records = GridFile::of_bytes(bytes).records(Path::new("a").into(), &Default::default());
    records.map(|record| Bitmap::from(record.unwrap().grid())).collect()
}

fn written(encoding: GridEncoding, planned: Option<u64>, masks: &[Bitmap]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = GridWriter::new(encoding, planned, &mut bytes, &|_| Ok(()));
    masks.iter().try_for_each(|mask| writer.add(Raster::Mask(&mask.grid()), None))?;
    assert!(writer.finish()?.sides.is_empty());
    Ok(bytes)
}

#[test]
fn what_is_written_reads_back() {
    use GridEncoding::*;
    let mut random = Random::new(7);
    for (rows, cols) in [(1, 1), (2, 1), (3, 2), (9, 8), (70, 67), (257, 513), (2, 530_001)] {
        let masks = [Bitmap::from_fn(rows, cols, |row, _| row == 0 || random.chance(0.5))];
        for encoding in [Pbm, Npy, Text, Png, Tiff] {
            let bytes = written(encoding, None, &masks).unwrap();
            assert!(read_back(&bytes) == masks, "{encoding:?} {rows}x{cols}");
            assert!(written(encoding, Some(1), &masks).unwrap() == bytes);
        }
    }
}

#[test]
fn several_grids_follow_one_another_or_are_refused() {
    let mask = |cols, set| Bitmap::from_fn(2, cols, |_, col| col == set);
    let (alike, unlike) = ([mask(3, 0), mask(3, 1)], [mask(3, 0), mask(2, 1)]);
    assert!(read_back(&written(GridEncoding::Npy, None, &alike).unwrap()) == alike);
    for encoding in [GridEncoding::Pbm, GridEncoding::Tiff] {
        assert!(read_back(&written(encoding, None, &unlike).unwrap()) == unlike);
    }
    let refusal = |encoding, masks| written(encoding, None, masks).unwrap_err().to_string();
    assert!(refusal(GridEncoding::Npy, &unlike).contains("2x3 and 2x2"));
    assert!(refusal(GridEncoding::Text, &alike).contains("one grid"));
    assert!(refusal(GridEncoding::Png, &alike).contains("one grid"));
}

/// Each label must cover just the cells that `--value` or `--colour` finds for it.
#[test]
fn the_labels_of_every_fixture_are_its_values() {
    let root = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let folders = ["tests/fixtures/grids", "tests/fixtures/rasters", "datasets/grids"];
    let cells = CellTest::NonZero.into();
    let labelled = GridOptions { cells, keeps_labels: true, ..GridOptions::default() };
    let mut formats = std::collections::BTreeSet::new();
    let paths = folders.iter().flat_map(|folder| root.join(folder).read_dir().unwrap());
    for path in paths.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let read = |options: &GridOptions| {
            Inputs::new([&path]).grid(0, &GridOptions { stored: true, ..options.clone() })
        };
        let Ok(plain) = read(&GridOptions::default()) else { continue };
        let record = match read(&labelled) {
            Ok(record) => record,
            Err(error) => {
                assert!(error.to_string().contains("no label"), "{error}");
                continue;
            }
        };
        let (grid, rows) = (record.grid(), record.grid().rows());
        assert!(Bitmap::from(grid) == Bitmap::from(plain.grid()), "{path:?}");
        let mut runs = LabelRuns::default();
        assert!(grid.source().label_runs(0..rows, &mut runs), "{path:?}");
        let label = (0..rows).find_map(|row| runs.row(row).last()).unwrap().label;
        let test = match record.stored.colour_of(label) {
            Some(colour) if record.stored.bands > 1 => CellTest::Colours(vec![Rgb(colour)]),
            None if record.stored.bands > 2 => continue,
            _ => CellTest::OneOf(vec![label.into()]),
        };
        let found = read(&GridOptions { cells: test.into(), ..GridOptions::default() }).unwrap();
        let expected = Bitmap::from_fn(rows, grid.cols(), |row, col| {
            runs.row(row)
                .iter()
                .any(|run| run.label == label && (run.start..run.end).contains(&(col as u32)))
        });
        assert!(Bitmap::from(found.grid()) == expected, "{path:?}");
        formats.insert(record.format().split([' ', ',']).next().unwrap().to_owned());
    }
    for format in ["asc", "bmp", "gif", "jpeg", "npz", "pbm", "png", "ros", "text", "tiff", "webp"]
    {
        assert!(formats.contains(format), "{format} is not among {formats:?}");
    }
}
