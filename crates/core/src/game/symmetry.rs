//! The eight ways to turn and mirror a board, and one fingerprint for a game in all of them.

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::{Game, Move};

pub const SYMMETRIES: u8 = 8;

/// The bits of `symmetry` flip the rows, flip the columns and transpose.
#[inline(always)]
pub fn image(played: Move, symmetry: u8, size: usize) -> Move {
    let Some((row, col)) = played.point_on(size) else {
        return if played == Move::PASS { played } else { Move::OFF_BOARD };
    };
    let row = if symmetry & 1 == 0 { row } else { size - 1 - row };
    let col = if symmetry & 2 == 0 { col } else { size - 1 - col };
    if symmetry & 4 == 0 { Move::new(row, col) } else { Move::new(col, row) }
}

/// The symmetry that undoes this one.
pub fn inverse(symmetry: u8) -> u8 {
    // All but the two quarter turns undo themselves.
    match symmetry {
        5 => 6,
        6 => 5,
        _ => symmetry,
    }
}

/// A hash of the board size and of the least of the game's eight images, move by move.
pub fn fingerprint(game: Game, size: usize, scratch: &mut Vec<Move>) -> u128 {
    if game.set_up == 0 { of_moves(game.moves, size, scratch) } else { with_set_up(game, size) }
}

/// Set-up stones have no order, and never match stones that were played.
fn with_set_up(game: Game, size: usize) -> u128 {
    let (set_up, played) = game.moves.split_at(game.set_up);
    let spelled = |symmetry| {
        let mut moves = Vec::new();
        for colour in 0..2 {
            let stones = set_up.iter().skip(colour).step_by(2).filter(|&&at| at != Move::PASS);
            let start = moves.len();
            moves.extend(stones.map(|&stone| image(stone, symmetry, size)));
            moves[start..].sort_unstable();
            moves.push(Move::PASS);
        }
        moves.extend(played.iter().map(|&stone| image(stone, symmetry, size)));
        moves
    };
    let least = (0..SYMMETRIES).map(spelled).min().unwrap_or_default();
    let first_mover = 1 + game.set_up as u64 % 2;
    xxh3_128_with_seed(bytemuck::cast_slice(&least), first_mover << 32 | size as u64)
}

fn of_moves(moves: &[Move], size: usize, scratch: &mut Vec<Move>) -> u128 {
    let images = |symmetry| moves.iter().map(move |&played| image(played, symmetry, size));
    let least = (0..SYMMETRIES).min_by(|&one, &other| images(one).cmp(images(other)));
    scratch.clear();
    scratch.extend(images(least.unwrap_or_default()));
    xxh3_128_with_seed(bytemuck::cast_slice(scratch), size as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_share_a_fingerprint_and_other_games_do_not() {
        let of = |moves: &[Move], size| of_moves(moves, size, &mut Vec::new());
        let game =
            [Move::new(7, 7), Move::new(6, 6), Move::PASS, Move::new(2, 9), Move::new(0, 20)];
        let turned =
            [Move::new(7, 7), Move::new(6, 8), Move::PASS, Move::new(9, 12), Move::OFF_BOARD];
        assert_eq!(of(&game, 15), of(&turned, 15));
        for symmetry in 0..SYMMETRIES {
            assert_eq!(of(&game.map(|played| image(played, symmetry, 15)), 15), of(&game, 15));
        }
        assert_ne!(of(&game, 15), of(&game, 16));
        assert_ne!(of(&game, 15), of(&game[..4], 15));
        assert_ne!(of(&game, 15), of(&[game[3], game[1], game[2], game[0], game[4]], 15));
    }
}
