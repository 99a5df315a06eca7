use std::path::Path;

use gridmill_core::grid::Bitmap;
use gridmill_core::support::random::Random;

use super::write::*;
use crate::GridFile;
use crate::Result;

pub(super) fn read_back(bytes: &[u8]) -> Vec<Bitmap> {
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
