//! RenLib's `.lib`: a tree of analysis on 15x15, in pre-order. Each path to a leaf is a game.

use std::io::{ErrorKind, Read};

use gridmill_core::game::{GameHeader, Games, Move, Rule};

use crate::bytes::{Input, Reader};
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::records::PART_BYTES;
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    // The libraries of compilers have this extension too.
    about: About { shared_extensions: &["lib"], ..About::new("renlib", &[]) },
    sign: Sign::File(|input, head| {
        head.starts_with(MAGIC) || (head.first() == Some(&CENTRE) && input.extension() == "lib")
    }),
    charset: Charset::Binary,
    open,
    encoder: None,
};

const SIZE: u8 = 15;
const HEADER: GameHeader = GameHeader::of_size(SIZE).assuming(Rule::Renju);
const MAGIC: &[u8] = b"\xffRenLib\xff";
const HEADER_BYTES: usize = 20;
const NEWEST_VERSION: [u8; 2] = [3, 4];
/// Old files have no header, and open with this point.
const CENTRE: u8 = 0x78;
/// Nodes on one path. Each leaf repeats its path, so this bounds the work for a byte.
const MAX_DEPTH: usize = 1024;
const ROUND_PARTS: usize = 16;

const HAS_SIBLING: u8 = 0x80;
const IS_LEAF: u8 = 0x40;
const HAS_OLD_COMMENT: u8 = 0x20;
const HAS_COMMENT: u8 = 0x08;
const IS_LABEL: u8 = 0x02;
const HAS_EXTENSION: u8 = 0x01;
/// In the second byte of an extension.
const HAS_BOARD_TEXT: u8 = 0x01;

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let mut reader = input.reader();
    let header = input.bytes(0..HEADER_BYTES);
    if header.starts_with(MAGIC) && header.len() == HEADER_BYTES {
        let version = [header[MAGIC.len()], header[MAGIC.len() + 1]];
        if version > NEWEST_VERSION {
            let message = format!("RenLib version {}.{} is not supported", version[0], version[1]);
            return Err(Error::unsupported(message).at_byte(MAGIC.len()));
        }
        reader.read_exact(&mut [0; HEADER_BYTES])?;
    } else if header.first() != Some(&CENTRE) {
        return Err(Error::malformed("the file lacks the header of a RenLib library").at_byte(0));
    }
    Ok(Box::new(LeafRounds {
        first_node: reader.position(),
        is_done: reader.position() == input.len(),
        file_bytes: input.len(),
        reader,
        moves: Vec::new(),
        path: PathState::default(),
        forks: Vec::new(),
    }))
}

/// How far a path has come.
#[derive(Clone, Copy, Default)]
struct PathState {
    nodes: usize,
    moves: usize,
    /// The byte of its first node that is no point.
    damage: Option<usize>,
    has_comment: bool,
}

struct LeafRounds {
    reader: Reader,
    file_bytes: usize,
    first_node: usize,
    moves: Vec<Move>,
    path: PathState,
    /// The paths to the parents of the siblings that are still to come.
    forks: Vec<PathState>,
    is_done: bool,
}

impl LeafRounds {
    fn pair(&mut self) -> Result<[u8; 2]> {
        let mut pair = [0; 2];
        match self.reader.read_exact(&mut pair) {
            Ok(()) => Ok(pair),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Err(Error::malformed("the file is cut short within the tree")
                    .at_byte(self.file_bytes))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Passes the extension and the texts that follow a node. A text is padded to whole pairs.
    fn skip_annotations(&mut self, flags: u8) -> Result<()> {
        let has_board_text = flags & HAS_EXTENSION != 0 && self.pair()?[1] & HAS_BOARD_TEXT != 0;
        if flags & HAS_OLD_COMMENT != 0 {
            while self.pair()?.is_ascii() {}
        } else if flags & HAS_COMMENT != 0 {
            while !self.pair()?.contains(&0) {}
        }
        if has_board_text {
            while !self.pair()?.contains(&0) {}
        }
        Ok(())
    }

    /// Adds the next node to the path, and tells whether it is a leaf.
    fn descend(&mut self) -> Result<bool> {
        let at = self.reader.position();
        let [point, flags] = self.pair()?;
        self.skip_annotations(flags)?;
        if flags & HAS_SIBLING != 0 {
            self.forks.push(self.path);
        }
        self.path.has_comment |= flags & (HAS_COMMENT | HAS_OLD_COMMENT) != 0;
        self.path.nodes += 1;
        if self.path.nodes > MAX_DEPTH {
            let message = format!("a line is past the limit of {MAX_DEPTH} nodes");
            return Err(Error::limit(message).at_byte(at));
        }
        let is_root = point == 0 && at == self.first_node;
        if !is_root && flags & IS_LABEL == 0 {
            match (point >> 4, point & 15) {
                (0, 0) => self.moves.push(Move::PASS),
                (from_top @ ..SIZE, col @ 1..) => {
                    self.moves.push(Move::from_one_based((SIZE - from_top).into(), col.into()));
                }
                _ => self.path.damage = self.path.damage.or(Some(at)),
            }
            self.path.moves = self.moves.len();
        }
        Ok(flags & IS_LEAF != 0)
    }

    /// Adds the path to the next leaf, and goes back to the last fork.
    fn read_line(&mut self, games: &mut Games) -> Result<()> {
        while !self.descend()? {}
        match self.path.damage {
            Some(at) => games.push_error(Error::malformed("a move lies off the board").at_byte(at)),
            None => games.push(
                &self.moves,
                GameHeader { is_annotated: self.path.has_comment, ..HEADER },
                None,
            )?,
        }
        match self.forks.pop() {
            Some(fork) => self.path = fork,
            None if self.reader.position() == self.file_bytes => self.is_done = true,
            None => {
                let error = Error::malformed("the file goes on after the end of the tree");
                return Err(error.at_byte(self.reader.position()));
            }
        }
        self.moves.truncate(self.path.moves);
        Ok(())
    }

    fn part(&mut self) -> Games {
        let mut games = Games::default();
        while !self.is_done && games.move_bytes() + 16 * games.len() < PART_BYTES {
            if let Err(error) = self.read_line(&mut games) {
                games.push_error(error);
                self.is_done = true;
            }
        }
        games
    }
}

impl Iterator for LeafRounds {
    type Item = Result<Vec<Games>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut round = Vec::new();
        while !self.is_done && round.len() < ROUND_PARTS {
            round.push(self.part());
        }
        (!round.is_empty()).then_some(Ok(round))
    }
}
