//! A game as one SGF tree.

use std::io::Write;

use gridmill_core::game::{Colour, Game, GameHeader, Move, Notes, Rule};

use super::root;
use super::tree::{MainLine, after_opening};
use crate::games::text::offset;
use crate::{Error, Result};

const LETTERS: &[u8; 52] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

pub(super) fn encode(game: Game, out: &mut Vec<u8>) -> Result<()> {
    if let Some(notes) = game.notes.filter(|notes| !notes.sgf_tree.is_empty()) {
        open_tree(game.header.size, out)?;
        return copy_tree(notes.sgf_tree.as_bytes(), game.header.rule, out);
    }
    encode_root(game, out)?;
    for (index, &played) in game.moves.iter().enumerate().skip(game.set_up) {
        encode_move(index, played, game.header.size, out);
    }
    out.extend(b")\n");
    Ok(())
}

fn open_tree(size: u8, out: &mut Vec<u8>) -> Result<()> {
    Ok(write!(out, "(;GM[4]FF[4]CA[UTF-8]SZ[{size}]")?)
}

/// Opens a tree, and writes all that comes before its first move.
pub(super) fn encode_root(game: Game, out: &mut Vec<u8>) -> Result<()> {
    let GameHeader { rule, size, recorded, .. } = game.header;
    open_tree(size, out)?;
    let result = recorded.map_or("", |result| match result.winner() {
        Some(Colour::Black) => "B+",
        Some(Colour::White) => "W+",
        None => "0",
    });
    let no_notes = Notes::default();
    let notes = game.notes.unwrap_or(&no_notes);
    for (name, value) in [
        ("RU", rule.map_or("", Rule::name)),
        ("RE", result),
        ("PB", &notes.black),
        ("PW", &notes.white),
        ("DT", &notes.date),
        ("EV", &notes.event),
    ] {
        encode_text(name, value, out)?;
    }
    if game.set_up > 0 {
        encode_set_up(&game.moves[..game.set_up], size, out)?;
    }
    Ok(())
}

/// Writes a property, unless its value is empty.
pub(super) fn encode_text(name: &str, value: &str, out: &mut Vec<u8>) -> Result<()> {
    if !value.is_empty() {
        write!(out, "{name}[{}]", value.replace('\\', "\\\\").replace(']', "\\]"))?;
    }
    Ok(())
}

/// Writes the node of the move with this index, which is black's if it is even.
#[inline]
pub(super) fn encode_move(index: usize, played: Move, size: u8, out: &mut Vec<u8>) {
    out.extend_from_slice([b";B[", b";W["][index % 2]);
    match letters(played, size) {
        Some(point) => out.extend(point),
        None if played == Move::PASS => {}
        None => out.extend(b"ZZ"),
    }
    out.push(b']');
}

/// Appends a tree as it was read, after its opening and less the properties that were written anew.
fn copy_tree(tree: &[u8], rule: Option<Rule>, out: &mut Vec<u8>) -> Result<()> {
    // The tree's own word for the rule may tell the opening rule too.
    let is_true = |value: &[u8]| root::rule(value.trim_ascii()) == Ok(rule);
    let keeps_rule = MainLine::of(tree).any(|(name, value)| &name == b"RU  " && is_true(value));
    if let Some(rule) = rule.filter(|_| !keeps_rule) {
        write!(out, "RU[{rule}]")?;
    }
    let mut copied = after_opening(tree).map_or(1, |properties| offset(tree, properties));
    if matches!(tree[copied..], [b'B' | b'W', b'[', ..]) {
        out.push(b';');
    }
    let mut line = MainLine::of(tree);
    while let Some((name, value)) = line.next() {
        if matches!(&name, b"GM  " | b"FF  " | b"CA  " | b"SZ  ")
            || (&name == b"RU  " && !is_true(value))
        {
            out.extend_from_slice(&tree[copied..line.name_at.max(copied)]);
            copied = line.at;
        }
    }
    out.extend_from_slice(&tree[copied..]);
    out.push(b'\n');
    Ok(())
}

fn letters(played: Move, size: u8) -> Option<[u8; 2]> {
    let (row, col) = played.point_on(size.into())?;
    Some([LETTERS[col], LETTERS[usize::from(size) - 1 - row]])
}

fn encode_set_up(set_up: &[Move], size: u8, out: &mut Vec<u8>) -> Result<()> {
    for (first, name) in [b"AB", b"AW"].into_iter().enumerate() {
        let stones = set_up.iter().skip(first).step_by(2).filter(|&&stone| stone != Move::PASS);
        for (index, &stone) in stones.enumerate() {
            if index == 0 {
                out.extend(name);
            }
            let off_board =
                || Error::unsupported(format!("the set-up stone {stone} is off the board"));
            let [col, row] = letters(stone, size).ok_or_else(off_board)?;
            out.extend([b'[', col, row, b']']);
        }
    }
    out.extend([b"PL[B]", b"PL[W]"][set_up.len() % 2]);
    Ok(())
}
