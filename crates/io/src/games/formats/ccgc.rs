//! The records of the Chinese university computer games contest, in GB18030:
//! `{[C5][first team][second team][result][date place][event];B(J,10);W(L,10)}`.

use gridmill_core::game::notation::leading_point;
use gridmill_core::game::{Colour, GameHeader, Move, Notes, Rule, UNDECODED};

use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{Flaw, GameFacts, ParsedPart};
use crate::games::records::{self, Syntax};
use crate::games::text::{self, MAX_TITLE_LINES, after, expected};
use crate::games::words::read_result;
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["txt"], ..About::new("ccgc", &[]) },
    sign: Sign::Head(|head| {
        let mut codes = text::lines(head).take(MAX_TITLE_LINES).filter_map(game_code);
        codes.any(|(code, _)| code.eq_ignore_ascii_case(FIVE_IN_A_ROW))
    }),
    charset: Charset::Named(|_| Some(encoding_rs::GB18030)),
    open,
    encoder: None,
};

const FIVE_IN_A_ROW: &[u8] = b"C5";

/// Which of the contest's games the text opens a record of, and what follows `{[C5]` or `{C5}`.
fn game_code(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let inner = text.strip_prefix(b"{")?.trim_ascii_start();
    let inner = inner.strip_prefix(b"[").or(inner.strip_prefix(b"{")).unwrap_or(inner);
    let length = inner.iter().take(8).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    match inner.split_at(length) {
        (code @ [_, _, ..], [b']' | b'}', rest @ ..])
            if rest.trim_ascii_start().starts_with(b"[") || rest.starts_with(b";") =>
        {
            Some((code, rest))
        }
        _ => None,
    }
}

fn next_record(text: &[u8], from: usize) -> Option<usize> {
    let mut braces = memchr::memchr_iter(b'{', text.get(from..)?).map(|at| from + at);
    braces.find(|&at| game_code(&text[at..]).is_some() && !text[..at].ends_with(b"{"))
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    let Some(start) = next_record(&head, 0) else {
        return Err(text::expected_first("a record that opens with `{[C5]`", input));
    };
    records::read(input, start, BracedRecords)
}

struct BracedRecords;

impl Syntax for BracedRecords {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        next_record(text, least)
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        let mut start = 0;
        while start < text.len() {
            let end = next_record(text, start + 1).unwrap_or(text.len());
            let record = &text[start..end];
            let read = read(record, &mut part.moves);
            let rest = read.as_ref().map_or(&record[..0], |(_, rest)| rest);
            part.finish(text, record, read.map(|(facts, _)| facts));
            // Text between records is a comment, unless it holds moves that would be lost.
            if let Some(stray) =
                rest.windows(3).find(|three| matches!(three, [b';', b'B' | b'W', b'(']))
            {
                part.fail(text, (Error::malformed("a move lies outside any record"), stray));
            }
            start = end;
        }
    }
}

/// What stands between `open` and `close` at the start of the text, and what follows.
fn enclosed(text: &[u8], open: u8, close: u8) -> Option<(&[u8], &[u8])> {
    let inner = text.trim_ascii_start().strip_prefix(&[open])?;
    let length = memchr::memchr(close, inner)?;
    Some((&inner[..length], &inner[length + 1..]))
}

/// The game, and the text after its closing brace.
fn read<'a>(record: &'a [u8], moves: &mut Vec<Move>) -> Result<(GameFacts, &'a [u8]), Flaw<'a>> {
    let mut rest = match game_code(record) {
        Some((code, rest)) if code.eq_ignore_ascii_case(FIVE_IN_A_ROW) => rest,
        _ => return Err((expected("a record of five in a row, `{[C5]`", record), record)),
    };
    let mut values: [String; 5] = Default::default();
    let mut unfilled = values.iter_mut();
    while let Some((value, after)) = enclosed(rest, b'[', b']') {
        if let Some(next) = unfilled.next() {
            *next = text::string(value);
        }
        rest = after;
    }
    let [black, white, result, date_and_place, event] = values;
    let is_of_date =
        |character: char| character.is_ascii_digit() || ".-/: 年月日".contains(character);
    let place = date_and_place.trim_start_matches(is_of_date);
    let date = date_and_place[..date_and_place.len() - place.len()].trim().to_owned();
    let mut header = GameHeader::USUAL.assuming(Rule::Renju);
    read_result(&result, &mut header).map_err(|error| (error, record))?;
    // The contest has few words for a result, so any other was saved in another encoding.
    if header.has_unread_result && !result.is_ascii() {
        return Err((Error::malformed(UNDECODED), record));
    }
    let notes = Notes { black, white, date, event, ..Notes::default() };
    let facts = GameFacts::with_notes(header, notes);
    Ok((facts, read_moves(rest, moves)?))
}

fn read_moves<'a>(mut text: &'a [u8], moves: &mut Vec<Move>) -> Result<&'a [u8], Flaw<'a>> {
    loop {
        let (mover, rest) = match text {
            [] => return Err((Error::malformed("the record is not closed with `}`"), text)),
            [b'}', rest @ ..] => return Ok(rest),
            [b';' | ..=b' ', rest @ ..] => {
                text = rest;
                continue;
            }
            [b'B' | b'b', rest @ ..] => (Colour::Black, rest),
            [b'W' | b'w', rest @ ..] => (Colour::White, rest),
            _ => {
                let mark = after(text, "MARK").and_then(|rest| enclosed(rest, b'[', b']'));
                (_, text) = mark.ok_or_else(|| not_a_move(text))?;
                continue;
            }
        };
        let (point, rest) = enclosed(rest, b'(', b')').ok_or_else(|| not_a_move(text))?;
        let joined: Vec<u8> = text::fields(point).flatten().copied().take(8).collect();
        let Some((played, [])) = leading_point(&joined) else { return Err(not_a_move(text)) };
        if mover != Colour::of_move(moves.len()) {
            let message =
                format!("the colours do not alternate: move {} is {mover}'s", moves.len() + 1);
            return Err((Error::unsupported(message), text));
        }
        moves.push(played);
        text = rest;
    }
}

fn not_a_move(text: &[u8]) -> Flaw<'_> {
    (expected("a move such as `B(J,10)`", text), text)
}
