use std::io::Write;

use gridmill_core::grid::testing::edgy_length;
use gridmill_core::support::parallel::for_each_pool;
use gridmill_core::support::random::Random;

use super::*;
use crate::bytes::Input;
use crate::grids::formats::tiff::directory::Chain;
use crate::grids::formats::tiff::image_of;
use crate::grids::runs::testing::{TestImage, assert_cells, cells_of, rule_of_first_band};
use gridmill_core::grid::{Area, CellRule};

const NONE: u32 = 1;
const LZW: u32 = 5;
const DEFLATE: u32 = 8;
const PACKBITS: u32 = 32773;
const ZSTD: u32 = 50000;

/// How an image is written. Under predictor 3 its values are stored as 32-bit floats.
#[derive(Clone, Copy, Debug)]
struct Writer {
    compression: u32,
    predictor: u32,
    big_endian: bool,
    is_planar: bool,
    is_tiled: bool,
    chunk_rows: usize,
    chunk_cols: usize,
}

impl Writer {
    const TILES: Self = Self {
        compression: DEFLATE,
        predictor: 1,
        big_endian: false,
        is_planar: false,
        is_tiled: true,
        chunk_rows: 16,
        chunk_cols: 128,
    };

    fn row(&self, image: &TestImage, mut samples: Vec<u64>, bands: usize) -> Vec<u8> {
        if self.predictor == 3 {
            let byte = |rank: usize| move |&value: &u64| (value as f32).to_be_bytes()[rank].into();
            samples = (0..4usize).flat_map(|rank| samples.iter().map(byte(rank))).collect();
        }
        for at in (bands..samples.len()).rev().filter(|_| self.predictor > 1) {
            samples[at] = samples[at].wrapping_sub(samples[at - bands]);
        }
        match self.predictor {
            3 => samples.into_iter().map(|byte| byte as u8).collect(),
            _ => image.store(&samples, self.big_endian),
        }
    }

    fn compress(&self, bytes: &[u8]) -> Vec<u8> {
        match self.compression {
            LZW => {
                let order = weezl::BitOrder::Msb;
                weezl::encode::Encoder::with_tiff_size_switch(order, 8).encode(bytes).unwrap()
            }
            DEFLATE => {
                let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
                encoder.write_all(bytes).unwrap();
                encoder.finish().unwrap()
            }
            PACKBITS => {
                let runs = bytes.chunk_by(u8::eq).flat_map(|run| run.chunks(128));
                runs.flat_map(|run| [1u8.wrapping_sub(run.len() as u8), run[0]]).collect()
            }
            ZSTD => ::zstd::bulk::compress(bytes, 1).unwrap(),
            _ => bytes.to_vec(),
        }
    }

    fn chunks(&self, image: &TestImage) -> Vec<Vec<u8>> {
        let bands = if self.is_planar { 1 } else { image.bands };
        let mut chunks = Vec::new();
        for first_band in (0..image.bands).step_by(bands) {
            for top in (0..image.rows).step_by(self.chunk_rows) {
                let bottom = top + self.chunk_rows;
                let rows = top..if self.is_tiled { bottom } else { bottom.min(image.rows) };
                for left in (0..image.cols).step_by(self.chunk_cols) {
                    let stored = rows.clone().flat_map(|row| {
                        // Padding holds cells from elsewhere, which must not show.
                        let pixel = |col| image.pixel(row % image.rows, col % image.cols);
                        let pixels = (left..left + self.chunk_cols).map(pixel);
                        let samples = pixels.flat_map(|pixel| &pixel[first_band..][..bands]);
                        self.row(image, samples.copied().collect(), bands)
                    });
                    chunks.push(self.compress(&stored.collect::<Vec<_>>()));
                }
            }
        }
        chunks
    }

    fn page(&self, image: &TestImage, chunks: &[Vec<u8>]) -> TiffPage {
        let number = |value: usize, width: usize| match self.big_endian {
            true => value.to_be_bytes()[size_of::<usize>() - width..].to_vec(),
            false => value.to_le_bytes()[..width].to_vec(),
        };
        let order = if self.big_endian { b"MM" } else { b"II" };
        let mut file = [order.to_vec(), number(42, 2), vec![0; 4]].concat();
        let mut offsets = Vec::new();
        for chunk in chunks {
            offsets.push(file.len());
            file.extend(chunk);
        }
        let mut tags = vec![
            (256, vec![image.cols]),
            (257, vec![image.rows]),
            (258, vec![image.depth]),
            (259, vec![self.compression as usize]),
            (273, offsets),
            (277, vec![image.bands]),
            (278, vec![self.chunk_rows]),
            (279, chunks.iter().map(Vec::len).collect()),
            (284, vec![1 + usize::from(self.is_planar)]),
            (317, vec![self.predictor as usize]),
        ];
        if self.is_tiled {
            tags.extend([(322, vec![self.chunk_cols]), (323, vec![self.chunk_rows])]);
        }
        tags.push((339, vec![if self.predictor == 3 { 3 } else { 1 }]));
        let mut directory = number(tags.len(), 2);
        for (tag, values) in tags {
            let value = if let [only] = values[..] { only } else { file.len() };
            file.extend(values.iter().flat_map(|&value| number(value, 4)));
            let entry = [number(tag, 2), number(4, 2), number(values.len(), 4), number(value, 4)];
            directory.extend(entry.concat());
        }
        let offset = number(file.len(), 4);
        file[4..8].copy_from_slice(&offset);
        let input = Input::from_bytes("a.tif", [file, directory, vec![0; 4]].concat());
        TiffPage::new(Chain::new(&input).unwrap().next().unwrap().unwrap()).unwrap()
    }
}

fn cells(
    page: &TiffPage,
    rule: &CellRule,
    labels: bool,
    window: Option<&Area>,
) -> Result<Grid<'static>> {
    cells_of(&image_of(page.clone())?, rule, labels, window)
}

#[test]
fn every_codec_layout_and_predictor_gives_the_cells_and_labels_on_any_threads() {
    let mut random = Random::new(1);
    let mut in_runs = 0;
    for_each_pool(|| {
        for case in 0..45 {
            let compression = [DEFLATE, LZW, ZSTD, PACKBITS, NONE][case % 5];
            let predictor = if case % 5 < 3 { [1, 1, 2, 2, 3][random.below(5)] } else { 1 };
            let depth = match predictor {
                1 => [1, 2, 4, 8, 8, 12, 16, 32][random.below(8)],
                2 => [8, 16, 32, 64][random.below(4)],
                _ => 32,
            };
            let shape = [1 + random.below(20), edgy_length(&mut random, 16, 200 + 12_000 / depth)];
            let bands = [1, 1, 2, 3][random.below(4)];
            let image = TestImage::new(&mut random, shape, bands, depth);
            let is_tiled = random.chance(0.5);
            let writer = Writer {
                compression,
                predictor,
                big_endian: random.chance(0.5),
                is_planar: random.chance(0.4),
                is_tiled,
                chunk_rows: 1 + random.below(20),
                chunk_cols: if is_tiled { 16 + 16 * random.below(40) } else { image.cols },
            };
            println!("{writer:?}, {bands} bands of {depth} bits");
            let page = writer.page(&image, &writer.chunks(&image));
            let (rule, sets) = rule_of_first_band(&mut random);
            let cell = |row, col| {
                let value = image.pixel(row, col)[0];
                sets(value).then_some(if predictor == 3 {
                    value as f32 as i64
                } else {
                    value as i64
                })
            };
            if predictor != 3 {
                image.assert_samples(&mut random, image_of(page.clone()).unwrap().alone());
            }
            let labelled = cells(&page, &rule, true, None).unwrap();
            assert_cells(&mut random, &labelled, true, cell);
            let grid = cells(&page, &rule, false, None).unwrap();
            in_runs += usize::from(assert_cells(&mut random, &grid, false, cell));
        }
    });
    assert!((15..120).contains(&in_runs), "{in_runs}");
}

#[test]
fn a_window_decodes_only_its_chunks_even_of_tiers_too_large_to_join() {
    let mut random = Random::new(2);
    let image = TestImage::new(&mut random, [1100, 1200], 1, 8);
    for chunk_rows in [16, 512] {
        let writer = Writer { chunk_rows, ..Writer::TILES };
        let mut chunks = writer.chunks(&image);
        chunks[0].fill(0);
        let page = writer.page(&image, &chunks);
        let rule = CellRule::default();
        assert!(
            cells(&page, &rule, false, None)
                .unwrap_err()
                .to_string()
                .starts_with("tile 0: Deflate")
        );
        let window = Area { rows: 513..5000, cols: 255..385 };
        let grid = cells(&page, &rule, false, Some(&window)).unwrap();
        assert_cells(&mut random, &grid, false, |row, col| {
            (row >= 512 && (128..512).contains(&col) && image.pixel(row, col) != [0]).then_some(0)
        });
    }
}

#[test]
fn the_checksum_after_the_padding_of_a_tile_is_tested() {
    let image = TestImage::new(&mut Random::new(3), [3, 128], 1, 8);
    for chunk_rows in [3, 16, 400] {
        let writer = Writer { chunk_rows, ..Writer::TILES };
        let mut chunks = writer.chunks(&image);
        *chunks[0].last_mut().unwrap() ^= 1;
        assert!(cells(&writer.page(&image, &chunks), &CellRule::default(), false, None).is_err());
    }
}
