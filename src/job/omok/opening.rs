//! The 26 openings of renju.

use gridmill_core::game::Game;

/// Columns to the right of the centre and rows above it.
type Offset = (isize, isize);

/// The letter of each family, its second move, and the third move of each of its openings.
#[rustfmt::skip]
const FAMILIES: [(char, Offset, [Offset; 13]); 2] = [
    ('D', (0, 1), [
        (0, 2), (1, 2), (2, 2), (1, 1), (2, 1), (1, 0), (2, 0),
        (0, -1), (1, -1), (2, -1), (0, -2), (1, -2), (2, -2),
    ]),
    ('I', (1, 1), [
        (2, 2), (2, 1), (2, 0), (2, -1), (2, -2), (1, 0), (1, -1),
        (1, -2), (0, -1), (0, -2), (-1, -1), (-1, -2), (-2, -2),
    ]),
];

/// `D1` to `D13` or `I1` to `I13`, if the first three moves are one of them, turned or mirrored.
pub(super) fn opening(game: Game, size: usize) -> Option<String> {
    if game.set_up > 0 || size.is_multiple_of(2) {
        return None;
    }
    let centre = (size / 2) as isize;
    let offsets = game.moves.first_chunk::<3>()?.map(|played| {
        played.point_on(size).map(|(row, col)| (col as isize - centre, row as isize - centre))
    });
    let [Some((0, 0)), Some(second), Some(third)] = offsets else { return None };
    images(second).into_iter().zip(images(third)).find_map(|(second, third)| {
        let (letter, _, thirds) = FAMILIES.iter().find(|(_, known, _)| *known == second)?;
        let index = thirds.iter().position(|&known| known == third)?;
        Some(format!("{letter}{}", index + 1))
    })
}

/// An offset under each of the board's eight symmetries.
fn images((x, y): Offset) -> [Offset; 8] {
    [(x, y), (-x, y), (x, -y), (-x, -y), (y, x), (-y, x), (y, -x), (-y, -x)]
}
