//! A position and the proof of its forced win, as one SGF tree.

use gridmill_core::game::Game;
use gridmill_core::solve::forced::Proof;

use super::write::{encode_move, encode_root, encode_text};
use crate::Result;

/// All the moves of `position` must be set-up stones.
pub fn encode_puzzle(position: Game, comment: &str, proof: &Proof) -> Result<String> {
    let mut out = Vec::new();
    encode_root(position, &mut out)?;
    encode_text("C", comment, &mut out)?;
    // The plies at which the variations that are still open began.
    let mut open = Vec::new();
    for ((ply, next), has_sibling) in proof.moves().zip(have_siblings(proof)) {
        while open.pop_if(|start| *start >= ply).is_some() {
            out.push(b')');
        }
        if has_sibling {
            open.push(ply);
            out.extend(b"\n(");
        }
        encode_move(position.moves.len() + ply, next, position.header.size, &mut out);
    }
    out.extend(open.iter().map(|_| b')'));
    out.extend(b")\n");
    Ok(String::from_utf8(out).expect("SGF is written as UTF-8"))
}

/// For each move, whether another follows the same one.
fn have_siblings(proof: &Proof) -> Vec<bool> {
    let mut has_sibling = vec![false; proof.moves().len()];
    // The index of each move of the current variation.
    let mut path: Vec<usize> = Vec::new();
    for (index, (ply, _)) in proof.moves().enumerate() {
        if let Some(&elder) = path.get(ply) {
            (has_sibling[elder], has_sibling[index]) = (true, true);
        }
        path.truncate(ply);
        path.push(index);
    }
    has_sibling
}
