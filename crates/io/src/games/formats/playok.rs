//! PlayOK text: PGN-like tags, then numbered moves with the steps of a swap2 opening among them.
//! c-gomoku-cli's PGN has the same tags and no moves.

use gridmill_core::game::{Colour, GameHeader, GameResult, Move, Notes, Rule};

use super::moves::read_moves;
use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{Flaw, GameFacts, ParsedPart};
use crate::games::records::{self, Syntax};
use crate::games::text::{self, MAX_TITLE_LINES, after, expected, fields, integer, offset};
use crate::games::words::result_named_in;
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    // Chess has this extension too, and so do the lists of results in Gomocup's leagues.
    about: About { shared_extensions: &["pgn"], ..About::new("playok", &[]) },
    sign: Sign::Head(recognises),
    charset: Charset::Utf8,
    open,
    encoder: None,
};

const GOMOKU_TYPES: [i64; 2] = [60, 61];
const SWAP_STEPS: [&[u8]; 3] = [b"white", b"black", b"--"];

/// The name and value of a line `[Name "value"]`.
fn tag(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let inner = line.strip_prefix(b"[")?.strip_suffix(b"]")?;
    let name = fields(inner).next().filter(|name| name[0].is_ascii_alphabetic())?;
    Some((name, text::trim(&inner[offset(inner, name) + name.len()..])))
}

/// The text from the first tag on.
fn after_titles(head: &[u8]) -> Option<&[u8]> {
    let first = text::lines(head).take(MAX_TITLE_LINES).find(|line| tag(line).is_some())?;
    Some(&head[offset(head, first)..])
}

/// Chess has the same tags, so the moves must read as points.
fn recognises(head: &[u8]) -> bool {
    after_titles(head).is_some_and(|text| {
        let has = |tag: &str| memchr::memmem::find(text, tag.as_bytes()).is_some();
        let mut moves = Vec::new();
        let is_sound = records(text).take(4).any(|record| {
            moves.clear();
            read(record, &mut moves).is_ok() && (!moves.is_empty() || has("[PlyCount "))
        });
        let is_playok = has("[GameType \"60") || has("[GameType \"61");
        is_playok || is_sound
    })
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    records::read(input, after_titles(&head).map_or(0, |text| offset(&head, text)), Tagged)
}

/// Whether a game begins with `line`, given the line before it.
fn opens_game(previous: &[u8], line: &[u8]) -> bool {
    line.starts_with(b"[") && (!previous.starts_with(b"[") || after(line, "[Event ").is_some())
}

fn records(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut lines = text::lines(text).peekable();
    std::iter::from_fn(move || {
        let first = lines.next()?;
        let mut last = first;
        while let Some(line) = lines.next_if(|line| !opens_game(last, line)) {
            last = line;
        }
        Some(&text[offset(text, first)..offset(text, last) + last.len()])
    })
}

struct Tagged;

impl Syntax for Tagged {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        let mut lines = text::whole_lines_after(text, least);
        // The line before the first may be a tag.
        let mut previous: &[u8] = b"[";
        let opening =
            lines.find(|line| opens_game(std::mem::replace(&mut previous, line), line))?;
        Some(offset(text, opening))
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        for record in records(text) {
            let read = read(record, &mut part.moves);
            part.finish(text, record, read);
        }
    }
}

/// The result by seat, if the word is one.
fn score(word: &[u8]) -> Option<Option<GameResult>> {
    match word {
        b"1-0" => Some(Some(GameResult::BLACK)),
        b"0-1" => Some(Some(GameResult::WHITE)),
        b"1/2-1/2" => Some(Some(GameResult::Draw)),
        b"*" => Some(None),
        _ => None,
    }
}

fn read<'a>(record: &'a [u8], moves: &mut Vec<Move>) -> Result<GameFacts, Flaw<'a>> {
    let mut tags = GameTags::default();
    let mut seats_swapped = false;
    for line in text::lines(record) {
        if line.starts_with(b"[") {
            let (name, value) =
                tag(line).ok_or_else(|| (expected("a tag `[Name \"value\"]`", line), line))?;
            tags.read(name, value).map_err(|error| (error, line))?;
            continue;
        }
        for word in fields(line) {
            if SWAP_STEPS.iter().any(|step| step.eq_ignore_ascii_case(word)) {
                seats_swapped = !seats_swapped;
            } else if let Some(result) = score(word) {
                tags.score = tags.score.or(result);
            } else {
                read_moves(word, moves)?;
            }
        }
    }
    // BayesElo wants a game of chess under each result, so Gomocup's judge makes one up.
    if !tags.has_game_type && *moves == [Move::new(3, 3), Move::new(4, 3)] {
        let message = "the moves `d4 d5` are chess: this is a list of results, and holds no games";
        return Err((Error::malformed(message), record));
    }
    let GameTags { mut notes, mut score, .. } = tags;
    if seats_swapped {
        std::mem::swap(&mut notes.black, &mut notes.white);
    }
    // c-gomoku-cli scores as chess does, with white first.
    let scores_white_first = tags.has_ply_count && !tags.has_game_type && moves.is_empty();
    if let Some(GameResult::Win(winner)) = &mut score
        && (seats_swapped || scores_white_first)
    {
        *winner = Colour::opponent(*winner);
    }
    let recorded = tags.termination.filter(|_| !tags.has_game_type).or(score);
    let mut header =
        GameHeader { recorded, ..tags.size.map_or(GameHeader::USUAL, GameHeader::of_size) };
    if tags.has_game_type {
        // PlayOK's gomoku is won by exactly five.
        header = header.assuming(Rule::Standard);
    }
    Ok(GameFacts::with_notes(header, notes))
}

#[derive(Default)]
struct GameTags {
    notes: Notes,
    size: Option<u8>,
    /// With black's seat first.
    score: Option<GameResult>,
    /// A result in words, such as "White win by five connection".
    termination: Option<GameResult>,
    has_game_type: bool,
    has_ply_count: bool,
}

impl GameTags {
    fn read(&mut self, name: &[u8], value: &[u8]) -> Result<()> {
        let is = |known: &str| name.eq_ignore_ascii_case(known.as_bytes());
        if is("Black") {
            self.notes.black = text::string(value);
        } else if is("White") {
            self.notes.white = text::string(value);
        } else if is("Date") {
            self.notes.date = text::string(value);
        } else if is("Event") && value != b"?" {
            self.notes.event = text::string(value);
        } else if is("Result") {
            self.score = score(value).flatten();
        } else if is("Termination") {
            self.termination = result_named_in(&text::string(value));
        } else if is("PlyCount") {
            self.has_ply_count = true;
        } else if is("GameType") {
            self.has_game_type = true;
            let mut numbers = fields(value).map(integer);
            if !numbers.next().flatten().is_some_and(|code| GOMOKU_TYPES.contains(&code)) {
                return Err(expected("game type 60 or 61, gomoku", value));
            }
            if let Some(Some(size)) = numbers.next() {
                self.size = Some(text::board_size(size, size)?);
            }
        }
        Ok(())
    }
}
