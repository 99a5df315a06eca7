use std::collections::HashSet;

use super::*;
use crate::support::random::Random;

pub fn moves(text: &str) -> Vec<Move> {
    let parse = |word: &str| match word.split_at(1) {
        ("-", _) => Move::PASS,
        (letter, row) => {
            Move::new(row.parse::<usize>().unwrap() - 1, usize::from(letter.as_bytes()[0] - b'a'))
        }
    };
    text.split_whitespace().map(parse).collect()
}

/// Black's stones, with white passing.
pub(crate) fn black_alone(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" - ")
}

#[track_caller]
fn assert_ends(text: &str, rule: Rule, expected: &str) {
    let verdict = replay(&moves(text), rule, 15).unwrap();
    assert_eq!(reference::replay(&moves(text), rule, 15), Ok(verdict));
    let winner = verdict.winner.map_or("none", Colour::name);
    assert_eq!(format!("{} {winner} {}", verdict.ply.unwrap_or(0), verdict.reason), expected);
}

const UNFINISHED: &str = "0 none unfinished";

#[test]
fn six_in_a_row_depends_on_the_rule_and_the_colour() {
    let black = black_alone("b2 b3 b4 b6 b7 b5");
    assert_ends(&black, Rule::Freestyle, "11 black five");
    assert_ends(&black, Rule::CaroOverline, "11 black five");
    assert_ends(&black, Rule::Renju, "11 white overline");
    assert_ends(&format!("- {black}"), Rule::Renju, "12 white five");
    for rule in [Rule::Standard, Rule::Caro, Rule::Omok] {
        assert_ends(&black, rule, UNFINISHED);
    }
}

#[test]
fn a_stone_that_joins_two_rows_wins_at_once() {
    assert_ends(&black_alone("o1 n2 l4 k5 m3"), Rule::Standard, "9 black five");
}

#[test]
fn the_first_five_stands_whatever_follows() {
    let game = "c3 d3 c4 d4 c5 d5 c6 d6 c7 d7 c8 c8";
    assert_ends(game, Rule::Standard, "9 black five");
}

#[test]
fn impossible_moves_lose() {
    assert_ends("e5 f6 f6", Rule::Freestyle, "3 white occupied");
    assert_ends("e5 f6 g7 f6", Rule::Renju, "4 black occupied");
    assert_ends("e5 p1", Rule::Standard, "2 black off-board");
}

#[test]
fn caro_needs_one_end_free_of_opposing_stones() {
    assert_ends("b1 a1 c1 g1 d1 - e1 - f1", Rule::Caro, UNFINISHED);
    assert_ends("b1 a1 c1 - d1 - e1 - f1 g1", Rule::Caro, "9 black five");
    assert_ends("a1 f1 b1 - c1 - d1 - e1", Rule::Caro, "9 black five");
}

#[test]
fn double_threes_lose_for_those_they_bind() {
    let black = black_alone("e5 f6 h6 i5 g7");
    assert_ends(&black, Rule::Renju, "9 white double-three");
    assert_ends(&black, Rule::Standard, UNFINISHED);
    assert_ends(&format!("- {black}"), Rule::Renju, UNFINISHED);
    assert_ends(&format!("- {black}"), Rule::Omok, "10 black double-three");
}

#[test]
fn two_fours_may_share_a_line() {
    for stones in ["c8 e8 g8 i8 f8", "c8 d8 g8 i8 j8 f8", "b8 c8 d8 h8 i8 j8 f8"] {
        let ply = 2 * stones.split(' ').count() - 1;
        assert_ends(&black_alone(stones), Rule::Renju, &format!("{ply} white double-four"));
        assert_ends(&black_alone(stones), Rule::Omok, UNFINISHED);
    }
}

#[test]
fn five_beats_an_overline_made_by_the_same_stone() {
    assert_ends(&black_alone("a1 b1 c1 e1 f1 d2 d3 d4 d5 d1"), Rule::Renju, "19 black five");
}

#[test]
fn a_three_is_not_real_if_its_straight_four_point_makes_five() {
    // The three e8 f8 h8 needs g8, which would complete the column g9 to g12.
    assert_ends(&black_alone("g9 g10 g11 g12 e8 f8 h6 h7 h8"), Rule::Renju, UNFINISHED);
    assert_ends(&black_alone("e8 f8 h6 h7 h8"), Rule::Renju, "9 white double-three");
}

#[test]
fn sizes_and_lengths_are_limited() {
    assert!(replay(&[], Rule::Standard, 4).is_err());
    assert!(replay(&[], Rule::Standard, 33).is_err());
    assert!(replay(&vec![Move::PASS; 65_536], Rule::Standard, 15).is_err());
}

/// Stones crowd into a patch anywhere on the board, and one side may pass often.
fn random_game(random: &mut Random, size: usize) -> Vec<Move> {
    let patch = 5 + random.below(size.min(12) - 4);
    let mut corner = || [0, size - patch, random.below(size - patch + 1)][random.below(3)];
    let (top, left) = (corner(), corner());
    let mut free: Vec<_> =
        (0..patch * patch).map(|at| Move::new(top + at / patch, left + at % patch)).collect();
    let passing = [[0.0, 0.0], [0.0, 0.8], [0.8, 0.0]][random.below(3)];
    let mut moves = Vec::new();
    while !free.is_empty() && !random.chance(0.003) {
        moves.push(if random.chance(passing[moves.len() % 2]) {
            Move::PASS
        } else if random.chance(0.003) {
            Move::new(random.below(size + 2), random.below(size + 2))
        } else {
            free.swap_remove(random.below(free.len()))
        });
    }
    moves
}

#[test]
fn every_level_agrees_with_the_reference() {
    let mut random = Random::new(5);
    let levels = simd::levels().into_iter();
    let mut referees: Vec<_> =
        levels.map(|(_, level)| Referee { level, ..Referee::new() }).collect();
    let mut reasons = HashSet::new();
    for round in 0..4000 {
        let size = if round % 4 == 0 { 32 } else { 5 + random.below(28) };
        let game = random_game(&mut random, size);
        let overline_matters = reference::replay(&game, Rule::Standard, size)
            != reference::replay(&game, Rule::Freestyle, size);
        for &rule in Rule::ALL {
            let expected = reference::replay(&game, rule, size).unwrap();
            reasons.insert(expected.reason);
            for referee in &mut referees {
                let (mut verdict, noted) = referee.without_fouls(&game, rule, size);
                if has_fouls(rule) {
                    verdict = referee.with_fouls(&game, rule, size).unwrap();
                }
                assert_eq!(
                    (verdict, noted),
                    (expected, overline_matters),
                    "{rule} {size} {game:?}"
                );
            }
        }
    }
    assert_eq!(reasons.len(), Reason::ALL.len());
}

#[test]
fn every_level_sees_a_five_or_an_impossible_move_before_a_foul() {
    // Without passes the walk's own board decides. The games are cut where they end, and soon after.
    let mut random = Random::new(9);
    let mut reasons = HashSet::new();
    let levels = simd::levels().into_iter();
    let mut referees: Vec<_> =
        levels.map(|(_, level)| Referee { level, ..Referee::new() }).collect();
    for round in 0..3000 {
        let rule = [Rule::Renju, Rule::Omok][round % 2];
        let size = [5, 32, 5 + random.below(28)][round % 3];
        let mut game = random_game(&mut random, size);
        game.retain(|&played| played != Move::PASS);
        let expected = reference::replay(&game, rule, size).unwrap();
        reasons.insert(expected.reason);
        let end = expected.ply.unwrap_or(game.len());
        for length in [end, end + 1, end + 2, game.len()] {
            let game = &game[..length.min(game.len())];
            for referee in &mut referees {
                assert_eq!(
                    referee.with_fouls(game, rule, size),
                    Ok(expected),
                    "{rule} {size} {game:?}"
                );
            }
        }
    }
    assert_eq!(reasons.len(), Reason::ALL.len());
}

#[test]
fn every_level_finds_a_five_on_any_line() {
    for (size, (down, right)) in SIZES.flat_map(|size| DIRECTIONS.map(|step| (size, step))) {
        for (row, col) in (0..size * size).map(|at| (at / size, at % size)) {
            let step = |step| {
                Move::new(
                    row.wrapping_add_signed(step * down),
                    col.wrapping_add_signed(step * right),
                )
            };
            let row_of_five: Option<Vec<_>> = (0..5).map(|at| step(at).point_on(size)).collect();
            let mut board = lines::LineWords::new(size);
            for (index, point) in row_of_five.into_iter().flatten().enumerate() {
                board.toggle(point, Colour::of_move(row + col));
                for (_, level) in simd::levels().into_iter().filter(|_| index >= 3) {
                    let is_open =
                        dispatch!(level, simd => board.has_no_five_among(simd, index + 1));
                    assert_eq!(is_open, index == 3, "{size} {row} {col} {down} {right}");
                }
            }
        }
    }
}

#[test]
fn dense_legal_positions_agree_with_the_reference() {
    // Dropping each deciding move lets black pile up threes that depend on one another.
    let mut random = Random::new(6);
    for round in 0..120 {
        let rule = [Rule::Renju, Rule::Omok][round % 2];
        let mut game = Vec::new();
        for _ in 0..90 {
            game.extend([Move::new(2 + random.below(10), 2 + random.below(10)), Move::PASS]);
            let verdict = replay(&game, rule, 15).unwrap();
            if verdict.reason != Reason::Occupied {
                assert_eq!(reference::replay(&game, rule, 15), Ok(verdict), "{rule} {game:?}");
            }
            game.truncate(verdict.ply.map_or(game.len(), |ply| ply - 1));
        }
    }
}

#[test]
fn details_name_the_line_the_foul_and_the_points_that_would_win() {
    let details = |text: &str, rule| {
        let game = moves(text);
        Details::of(&game, rule, 15, replay(&game, rule, 15).unwrap())
    };
    assert_eq!(
        details(&black_alone("o1 n2 l4 k5 m3 a1"), Rule::Standard).line,
        moves("o1 n2 m3 l4 k5")
    );
    assert_eq!(details(&black_alone("e5 f6 h6 i5 g7"), Rule::Renju).foul, Some(Move::new(6, 6)));
    let open = "b1 a9 c1 a10 d1 a12 e1 a13 g1";
    assert_eq!(details(open, Rule::Standard).threats, [moves("a1"), moves("a11")]);
    assert_eq!(details(open, Rule::Freestyle).threats, [moves("a1 f1"), moves("a11")]);
}

#[test]
fn a_position_agrees_with_replay_and_is_restored_by_undo() {
    let mut random = Random::new(7);
    for round in 0..600 {
        let rule = Rule::ALL[round % Rule::ALL.len()];
        let size = 5 + random.below(28);
        let game = random_game(&mut random, size);
        let mut position = Position::new(rule, size).unwrap();
        for (index, &played) in game.iter().enumerate() {
            let expected = replay(&game[..=index], rule, size).unwrap();
            let loses = expected.winner == Some(position.to_move().opponent());
            assert_eq!(position.foul(played), Ok(loses.then_some(expected.reason)));
            assert_eq!(position.is_legal(played), Ok(!loses));
            assert_eq!(position.play(played), Ok(expected), "{rule} {size} {game:?}");
            assert_eq!(position.undo(), Some(played));
            assert_eq!(position.play(played), Ok(expected));
            if expected.ply.is_some() {
                assert!(position.play(Move::PASS).is_err());
                break;
            }
        }
        assert_eq!(Position::after(&game, rule, size).unwrap().moves(), position.moves());
        while position.undo().is_some() {}
        assert!((0..size * size).all(|at| position.stone(at / size, at % size).is_none()));
    }
}

#[test]
fn forbidden_points_are_the_moves_that_lose() {
    let mut random = Random::new(8);
    let mut forbidden = 0;
    for round in 0..200 {
        let rule = [Rule::Renju, Rule::Omok][round % 2];
        let mut position = Position::after(&random_game(&mut random, 9), rule, 9).unwrap();
        position.undo();
        let mut expected = Vec::new();
        for point in (0..81).map(|at| Move::new(at / 9, at % 9)) {
            let verdict = reference::replay(&[position.moves(), &[point]].concat(), rule, 9);
            if let reason @ (Reason::Overline | Reason::DoubleFour | Reason::DoubleThree) =
                verdict.unwrap().reason
            {
                expected.push((point, reason));
            }
        }
        forbidden += expected.len();
        assert_eq!(position.forbidden_points(position.to_move()), Ok(expected));
    }
    assert!(forbidden > 50, "{forbidden}");
}

#[test]
fn set_up_stones_are_judged_as_they_stand() {
    let verdict = |set_up: &str, played: &str, rule| {
        let game = moves(&format!("{set_up} {played}"));
        let verdict = replay_after(&game, moves(set_up).len(), rule, 15)?;
        Ok::<_, crate::Error>((verdict.ply, verdict.winner, verdict.reason))
    };
    let black = Some(Colour::Black);
    let unfinished = Ok((None, None, Reason::Unfinished));
    let six = black_alone("b2 b3 b4 b5 b6 b7");
    assert_eq!(verdict(&six, "a1", Rule::Standard), unfinished);
    assert_eq!(verdict(&six, "a1", Rule::Renju), unfinished);
    assert_eq!(verdict(&six, "a1", Rule::Freestyle), Ok((Some(0), black, Reason::Five)));
    assert_eq!(verdict(&black_alone("e5 f6 h6 i5 g7"), "", Rule::Renju), unfinished);
    let four = black_alone("b2 b3 b4 b5");
    assert_eq!(verdict(&four, "b1 b6 a1", Rule::Renju), Ok((Some(2), black, Reason::Five)));
    assert_eq!(verdict(&four, "b2", Rule::Renju), Ok((Some(1), black, Reason::Occupied)));
    assert!(verdict("a1 a1", "", Rule::Standard).is_err());
    assert!(verdict("a1 p1", "", Rule::Standard).is_err());
}

#[test]
fn details_find_a_row_among_set_up_stones() {
    let game = moves(&black_alone("b2 b3 b4 b5 b6 h8 h9"));
    let verdict = replay_after(&game, 11, Rule::Standard, 15).unwrap();
    let details = Details::after(&game, 11, Rule::Standard, 15, verdict);
    assert_eq!(details.line, moves("b2 b3 b4 b5 b6"));
}
