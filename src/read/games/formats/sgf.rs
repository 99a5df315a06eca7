//! SGF: a collection of game trees. The game is the first branch at every fork.

use std::io::Write;

use crate::game::{Colour, Game, GameHeader, GameResult, Move, Notes, Rule};
use crate::read::bytes::Input;
use crate::read::format::About;
use crate::read::games::records::{self, Fault, Part, Syntax};
use crate::read::games::text::{self, MAX_TITLE_LINES, after, expected, integer, offset};
use crate::read::games::{Encoder, GameFormat, GameOptions, GameRounds};
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About::new("sgf", &["sgf"]),
    recognises,
    open,
    encoder: Some(Encoder {
        encode,
        assumed_size: None,
        one_game_a_file: false,
        keeps_notes: true,
        stored_rule: |header| header.rule,
    }),
};

const SIZE: u8 = 15;
const LETTERS: &[u8; 52] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// Up to this size, `tt` is a pass.
const LARGEST_WITH_TT_PASS: u8 = 19;
/// Gomocup's rule codes. 5 is renju with the bit for "exactly five" set as well.
const CODES: [(i64, Rule); 6] = [
    (0, Rule::Freestyle),
    (1, Rule::Standard),
    (4, Rule::Renju),
    (5, Rule::Renju),
    (8, Rule::CaroOverline),
    (9, Rule::Caro),
];

fn encode(game: Game, out: &mut Vec<u8>) -> Result<()> {
    let GameHeader { rule, size, recorded, .. } = game.header;
    write!(out, "(;GM[4]FF[4]CA[UTF-8]SZ[{size}]")?;
    let result = recorded.map_or("", |result| match result {
        GameResult::Win(Colour::Black) => "B+",
        GameResult::Win(Colour::White) => "W+",
        GameResult::Draw => "0",
    });
    let [black, white, date] =
        game.notes.map_or([""; 3], |notes| [&notes.black, &notes.white, &notes.date]);
    for (name, value) in [
        ("RU", rule.map_or("", Rule::name)),
        ("RE", result),
        ("PB", black),
        ("PW", white),
        ("DT", date),
    ] {
        if !value.is_empty() {
            write!(out, "{name}[{}]", value.replace('\\', "\\\\").replace(']', "\\]"))?;
        }
    }
    for (index, &played) in game.moves.iter().enumerate() {
        out.extend_from_slice([b";B[", b";W["][index % 2]);
        match played.point_on(size.into()) {
            Some((row, col)) => out.extend([LETTERS[col], LETTERS[row]]),
            None if played == Move::PASS => {}
            None => out.extend(b"ZZ"),
        }
        out.push(b']');
    }
    out.extend(b")\n");
    Ok(())
}

/// What follows `(;`, if the text opens so.
fn after_opening(text: &[u8]) -> Option<&[u8]> {
    let node = text.strip_prefix(b"(")?.trim_ascii_start();
    // Some programs leave out the semicolons.
    let bare = || opens_with_root_property(node).then_some(node);
    node.strip_prefix(b";").map(<[u8]>::trim_ascii_start).or_else(bare)
}

fn opens_with_root_property(node: &[u8]) -> bool {
    ["GM[", "FF[", "SZ[", "CA[", "AP["].iter().any(|property| after(node, property).is_some())
}

fn recognises(head: &[u8]) -> bool {
    let opens_tree = |line| after_opening(&head[offset(head, line)..]).is_some();
    text::lines(head).take(MAX_TITLE_LINES).any(opens_tree) && head.contains(&b'[')
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    records::read(input, 0, Trees)
}

/// Where the value that opens at `start` ends, after its bracket.
#[inline]
fn value_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        match text.get(at)? {
            b']' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// The first game tree at or after `from`, and whether it is closed. One that is not runs to the
/// root of the next game, or to the end of the text.
fn next_tree(text: &[u8], from: usize) -> Option<(&[u8], bool)> {
    let mut openings = memchr::memchr_iter(b'(', &text[from..]).map(|at| from + at);
    let start = openings.find(|&at| after_opening(&text[at..]).is_some())?;
    let (mut at, mut depth) = (start + 1, 1usize);
    while let Some(byte) = text.get(at) {
        match byte {
            b'[' => at = value_end(text, at).unwrap_or(text.len()) - 1,
            b'(' if after_opening(&text[at..]).is_some_and(opens_with_root_property) => break,
            b'(' => depth += 1,
            b')' if depth == 1 => return Some((&text[start..=at], true)),
            b')' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    Some((&text[start..at], false))
}

struct Trees;

impl Syntax for Trees {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        let mut at = 0;
        while at < least {
            let (tree, _) = next_tree(text, at)?;
            at = offset(text, tree) + tree.len();
        }
        (at < text.len()).then_some(at)
    }

    fn parse(&self, text: &[u8], part: &mut Part) {
        let mut at = 0;
        loop {
            let found = next_tree(text, at);
            // Text between trees is a comment, unless it holds moves that would be lost.
            let gap = &text[at..found.map_or(text.len(), |(tree, _)| offset(text, tree))];
            if let Some(stray) =
                gap.windows(3).find(|three| matches!(three, [b';', b'B' | b'W', b'[']))
            {
                part.fail(text, (Error::malformed("a move lies outside any game tree"), stray));
            }
            let Some((tree, is_closed)) = found else { break };
            let unclosed = || Err((Error::malformed("the game tree is not closed"), tree));
            let read = if is_closed { read(tree, &mut part.moves) } else { unclosed() };
            part.finish(text, tree, read);
            at = offset(text, tree) + tree.len();
        }
    }
}

/// The names and values along the main line, which ends at the first `)`.
fn main_line(tree: &[u8]) -> impl Iterator<Item = (Name, &[u8])> {
    let (mut at, mut name) = (0, Name::default());
    std::iter::from_fn(move || {
        loop {
            match tree[at] {
                b')' => return None,
                b'[' => {
                    let start = at;
                    at = value_end(tree, start)?;
                    return Some((name, &tree[start + 1..at - 1]));
                }
                letter if letter.is_ascii_alphabetic() => {
                    let length =
                        tree[at..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
                    name = short_name(&tree[at..at + length]);
                    at += length;
                }
                _ => at += 1,
            }
        }
    })
}

/// Up to three capitals, padded with spaces.
type Name = [u8; 3];

/// Old files spell names out, as in `SiZe`, where only the capitals count.
fn short_name(word: &[u8]) -> Name {
    let has_capitals = word.iter().any(u8::is_ascii_uppercase);
    let mut letters = word.iter().filter(|letter| letter.is_ascii_uppercase() || !has_capitals);
    std::array::from_fn(|_| letters.next().map_or(b' ', u8::to_ascii_uppercase))
}

fn read<'a>(
    tree: &'a [u8],
    moves: &mut Vec<Move>,
) -> Result<(GameHeader, Option<Notes>), Fault<'a>> {
    let (mut header, mut notes) = (GameHeader::of_size(SIZE), Notes::default());
    for (name, value) in main_line(tree) {
        let read = match &name {
            b"B  " | b"W  " => read_move(name[0], value.trim_ascii(), header.size, moves),
            b"AB " | b"AW " | b"AE " => {
                Err(Error::unsupported("set-up stones (AB, AW, AE) are not supported"))
            }
            b"SZ " if !moves.is_empty() => {
                Err(Error::malformed("the board size comes after a move"))
            }
            _ => read_property(name, value.trim_ascii(), &mut header, &mut notes),
        };
        read.map_err(|error| (error, value))?;
    }
    Ok((header, Some(notes)))
}

fn read_move(mover: u8, value: &[u8], size: u8, moves: &mut Vec<Move>) -> Result<()> {
    let turn = Colour::of_move(moves.len());
    if mover != b"BW"[turn as usize] {
        return Err(Error::unsupported(format!(
            "the colours do not alternate: move {} is not {turn}'s",
            moves.len() + 1
        )));
    }
    // Capitals continue after `z`. On a board that has no use for them, they are a matter of style.
    let index = |letter: u8| {
        usize::from(letter.to_ascii_lowercase() - b'a')
            + if letter.is_ascii_uppercase() && size >= 26 { 26 } else { 0 }
    };
    moves.push(match *value {
        [] => Move::PASS,
        [b't' | b'T', b't' | b'T'] if size <= LARGEST_WITH_TT_PASS => Move::PASS,
        [col, row] if col.is_ascii_alphabetic() && row.is_ascii_alphabetic() => {
            Move::new(index(row), index(col))
        }
        _ => return Err(expected("a point such as `hh`", value)),
    });
    Ok(())
}

fn read_property(
    name: Name,
    value: &[u8],
    header: &mut GameHeader,
    notes: &mut Notes,
) -> Result<()> {
    match &name {
        b"SZ " => {
            let mut sides = value.splitn(2, |&byte| byte == b':').map(integer);
            let width = sides.next().flatten();
            let sides = width.zip(sides.next().unwrap_or(width));
            let (width, height) = sides.ok_or_else(|| expected("a board size", value))?;
            header.size = text::board_size(width, height)?;
        }
        b"RU " => {
            let Some(code) = integer(value) else {
                header.rule = text::rule_named_in(value);
                return Ok(());
            };
            let known = CODES.iter().find(|&&(known, _)| known == code);
            let unknown =
                || Error::unsupported(format!("Gomocup rule code {code} is not supported"));
            header.rule = Some(known.ok_or_else(unknown)?.1);
        }
        b"RE " => {
            header.recorded = match value {
                [b'B' | b'b'] | [b'B' | b'b', b'+', ..] => Some(GameResult::BLACK),
                [b'W' | b'w'] | [b'W' | b'w', b'+', ..] => Some(GameResult::WHITE),
                _ => (value == b"0" || value.eq_ignore_ascii_case(b"draw"))
                    .then_some(GameResult::Draw),
            }
        }
        b"PB " => notes.black = unescape(value),
        b"PW " => notes.white = unescape(value),
        b"DT " => notes.date = unescape(value),
        _ => {}
    }
    Ok(())
}

fn unescape(value: &[u8]) -> String {
    let mut bytes = value.iter().copied();
    let plain = std::iter::from_fn(|| {
        bytes.next().and_then(|byte| if byte == b'\\' { bytes.next() } else { Some(byte) })
    });
    text::string(&plain.collect::<Vec<u8>>())
}
