use std::sync::atomic::AtomicBool;

use super::reference::PlainThreats;
use super::*;
use crate::ErrorKind;
use crate::game::{Colour, Rule, parse_moves};
use crate::solve::forced::spans::SpanFinder;
use crate::solve::forced::tests::{quiet_game, set_up};
use crate::solve::forced::{DEFAULT_NODES, Finding, GameSearch, Kind};
use crate::solve::referee::{Position, Reason, Verdict};
use crate::support::random::Random;

const RULES: [Rule; 4] = [Rule::Standard, Rule::Freestyle, Rule::Renju, Rule::Omok];

/// A search of the position after these stones, none of which is judged.
fn search_of(stones: &[Move], rule: Rule, size: usize, depth: usize) -> GameSearch<'_> {
    let search = GameSearch::new(stones, stones.len(), rule, size, DEFAULT_NODES).unwrap();
    search.with_threes(depth).unwrap()
}

fn every_move(size: usize) -> impl Iterator<Item = Move> {
    (0..size * size).map(move |at| Move::new(at / size, at % size)).chain([Move::PASS])
}

/// A proof that is being played before the referee.
struct Replay {
    position: Position,
    /// The set-up, and then the moves played.
    stones: Vec<Move>,
}

impl Replay {
    fn after<T>(&mut self, next: Move, check: impl FnOnce(&mut Self, Verdict) -> T) -> T {
        let verdict = self.position.play(next).unwrap();
        self.stones.push(next);
        let checked = check(self, verdict);
        self.stones.pop();
        self.position.undo();
        checked
    }

    /// The length of the win by fours of the side to move, or 0.
    fn length_by_fours(&self) -> i64 {
        let (stones, rule, size) = (&self.stones, self.position.rule(), self.position.size());
        let search = GameSearch::new(stones, stones.len(), rule, size, DEFAULT_NODES).unwrap();
        search.last().unwrap().length()
    }

    /// Checks the attacker's move that `moves` begins with against every reply, and gives the most
    /// moves that it needs.
    fn length(&mut self, moves: &[(usize, Move)]) -> i64 {
        let (attacker, (ply, attack)) = (self.position.to_move(), moves[0]);
        let listed: Vec<_> = moves[1..].chunk_by(|_, next| next.0 > ply + 1).collect();
        self.after(attack, |replay, verdict| {
            if verdict.reason == Reason::Five {
                return 1;
            }
            assert_eq!(verdict, Verdict::UNFINISHED, "{:?}", replay.position);
            let (mut longest, mut followed) = (0, 0);
            for reply in every_move(replay.position.size()) {
                let variation = listed.iter().find(|variation| variation[0].1 == reply);
                replay.after(reply, |replay, verdict| {
                    if verdict.winner == Some(attacker) {
                        return;
                    }
                    assert_eq!(verdict, Verdict::UNFINISHED, "{:?}", replay.position);
                    if variation.is_none() || reply == Move::PASS {
                        let length = replay.length_by_fours();
                        assert!(matches!(length, 1 | 2), "{:?}", replay.position);
                        longest = longest.max(length);
                    }
                    if let Some(variation) = variation {
                        longest = longest.max(replay.length(&variation[1..]));
                        followed += 1;
                    }
                });
            }
            assert_eq!(followed, listed.len(), "{:?}", replay.position);
            1 + longest
        })
    }
}

/// Finds a position's prospect, and replays its proof.
#[track_caller]
fn checked(search: GameSearch, stones: &[Move], rule: Rule, size: usize) -> Finding {
    let finding = search.last().unwrap();
    let proof = search.proof(0).unwrap();
    assert_eq!(proof.is_some(), finding.length() > 0);
    if let Some(proof) = proof {
        let moves: Vec<_> = proof.moves().collect();
        let position = Position::set_up(stones, rule, size).unwrap();
        let length = Replay { position, stones: stones.to_vec() }.length(&moves);
        assert_eq!(length, finding.length(), "{rule} {size} {stones:?}");
        let first = moves.iter().enumerate().take_while(|(index, (ply, _))| index == ply);
        assert!(first.map(|(_, (_, next))| next).eq(finding.line()));
        assert_eq!(finding.line().len() as i64, (2 * length - 3).max(1));
    }
    finding
}

/// Random games that are undecided and have no win by fours.
fn games_without_fours(
    random: &mut Random,
    rule: Rule,
    size: usize,
    patch: usize,
) -> impl Iterator<Item = Vec<Move>> {
    let game = move || {
        let stones = patch * patch / 4 + random.below(patch * patch / 2);
        quiet_game(random, rule, size, patch, stones)
    };
    let is_quiet = move |game: &Vec<Move>| {
        crate::forced::shortest(game, rule, size, DEFAULT_NODES).unwrap().length() == 0
    };
    std::iter::repeat_with(game).filter(is_quiet)
}

#[test]
fn every_rule_agrees_with_the_reference_that_tries_every_reply() {
    let mut random = Random::new(1);
    for rule in RULES {
        let mut wins = 0;
        let mut games: Vec<_> = games_without_fours(&mut random, rule, 7, 7).take(9).collect();
        // Few positions are won, so some are picked for being so at a greater depth.
        let is_won = |game: &Vec<Move>| search_of(game, rule, 7, 6).last().unwrap().length() > 0;
        games.extend(games_without_fours(&mut random, rule, 7, 7).filter(is_won).take(9));
        for (round, game) in games.into_iter().enumerate() {
            let depth = 3 + round % 3;
            let finding = checked(search_of(&game, rule, 7, depth), &game, rule, 7);
            let expected = PlainThreats::after(&game, rule, 7).wins(depth);
            assert_eq!(finding.length().signum(), expected.into(), "{rule} {depth} {game:?}");
            assert!(finding.kind == Kind::Threes && finding.length() <= depth as i64);
            wins += usize::from(expected);
        }
        assert!(wins >= 1, "{rule}");
    }
}

/// Compares the moves of both sides with the reference's. Gives how many threats rest on a foul.
fn compare_moves(game: &[Move], rule: Rule, size: usize) -> usize {
    let attacker = Colour::of_move(game.len());
    let (finder, mut table) = (SpanFinder::new(rule, size), Table::default());
    let words = search_of(game, rule, size, 3).board_at(0);
    let budget = Budget::new(u64::MAX, None);
    let mut search = Search::new(&finder, &mut table, &words, attacker, 3, budget);
    if search.first_position().1 != Duty::Nothing {
        return 0;
    }
    let stones = |search: &Search| Vec::from_iter(search.tries.iter().map(|it| it.stone.to_move()));
    assert!(matches!(search.list_attacks(Duty::Nothing, true), Ok(None)));
    let (attacks, mut plain, mut hinged) =
        (stones(&search), PlainThreats::after(game, rule, size), 0);
    for attack in plain.board.empty_points() {
        let ending = plain.board.play(attack, attacker);
        let (is_legal, is_listed) =
            (matches!(ending, None | Some(Reason::Full)), attacks.contains(&attack));
        let is_threat = is_legal && plain.wins(2);
        assert!(if is_listed { is_legal } else { !is_threat }, "{rule} {size} {attack} {game:?}");
        if is_listed && !plain.wins(1) {
            let spot = Spot::at(attack.point().unwrap());
            let undo = search.board.play(spot, attacker);
            assert_eq!(search.list_defences().ok(), Some(is_threat), "{rule} {attack} {game:?}");
            hinged += usize::from(!search.hinged.is_empty());
            let defences = stones(&search);
            for reply in plain.board.empty_points().into_iter().filter(|_| is_threat) {
                let is_legal = matches!(
                    plain.board.play(reply, attacker.opponent()),
                    None | Some(Reason::Full)
                );
                let is_right =
                    if defences.contains(&reply) { is_legal } else { !is_legal || plain.wins(2) };
                assert!(is_right, "{rule} {size} {attack} {reply} {game:?}");
                plain.board.put(reply, None);
            }
            search.board.take_back(spot, attacker, &undo);
        }
        plain.board.put(attack, None);
    }
    hinged
}

#[test]
fn no_threat_and_no_defence_is_left_out() {
    let mut random = Random::new(2);
    let mut hinged = 0;
    for (rule, count) in RULES.into_iter().zip([4, 4, 50, 25]) {
        for game in games_without_fours(&mut random, rule, 10, 10).take(count) {
            hinged += compare_moves(&game, rule, 10);
        }
    }
    assert!(hinged >= 5, "{hinged}");
}

#[test]
fn the_edges_of_the_largest_board_are_alike() {
    let mut random = Random::new(5);
    let mut wins = 0;
    for rule in RULES {
        for game in games_without_fours(&mut random, rule, 32, 7).take(15) {
            let turn =
                |stone: &Move| stone.point().map_or(*stone, |(row, col)| Move::new(col, 31 - row));
            let turned: Vec<_> = game.iter().map(turn).collect();
            let length = checked(search_of(&game, rule, 32, 4), &game, rule, 32).length();
            let turned_length = search_of(&turned, rule, 32, 4).last().unwrap().length();
            assert_eq!(length.signum(), turned_length.signum(), "{rule} {game:?}");
            wins += length.signum();
        }
    }
    assert!(wins >= 4, "{wins}");
}

#[test]
fn deep_proofs_beat_every_reply() {
    let mut random = Random::new(3);
    for &rule in Rule::ALL {
        let mut long_wins = 0;
        for _ in 0..40 {
            let stones = 25 + random.below(25);
            let game = quiet_game(&mut random, rule, 10, 10, stones);
            let by_fours = GameSearch::new(&game, game.len(), rule, 10, 5000).unwrap();
            let search = by_fours.with_threes(12).unwrap_or(by_fours);
            long_wins += usize::from(checked(search, &game, rule, 10).length() > 3);
        }
        assert!(long_wins >= 1, "{rule}");
    }
}

#[test]
fn kept_agrees_with_the_reference() {
    let mut random = Random::new(4);
    let mut kept = [0, 0];
    for rule in RULES {
        let is_won = |game: &Vec<Move>| search_of(game, rule, 7, 4).last().unwrap().length() > 0;
        for game in games_without_fours(&mut random, rule, 7, 7).filter(is_won).take(2) {
            let mut plain = PlainThreats::after(&game, rule, 7);
            for next in plain.board.empty_points() {
                let longer = [&game[..], &[next]].concat();
                let search = GameSearch::new(&longer, game.len(), rule, 7, DEFAULT_NODES).unwrap();
                let finding = search.with_threes(4).unwrap().list(0..1).unwrap().remove(0);
                let expected = plain.wins_with(next, 4);
                assert_eq!(
                    (finding.played, finding.kept),
                    (Some(next), Some(expected)),
                    "{rule} {longer:?}"
                );
                kept[usize::from(expected)] += 1;
            }
        }
    }
    assert!(kept[0] > 10 && kept[1] >= 8, "{kept:?}");
}

fn length(black: &str, white: &str, attacker: Colour, rule: Rule, depth: usize) -> i64 {
    let stones = set_up(black, white, attacker);
    checked(search_of(&stones, rule, 15, depth), &stones, rule, 15).length()
}

#[test]
fn a_double_three_wins_unless_it_is_forbidden_or_fours_outlast_the_depth() {
    let black = "f8 g8 h6 h7";
    assert_eq!(length(black, "a1", Colour::Black, Rule::Standard, 3), 3);
    assert_eq!(length(black, "a1", Colour::Black, Rule::Renju, 3), 0);
    assert_eq!(length(black, "a1", Colour::Black, Rule::Omok, 3), 0);
    // White's one four must be blocked, and the threes still stand after it.
    assert_eq!(length(black, "a1 b1 c1", Colour::Black, Rule::Standard, 3), 0);
    assert_eq!(length(black, "a1 b1 c1", Colour::Black, Rule::Standard, 4), 4);
}

#[test]
fn the_answer_depends_on_the_budget_alone_and_the_flag_stops_it() {
    let stones = parse_moves("h8 g9 g6 g7 h7 f6 i8 f5 h9 h6").unwrap();
    let within = |nodes| {
        GameSearch::new(&stones, 0, Rule::Renju, 15, nodes).unwrap().with_threes(20).unwrap()
    };
    let finding = within(DEFAULT_NODES).last().unwrap();
    assert!(finding.length() > 3);
    assert_eq!(within(finding.nodes / 2).last().unwrap().prospect, Prospect::Undecided);
    assert_eq!(within(finding.nodes).last().unwrap(), finding);
    let stopped = within(DEFAULT_NODES).stop_on(&AtomicBool::new(true)).last();
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Interrupted);
}

#[test]
fn caro_and_depths_out_of_range_are_refused() {
    let kind = |rule, depth| {
        GameSearch::new(&[], 0, rule, 15, 1).unwrap().with_threes(depth).err().map(|it| it.kind())
    };
    assert_eq!(kind(Rule::Caro, 20), Some(ErrorKind::Unsupported));
    let kinds = [0, 1, 255, 256].map(|depth| kind(Rule::Renju, depth));
    assert_eq!(kinds, [Some(ErrorKind::Usage), None, None, Some(ErrorKind::Usage)]);
}

#[test]
#[ignore = "needs the real games in ../shared"]
fn real_positions_have_their_answers_and_their_proofs_hold() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/games/vct/answers.csv");
    let Ok(table) = std::fs::read_to_string(path) else { return };
    for row in table.lines().skip(1) {
        let cells: Vec<_> = row.split(',').collect();
        let stones = parse_moves(cells[0]).unwrap();
        let search = search_of(&stones, Rule::Renju, 15, cells[2].parse().unwrap());
        let length = checked(search, &stones, Rule::Renju, 15).length();
        assert_eq!(length.signum().to_string(), cells[1], "{row}");
    }
}
