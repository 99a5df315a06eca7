use std::sync::atomic::AtomicBool;

use super::reference::PlainSearch;
use super::spans::SpanFinder;
use super::spot::Spot;
use super::workspace::Workspace;
use super::*;
use crate::ErrorKind;
use crate::game::Colour;
use crate::solve::referee::lines::{LineWords, WORDS, places, set_bits};
use crate::solve::referee::tests::moves;
use crate::solve::referee::{Position, Reason, Verdict};
use crate::support::random::Random;
use crate::support::simd;

/// A set-up of these black and white stones, with `attacker` to move.
pub(super) fn set_up(black: &str, white: &str, attacker: Colour) -> Vec<Move> {
    let mut stones: Vec<_> =
        moves(black).into_iter().flat_map(|stone| [stone, Move::PASS]).collect();
    stones.extend(moves(white).into_iter().flat_map(|stone| [Move::PASS, stone]));
    if attacker == Colour::White {
        stones.push(Move::PASS);
    }
    stones
}

fn solve(stones: &[Move], rule: Rule, size: usize, nodes: u64) -> Finding {
    GameSearch::new(stones, stones.len(), rule, size, nodes).unwrap().at(0).unwrap()
}

fn length(black: &str, white: &str, attacker: Colour, rule: Rule) -> i64 {
    solve(&set_up(black, white, attacker), rule, 15, DEFAULT_NODES).length()
}

/// Plays the line before the referee, and tries every answer to its last four.
#[track_caller]
fn assert_line_wins(mut position: Position, finding: &Finding) {
    let Prospect::Win { length, line } = &finding.prospect else { return };
    if *length == 1 {
        assert_eq!(position.play(line[0]).unwrap().reason, Reason::Five);
        return;
    }
    assert_eq!(line.len(), 2 * length - 3);
    for &next in line {
        assert_eq!(position.play(next), Ok(Verdict::UNFINISHED), "{position:?}");
        let attacker_moved = position.to_move() != finding.attacker;
        assert_eq!(position.winning_points(finding.attacker).is_empty(), !attacker_moved);
    }
    let size = position.size();
    for answer in (0..size * size).map(|at| Move::new(at / size, at % size)) {
        let winner = position.play(answer).unwrap().winner;
        let can_win = || !position.winning_points(finding.attacker).is_empty();
        assert!(winner.map_or_else(can_win, |winner| winner == finding.attacker), "{position:?}");
        position.undo();
    }
}

/// An undecided game within a patch of the board. No move leaves a four, but for a few.
pub(super) fn quiet_game(
    random: &mut Random,
    rule: Rule,
    size: usize,
    patch: usize,
    stones: usize,
) -> Vec<Move> {
    let mut corner = || [0, size - patch, random.below(size - patch + 1)][random.below(3)];
    let (top, left) = (corner(), corner());
    let mut position = Position::new(rule, size).unwrap();
    for _ in 0..stones {
        let mover = position.to_move();
        let next = Move::new(top + random.below(patch), left + random.below(patch));
        position.play(next).unwrap();
        if position.is_decided()
            || !(position.winning_points(mover).is_empty() || random.chance(0.05))
        {
            position.undo();
        }
        if random.chance(0.15) {
            position.play(Move::PASS).unwrap();
        }
    }
    position.moves().to_vec()
}

/// The plain search, stopped where it would take long.
fn brief_reference(game: &[Move], rule: Rule, size: usize) -> PlainSearch {
    let mut plain = PlainSearch::after(game, rule, size);
    plain.allowance = 5000 / (size * size);
    plain
}

/// Returns the length, if the reference finished and so confirmed it.
#[track_caller]
fn compare(game: &[Move], rule: Rule, size: usize) -> Option<usize> {
    let finding = shortest(game, rule, size, 100_000).unwrap();
    assert_line_wins(Position::after(game, rule, size).unwrap(), &finding);
    let mut plain = brief_reference(game, rule, size);
    let expected = plain.length().unwrap_or(0);
    if plain.allowance == 0 {
        return None;
    }
    assert_eq!(finding.length(), expected as i64, "{rule} {size} {game:?}");
    Some(expected)
}

#[test]
fn every_rule_agrees_with_the_reference() {
    let mut random = Random::new(1);
    for &rule in Rule::ALL {
        let mut long_wins = 0;
        for _ in 0..110 {
            let size = 5 + random.below(5);
            let stones = size * size / 3 + random.below(size * size);
            let game = quiet_game(&mut random, rule, size, size, stones);
            long_wins += usize::from(compare(&game, rule, size) > Some(2));
        }
        assert!(long_wins >= 2, "{rule} {long_wins}");
    }
}

#[test]
fn the_edges_of_large_boards_agree_with_the_reference() {
    let mut random = Random::new(2);
    let mut wins = 0;
    for round in 0..60 {
        let rule = Rule::ALL[round % Rule::ALL.len()];
        let size = [32, 32, 29, 20, 15][round % 5];
        let game = quiet_game(&mut random, rule, size, 5, 16);
        wins += usize::from(compare(&game, rule, size) > Some(1));
    }
    assert!(wins >= 4, "{wins}");
}

/// Every position of a game, with so many nodes before a focus is sought.
fn with_first_trial(game: &[Move], rule: Rule, size: usize, first_trial: u64) -> Vec<Finding> {
    let search = GameSearch::new(game, 0, rule, size, 3000).unwrap();
    let mut space = Workspace::new(rule, size);
    space.first_trial = first_trial;
    let examine = |ply| search.examine(&mut space, &search.board_at(ply), ply, true).unwrap();
    search.plies().map(examine).collect()
}

#[test]
fn a_focus_changes_no_answer() {
    let mut random = Random::new(5);
    let mut long_wins = 0;
    for round in 0..72 {
        let any_rule = Rule::ALL[round / 3 % Rule::ALL.len()];
        let rule = [any_rule, Rule::Renju, [Rule::Caro, Rule::CaroOverline][round % 2]][round % 3];
        let size = 8 + random.below(8);
        let game = quiet_game(&mut random, rule, size, size, size * size);
        let focused = with_first_trial(&game, rule, size, 1);
        for (found, expected) in focused.iter().zip(with_first_trial(&game, rule, size, 1 << 30)) {
            let ply = found.ply;
            if found.length() >= 0 && expected.length() >= 0 {
                if rule.ends_matter() {
                    assert_eq!(found.line(), expected.line(), "{rule} {size} {ply} {game:?}");
                }
                assert_eq!(found.length(), expected.length(), "{rule} {size} {ply} {game:?}");
            }
            if found.kept.is_some() && expected.kept.is_some() {
                assert_eq!(found.kept, expected.kept, "{rule} {size} {ply} {game:?}");
            }
            if found.length() > 3 {
                assert_line_wins(Position::after(&game[..ply], rule, size).unwrap(), found);
                long_wins += 1;
            }
        }
    }
    assert!(long_wins > 50, "{long_wins}");
}

/// Stones of alternate colours on random points, whatever they make.
fn scattered(random: &mut Random, size: usize, stones: usize) -> Vec<Move> {
    let mut free: Vec<_> = (0..size * size).map(|at| Move::new(at / size, at % size)).collect();
    (0..stones).map(|_| free.swap_remove(random.below(free.len()))).collect()
}

#[test]
fn a_focus_on_held_blocks_changes_no_answer_on_crowded_boards() {
    let mut random = Random::new(6);
    let mut long_wins = 0;
    for round in 0..600 {
        let rule = [Rule::Caro, Rule::CaroOverline][round % 2];
        let size = 9 + random.below(7);
        let game = scattered(&mut random, size, size * size / 2);
        let focused = with_first_trial(&game, rule, size, 1);
        for (found, expected) in focused.iter().zip(with_first_trial(&game, rule, size, 1 << 30)) {
            if found.length() >= 0 && expected.length() >= 0 {
                assert_eq!(
                    found.prospect, expected.prospect,
                    "{rule} {size} {} {game:?}",
                    found.ply
                );
                long_wins += usize::from(found.length() > 3);
            }
            if found.kept.is_some() && expected.kept.is_some() {
                assert_eq!(found.kept, expected.kept, "{rule} {size} {} {game:?}", found.ply);
            }
        }
    }
    assert!(long_wins > 50, "{long_wins}");
}

#[test]
fn a_crowded_caro_board_without_a_win_takes_few_nodes() {
    let black = "b1 c1 o1 a2 c2 d2 f2 l2 o2 f3 g3 j3 k3 j4 n4 o4 a5 c5 f6 k6 g7 a8 j8 l8 f9 i9 k9 \
                 b10 d10 g10 i10 j10 n10 o10 e11 o11 f13 j13 f14 i14 m14 e15";
    let white = "f1 g1 h1 b2 i2 c3 d3 e3 l3 k4 b5 g5 b6 g6 h6 m6 i7 k7 h8 k8 m9 a10 k10 l10 m10 \
                 d11 g11 i11 j11 m11 c12 e12 f12 i12 n12 c13 k13 b15 g15 i15 n15";
    let stones = set_up(black, white, Colour::Black);
    assert_eq!(solve(&stones, Rule::Caro, 15, 50_000).prospect, Prospect::NoWin);
}

#[test]
fn every_level_reads_the_spans_that_single_lines_have() {
    let mut random = Random::new(7);
    for round in 0..300 {
        let rule = Rule::ALL[round % Rule::ALL.len()];
        let size = if round % 5 == 0 { 32 } else { 5 + random.below(28) };
        let count = 2 + random.below(size * size * 2 / 3);
        let spots: Vec<_> =
            scattered(&mut random, size, count).iter().filter_map(|it| it.point()).collect();
        let mut board = LineWords::new(size);
        for (index, &point) in spots.iter().enumerate().skip(2) {
            board.toggle(point, Colour::of_move(index));
        }
        let pair = [Spot::at(spots[0]), Spot::at(spots[1])];
        let colour = Colour::of_move(random.below(2));
        let plain = SpanFinder::new(rule, size);
        let spans = |line, colour, gaps| plain.spans_with_gaps(&board, line, colour, gaps).count();
        let having = |colour, gaps| (0..WORDS).filter(move |&line| spans(line, colour, gaps) > 0);
        let through = |place, colour, gaps| {
            plain
                .spans_through(&board, place, colour)
                .filter(|span| span.gaps().len() == gaps)
                .count()
        };
        let worth = pair.map(|spot| {
            let of_line = |at| {
                through(at, colour, 3)
                    + 4 * through(at, colour, 2)
                    + 128 * through(at, colour.opponent(), 2)
            };
            places(spot.point()).map(of_line).iter().sum::<usize>() as u64
        });
        for (name, level) in simd::levels() {
            let mut finder = SpanFinder::new(rule, size);
            finder.level = level;
            let survey = finder.survey(&board, colour);
            assert!(survey.threes.eq(having(colour, 2)), "{name} {round}");
            assert!(survey.fours.eq(having(colour, 1)), "{name} {round}");
            assert!(survey.opposing_fours.eq(having(colour.opponent(), 1)), "{name} {round}");
            let around = finder.around(&board, pair, colour);
            let threes = around.lines.map(|line| spans(line, colour, 2) as u32);
            assert_eq!(around.threes.map(u64::count_ones), threes, "{name} {round}");
            assert!(set_bits(around.with_threes).eq((0..8).filter(|&lane| threes[lane] > 0)));
            let has_four = around.lines.iter().any(|&line| spans(line, colour.opponent(), 1) > 0);
            assert_eq!(around.has_opposing_four, has_four, "{name} {round}");
            assert_eq!(finder.worth_of_blocks(&board, pair, colour), worth, "{name} {round}");
        }
    }
}

#[test]
fn a_focus_takes_in_the_fours_that_clear_the_way() {
    let focused = |rule, size, attacker, black, white| {
        let game = set_up(black, white, attacker);
        let search = GameSearch::new(&game, game.len(), rule, size, DEFAULT_NODES).unwrap();
        let mut space = Workspace::new(rule, size);
        space.first_trial = 1;
        search.examine(&mut space, &search.board_at(0), 0, false).unwrap().length()
    };
    // An unrelated four must first spoil a double four, a double three, or a four by a sixth stone.
    let black = "a6 e8 d3 g4 d11 j9 i6 k8 c9 j8 i10 d1 h1 g1 b4 e3 k7 k5 j10 a3";
    let white = "a1 k11 i9 h6 k9 h2 h11 i3 j5 e4 a10 b9 c7 g2 f10 d8 j4 e5 c6";
    assert_eq!(focused(Rule::Renju, 11, Colour::Black, black, white), 4);
    let black =
        "e9 c3 f8 d7 j10 e1 i2 c9 a9 g8 d5 f6 h1 g2 f9 e10 c2 a2 h9 i8 j9 h8 e6 f1 b2 d9 h10";
    let white = "e7 b7 j6 b4 c6 i9 h5 e5 g3 d4 g4 d3 j8 f7 a8 e8 b10 b3 g5 b9 i1";
    assert_eq!(focused(Rule::Renju, 10, Colour::Black, black, white), 4);
    let black = "e3 b7 f6 c7 h8 d6 d1 h2 b3 d8 d5 b2 b6";
    let white = "c4 d7 d4 g4 g7 a7 h6 f1 c2 a8 b8 f7 c8";
    assert_eq!(focused(Rule::Standard, 8, Colour::White, black, white), 6);
}

#[test]
fn both_searches_take_the_position_before_the_deciding_move() {
    let game = moves("a1 a2 b1 b2 c1 c2 d1 d2 e1 e2");
    let finding = shortest(&game, Rule::Standard, 5, 0).unwrap();
    assert_eq!((finding.ply, finding.line()), (8, &moves("e1")[..]));
    assert_eq!(reference::length(&game, Rule::Standard, 5), Ok(Some(1)));
}

#[test]
fn every_ply_lists_the_wins_and_whether_they_were_kept() {
    let mut random = Random::new(3);
    let mut kept = [0, 0];
    for round in 0..30 {
        let rule = Rule::ALL[round % Rule::ALL.len()];
        let mut position = Position::new(rule, 7).unwrap();
        while !position.is_decided() && position.moves().len() < 40 {
            let next = Move::new(random.below(7), random.below(7));
            if position.foul(next) != Ok(Some(Reason::Occupied)) {
                position.play(if random.chance(0.1) { Move::PASS } else { next }).unwrap();
            }
        }
        let game = position.moves();
        let mut expected = Vec::new();
        for ply in 0..position.verdict().ply.unwrap_or(game.len() + 1) {
            let mut plain = PlainSearch::after(&game[..ply], rule, 7);
            if let Some(length) = plain.length() {
                let keeps = game.get(ply).map(|&next| plain.length_with(next).is_some());
                kept[usize::from(keeps == Some(true))] += 1;
                expected.push((ply, length as i64, keeps));
            }
        }
        let findings = every_ply(game, rule, 7, DEFAULT_NODES).unwrap();
        let found: Vec<_> = findings.iter().map(|it| (it.ply, it.length(), it.kept)).collect();
        assert_eq!(found, expected, "{rule} {game:?}");
    }
    assert!(kept[0] > 10 && kept[1] > 10, "{kept:?}");
}

#[test]
fn a_four_wins_when_its_block_is_a_foul() {
    // White's four on the diagonal must be blocked at h8, where black has two threes.
    let (black, white) = ("f8 g8 h6 h7 m13", "j10 k11 l12");
    assert_eq!(length(black, white, Colour::White, Rule::Renju), 2);
    assert_eq!(length(black, white, Colour::White, Rule::Omok), 2);
    assert_eq!(length(black, white, Colour::White, Rule::Standard), 0);
}

#[test]
fn a_double_four_wins_unless_it_is_forbidden() {
    let (black, white) = ("e8 f8 g8 h5 h6 h7", "d8 h4");
    assert_eq!(length(black, white, Colour::Black, Rule::Omok), 2);
    assert_eq!(length(black, white, Colour::Black, Rule::Renju), 0);
}

#[test]
fn in_caro_the_far_end_defends_for_both_sides() {
    // Either straight four can be shut in.
    assert_eq!(length("e8 f8 g8", "b8 j8", Colour::Black, Rule::Standard), 2);
    assert_eq!(length("e8 f8 g8", "b8 j8", Colour::Black, Rule::Caro), 0);
    // Black's straight four at h8 also shuts in white's four, whose gap is h7.
    let (black, white) = ("e8 f8 g8 h2", "h3 h4 h5 h6");
    assert_eq!(length(black, white, Colour::Black, Rule::Caro), 2);
    assert_eq!(length(black, white, Colour::Black, Rule::Standard), 0);
}

#[test]
fn a_search_does_not_depend_on_earlier_ones() {
    let mut random = Random::new(4);
    let games: Vec<_> =
        (0..100).map(|_| quiet_game(&mut random, Rule::Renju, 15, 15, 75)).collect();
    let search = |game: &Vec<Move>| shortest(game, Rule::Renju, 15, 20_000).unwrap();
    let forwards: Vec<_> = games.iter().map(search).collect();
    for (game, expected) in games.iter().zip(&forwards).rev() {
        assert_eq!(&search(game), expected);
        if expected.length() >= 0 && expected.nodes > 0 {
            assert_eq!(shortest(game, Rule::Renju, 15, expected.nodes).as_ref(), Ok(expected));
            let starved = shortest(game, Rule::Renju, 15, expected.nodes - 1).unwrap();
            assert_eq!(starved.prospect, Prospect::Undecided);
        }
    }
    assert!(forwards.iter().any(|finding| finding.nodes > 200));
}

#[test]
fn fours_that_cannot_meet_are_not_combined() {
    // Twelve closed threes, each good for one four in two ways, would make 3^12 positions.
    let rows = [1, 6, 11, 16, 21, 26];
    let black: Vec<_> =
        rows.iter().map(|row| format!("a{row} b{row} c{row} k{row} l{row} m{row}")).collect();
    let white: Vec<_> = rows.iter().map(|row| format!("j{row}")).collect();
    let stones = set_up(&black.join(" "), &white.join(" "), Colour::Black);
    for &rule in Rule::ALL {
        assert_eq!(solve(&stones, rule, 32, 2000).prospect, Prospect::NoWin, "{rule}");
    }
}

#[test]
fn a_short_win_is_found_among_endless_refutations() {
    // Under caro the open threes at the bottom make straight fours that win nothing.
    let rows = [1, 6, 11, 16, 21];
    let threes = rows.map(|row| format!("a{row} b{row} c{row} k{row} l{row} m{row}")).join(" ");
    let stops = rows.map(|row| format!("j{row}")).join(" ");
    let black = format!("{threes} e31 f31 g31 w1 w2 w3 x5 y5 e26 f26 g26");
    let stones = set_up(&black, &format!("{stops} b31 j31 b26 j26"), Colour::Black);
    assert_eq!(solve(&stones, Rule::Caro, 32, 200_000).length(), 3);
}

#[test]
fn the_flag_stops_the_listing_of_chains() {
    let stones = set_up("e8 f8 g8", "a1", Colour::Black);
    let search = GameSearch::new(&stones, stones.len(), Rule::Renju, 15, DEFAULT_NODES).unwrap();
    let Workspace { finder, mut focus, .. } = Workspace::new(Rule::Renju, 15);
    for is_set in [false, true] {
        let mut steps = chains::Steps { left: u64::MAX, stop: Some(&AtomicBool::new(is_set)) };
        let aimed = focus.aim(&finder, &search.board_at(0), Colour::Black, &mut steps);
        assert_eq!(aimed.is_err(), is_set);
    }
}

#[test]
fn plies_count_from_the_set_up_and_the_flag_stops_a_search() {
    let stones = set_up("e8 f8 g8", "a1", Colour::Black);
    let game = [&stones[..], &moves("h8 i8 d8")].concat();
    let search = GameSearch::new(&game, stones.len(), Rule::Renju, 15, DEFAULT_NODES).unwrap();
    assert_eq!(search.plies(), 0..3);
    let summary = |plies| -> Vec<_> {
        search.list(plies).unwrap().iter().map(|it| (it.ply, it.length(), it.kept)).collect()
    };
    assert_eq!(summary(0..9), [(0, 2, Some(true)), (2, 1, Some(true))]);
    assert_eq!(summary(1..3), [(2, 1, Some(true))]);
    assert!(search.at(3).is_err());
    let stop = AtomicBool::new(true);
    assert_eq!(search.stop_on(&stop).at(0).unwrap_err().kind(), ErrorKind::Interrupted);
}
