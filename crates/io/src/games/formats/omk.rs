//! `.omk`, the packed format: a header, blocks of games, an index and a footer. See docs/omk.md.

use std::io::Write;
use std::ops::Range;

use gridmill_core::game::{Colour, Game, GameHeader, GameResult, Games, Rule, SIZES};
use rayon::prelude::*;

use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{Encoder, Frame, GameFormat, GameRounds, Keeps, Layout, Sign};
use crate::games::options::GameOptions;
use crate::games::records::{ROUND_GAMES, round_bytes};
use crate::games::writer::refuse_set_up;
use crate::support::fuzzable::checksum_holds;
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About::new("omk", &["omk"]),
    sign: Sign::Head(has_signature),
    charset: Charset::Binary,
    open,
    encoder: Some(Encoder {
        encode,
        read_back: |header, _| header.with_size(header.size).assuming(Rule::Standard),
        keeps: Keeps::Moves,
        layout: Layout::Framed(IndexWriter::begin),
    }),
};

const MAGIC: &[u8; 8] = b"\x89OMK\r\n\x1a\n";
const END_MAGIC: &[u8; 4] = b"KMO\x89";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 12;
const GAME_HEADER_BYTES: usize = 4;
const INDEX_ENTRY_BYTES: usize = 16;
const FOOTER_BYTES: usize = 16;
/// A writer closes a block with the game that takes it to this size.
const BLOCK_BYTES: usize = 64 << 10;
const MAX_BLOCK_BYTES: usize = 1 << 20;

const fn rule_code(rule: Rule) -> u8 {
    match rule {
        Rule::Standard => 1,
        Rule::Freestyle => 2,
        Rule::Renju => 3,
        Rule::Caro => 4,
        Rule::CaroOverline => 5,
        Rule::Omok => 6,
        // `RULES` evaluates this for every rule, so a new one without a code does not compile.
        _ => panic!("the rule has no code"),
    }
}

const fn result_code(result: GameResult) -> u8 {
    match result.winner() {
        Some(Colour::Black) => 1,
        Some(Colour::White) => 2,
        None => 3,
    }
}

/// By code. 0 stands for a rule or result that is not stated.
const RULES: [Option<Rule>; Rule::ALL.len() + 1] = {
    let mut rules = [None; Rule::ALL.len() + 1];
    let mut index = 0;
    while index < Rule::ALL.len() {
        rules[rule_code(Rule::ALL[index]) as usize] = Some(Rule::ALL[index]);
        index += 1;
    }
    rules
};
const RESULTS: [Option<GameResult>; 4] =
    [None, Some(GameResult::BLACK), Some(GameResult::WHITE), Some(GameResult::Draw)];

fn has_signature(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

fn encode(game: Game, out: &mut Vec<u8>) -> Result<()> {
    refuse_set_up(game, "an .omk file")?;
    let rule = game.header.rule.map_or(0, rule_code);
    let result = game.header.recorded.map_or(0, result_code);
    out.extend_from_slice(&(game.moves.len() as u16).to_le_bytes());
    out.extend_from_slice(&[game.header.size, result << 4 | rule]);
    out.extend_from_slice(bytemuck::cast_slice(game.moves));
    Ok(())
}

/// The index of a file that is being written.
#[derive(Default)]
struct IndexWriter {
    index: Vec<u8>,
    /// The bytes of the file that the open block covers.
    open: Range<usize>,
    games: u32,
    checksum: crc32fast::Hasher,
}

impl IndexWriter {
    fn begin(out: &mut dyn Write) -> Result<Box<dyn Frame>> {
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        Ok(Box::new(Self { open: HEADER_BYTES..HEADER_BYTES, ..Self::default() }))
    }

    /// Accounts for encoded games that the caller writes next.
    fn note(&mut self, mut encoded: &[u8]) {
        while !encoded.is_empty() {
            let mut length = 0;
            while length < encoded.len() && self.open.len() + length < BLOCK_BYTES {
                let moves = u16::from_le_bytes([encoded[length], encoded[length + 1]]);
                length += GAME_HEADER_BYTES + 2 * usize::from(moves);
                self.games += 1;
            }
            self.checksum.update(&encoded[..length]);
            self.open.end += length;
            encoded = &encoded[length..];
            if self.open.len() >= BLOCK_BYTES {
                self.close();
            }
        }
    }

    fn close(&mut self) {
        self.index.extend((self.open.start as u64).to_le_bytes());
        self.index.extend(std::mem::take(&mut self.games).to_le_bytes());
        self.index.extend(std::mem::take(&mut self.checksum).finalize().to_le_bytes());
        self.open.start = self.open.end;
    }
}

impl Frame for IndexWriter {
    fn append(&mut self, encoded: &[u8], out: &mut dyn Write) -> Result<()> {
        self.note(encoded);
        Ok(out.write_all(encoded)?)
    }

    fn finish(mut self: Box<Self>, out: &mut dyn Write) -> Result<()> {
        if self.games > 0 {
            self.close();
        }
        self.index.extend((self.open.end as u64).to_le_bytes());
        self.index.extend(crc32fast::hash(&self.index).to_le_bytes());
        self.index.extend(END_MAGIC);
        Ok(out.write_all(&self.index)?)
    }
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 4]))
}

fn offset_at(bytes: &[u8], at: usize) -> usize {
    let offset = u64::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 8]));
    usize::try_from(offset).unwrap_or(usize::MAX)
}

fn corrupted(byte: usize, what: &str) -> Error {
    Error::malformed(format!("the file is corrupted: {what}")).at_byte(byte)
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let header = input.bytes(0..HEADER_BYTES);
    if !header.starts_with(MAGIC) {
        return Err(Error::malformed("the file lacks the signature of the .omk format").at_byte(0));
    }
    if header.len() == HEADER_BYTES && u32_at(&header, MAGIC.len()) != VERSION {
        let version = u32_at(&header, MAGIC.len());
        return Err(Error::unsupported(format!(".omk version {version} is not supported"))
            .at_byte(MAGIC.len()));
    }
    let footer_start = input.len().saturating_sub(FOOTER_BYTES);
    let footer = input.bytes(footer_start..input.len());
    if footer_start < HEADER_BYTES || !footer.ends_with(END_MAGIC) {
        return Err(
            Error::malformed("the file is cut short: it has no footer").at_byte(input.len())
        );
    }
    let index = offset_at(&footer, 0)..footer_start;
    if !(HEADER_BYTES..=footer_start).contains(&index.start) || index.len() % INDEX_ENTRY_BYTES != 0
    {
        return Err(corrupted(footer_start, "the footer does not point at an index"));
    }
    let mut checksum = crc32fast::Hasher::new();
    for start in index.clone().step_by(MAX_BLOCK_BYTES) {
        checksum.update(&input.bytes(start..index.end.min(start + MAX_BLOCK_BYTES)));
    }
    checksum.update(&footer[..8]);
    // The footer's offset follows the last entry, so each block ends where the next offset says.
    let first_block = offset_at(&input.bytes(index.start..index.start + 8), 0);
    if !checksum_holds(checksum.finalize(), u32_at(&footer, 8)) || first_block != HEADER_BYTES {
        return Err(corrupted(index.start, "the index fails its checksum"));
    }
    Ok(Box::new(BlockRounds { input: input.clone(), blocks_end: index.start, unread: index }))
}

struct BlockRounds {
    input: Input,
    blocks_end: usize,
    /// The rest of the index.
    unread: Range<usize>,
}

struct IndexEntry {
    bytes: Range<usize>,
    games: usize,
    checksum: u32,
}

impl BlockRounds {
    fn round(&mut self) -> Result<Vec<Games>> {
        let mut blocks = Vec::new();
        let mut bytes = 0;
        let mut in_round = 0;
        while !self.unread.is_empty() && bytes < round_bytes() && in_round < ROUND_GAMES {
            let entry =
                self.input.bytes(self.unread.start..self.unread.start + INDEX_ENTRY_BYTES + 8);
            let range = offset_at(&entry, 0)..offset_at(&entry, INDEX_ENTRY_BYTES);
            if !(1..=MAX_BLOCK_BYTES).contains(&range.len()) || range.end > self.blocks_end {
                return Err(corrupted(self.unread.start, "the index lists an impossible block"));
            }
            let games = u32_at(&entry, 8) as usize;
            bytes += range.len();
            in_round += games;
            blocks.push(IndexEntry { bytes: range, games, checksum: u32_at(&entry, 12) });
            self.unread.start += INDEX_ENTRY_BYTES;
        }
        let read: Vec<_> = match &blocks[..] {
            [only] => vec![self.read_block(only)],
            _ => blocks.par_iter().with_max_len(1).map(|block| self.read_block(block)).collect(),
        };
        // The sound blocks before a damaged one are a round of their own, whatever the round size.
        let sound = read.iter().position(Result::is_err).map_or(read.len(), |first| first.max(1));
        self.unread.start -= (read.len() - sound) * INDEX_ENTRY_BYTES;
        read.into_iter().take(sound).collect()
    }

    fn read_block(&self, block: &IndexEntry) -> Result<Games> {
        let bytes = self.input.bytes(block.bytes.clone()).into_owned();
        if !checksum_holds(crc32fast::hash(&bytes), block.checksum) {
            return Err(corrupted(
                block.bytes.start,
                "the block that begins here fails its checksum",
            ));
        }
        let length = bytes.len();
        let mut games = Games::over(bytes, block.games.min(length / GAME_HEADER_BYTES));
        let mut at = 0;
        while let Some(&[low, high, size, codes]) =
            games.bytes_mut().get(at..at + GAME_HEADER_BYTES)
        {
            let Some(header) = game_header(size, codes) else {
                return Err(corrupted(
                    block.bytes.start + at,
                    "a game has an unknown size, rule or result",
                ));
            };
            let moves = u16::from_le_bytes([low, high]);
            games.point_at(at + GAME_HEADER_BYTES, moves, header);
            at += GAME_HEADER_BYTES + 2 * usize::from(moves);
        }
        if at != length || games.len() != block.games {
            return Err(corrupted(block.bytes.start, "the games do not fill their block"));
        }
        Ok(games)
    }
}

#[inline]
fn game_header(size: u8, codes: u8) -> Option<GameHeader> {
    let rule = *RULES.get(usize::from(codes & 15))?;
    let recorded = *RESULTS.get(usize::from(codes >> 4))?;
    let header = GameHeader { rule, recorded, ..GameHeader::of_size(size) };
    SIZES.contains(&size.into()).then_some(header.assuming(Rule::Standard))
}

impl Iterator for BlockRounds {
    type Item = Result<Vec<Games>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.unread.is_empty()).then(|| self.round().inspect_err(|_| self.unread = 0..0))
    }
}
