//! Training data for NumPy: an `.npz` with a row for each position. It is written, and not read.
//!
//! An array's header holds its length, and a board takes a hundred times the bytes of its move.
//! So the games wait in a short form, and are played through once for each array at the end.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use gridmill_core::game::{Game, Move};
use gridmill_core::solve::referee::{Reason, replay_after};
use tempfile::SpooledTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::games::format::{Encoder, Frame, Keeps, Layout};
use crate::games::words::code_for_mover;
use crate::{Error, Result};

pub(super) static ENCODER: Encoder = Encoder {
    encode,
    read_back: |header, _| header.with_size(header.size),
    keeps: Keeps::TrainingData,
    layout: Layout::Framed(begin),
};

/// The short form of a game is these bytes and then its moves: the size, black's result from 0 to
/// 2, and two bytes each for the number of moves and for how many of them were set up.
const OPENING_BYTES: usize = 6;
const BYTES_IN_MEMORY: usize = 8 << 20;
/// An `.npy` header is padded to a multiple of 64 bytes, and any of ours fits two.
const NPY_HEADER_BYTES: usize = 128;

/// Leaves out the moves after the end of the game, and a last one that could not be played.
fn encode(game: Game, out: &mut Vec<u8>) -> Result<()> {
    let result = game.header.recorded;
    let result =
        result.ok_or_else(|| Error::unsupported(".npz cannot hold a game without a result"))?;
    let rule = game.header.rule.unwrap_or_default();
    let verdict = replay_after(game.moves, game.set_up, rule, game.header.size.into())?;
    let is_impossible = matches!(verdict.reason, Reason::Occupied | Reason::OffBoard);
    let length =
        verdict.ply.map_or(game.moves.len(), |ply| game.set_up + ply - usize::from(is_impossible));
    out.extend([game.header.size, code_for_mover(result, 0) as u8]);
    out.extend([length, game.set_up].into_iter().flat_map(|count| (count as u16).to_le_bytes()));
    out.extend_from_slice(bytemuck::cast_slice(&game.moves[..length]));
    Ok(())
}

fn begin(_: &mut dyn Write) -> Result<Box<dyn Frame>> {
    let games = BufWriter::new(SpooledTempFile::new(BYTES_IN_MEMORY));
    Ok(Box::new(WaitingGames { games, count: 0, positions: 0, size: None }))
}

struct WaitingGames {
    games: BufWriter<SpooledTempFile>,
    count: u64,
    positions: u64,
    size: Option<u8>,
}

/// The number of moves, and of those that were set up, in the opening bytes of a game.
fn lengths(opening: &[u8]) -> [usize; 2] {
    [2, 4].map(|at| u16::from_le_bytes([opening[at], opening[at + 1]]).into())
}

/// One row of every array.
struct Sample<'a> {
    board: &'a [i8],
    played: Move,
    /// For the side to move.
    result: i8,
    game: u64,
}

type WriteRow = fn(Sample, &mut Vec<u8>);

impl Frame for WaitingGames {
    fn append(&mut self, encoded: &[u8], _: &mut dyn Write) -> Result<()> {
        let mut rest = encoded;
        while let Some(&size) = rest.first() {
            let first = *self.size.get_or_insert(size);
            if size != first {
                return Err(Error::usage(format!(
                    "an .npz holds boards of one size, and there are games on {first} and on {size}; \
                     convert them apart, or give --size"
                )));
            }
            let [moves, set_up] = lengths(rest);
            self.count += 1;
            self.positions += (moves - set_up) as u64;
            rest = &rest[OPENING_BYTES + 2 * moves..];
        }
        Ok(self.games.write_all(encoded)?)
    }

    fn finish(mut self: Box<Self>, out: &mut dyn Write) -> Result<()> {
        let (rows, size) = (self.positions, self.size.unwrap_or_default());
        let arrays: [(&str, &str, String, WriteRow); 4] = [
            ("boards", "|i1", format!("{rows}, {size}, {size}"), |sample, out| {
                out.extend_from_slice(bytemuck::cast_slice(sample.board));
            }),
            ("moves", "|i1", format!("{rows}, 2"), |sample, out| {
                out.extend(
                    sample.played.point().map_or([u8::MAX; 2], |(row, col)| [row as u8, col as u8]),
                );
            }),
            ("results", "|i1", format!("{rows},"), |sample, out| out.push(sample.result as u8)),
            ("games", "<i8", format!("{rows},"), |sample, out| {
                out.extend(sample.game.to_le_bytes())
            }),
        ];
        let mut archive = ZipWriter::new_stream(out);
        let is_large = rows * u64::from(size).pow(2) >= 1 << 31;
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::STORE)
            .large_file(is_large);
        for (name, kind, shape, write_row) in arrays {
            archive.start_file(format!("{name}.npy"), options).map_err(io::Error::from)?;
            let fields =
                format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape})}}");
            let length = NPY_HEADER_BYTES - 10;
            archive.write_all(b"\x93NUMPY\x01\0")?;
            archive.write_all(&(length as u16).to_le_bytes())?;
            writeln!(archive, "{fields:0$}", length - 1)?;
            self.play_through(write_row, &mut archive)?;
        }
        archive.finish().map_err(io::Error::from)?;
        Ok(())
    }
}

impl WaitingGames {
    fn play_through(&mut self, write_row: WriteRow, out: &mut dyn Write) -> Result<()> {
        self.games.rewind()?;
        let mut games = BufReader::new(self.games.get_mut());
        let size = usize::from(self.size.unwrap_or_default());
        let (mut board, mut moves, mut rows) = (vec![0; size * size], Vec::new(), Vec::new());
        for game in 0..self.count {
            let mut opening = [0; OPENING_BYTES];
            games.read_exact(&mut opening)?;
            let [length, set_up] = lengths(&opening);
            moves.resize(length, Move::PASS);
            games.read_exact(bytemuck::cast_slice_mut(&mut moves))?;
            board.fill(0);
            for (index, &played) in moves.iter().enumerate() {
                let stone = [1, -1][index % 2];
                if index >= set_up {
                    let result = (opening[1] as i8 - 1) * stone;
                    write_row(Sample { board: &board, played, result, game }, &mut rows);
                }
                if let Some((row, col)) = played.point() {
                    board[row * size + col] = stone;
                }
            }
            if rows.len() >= 1 << 16 {
                out.write_all(&rows)?;
                rows.clear();
            }
        }
        Ok(out.write_all(&rows)?)
    }
}
