mod binary;
mod judge;
mod sgf;
mod tables;
mod terms;
mod text;

use gridmill_core::game::{Game, GameHeader, GameResult, Move, Notes, Rule};
use gridmill_core::support::random::Random;

use std::path::Path;

use gridmill_core::game::Games;

use super::*;
use crate::Result;
use crate::bytes::Input;

fn input(name: &str, bytes: impl AsRef<[u8]>) -> Input {
    Input::from_bytes(name, bytes.as_ref().to_vec())
}

fn named(format: &str) -> &'static GameFormat {
    FORMATS.iter().find(|known| known.about.name == format).unwrap()
}

/// The games of a file, in the format that it seems to have.
fn open(input: &Input) -> Result<GameRounds> {
    best_guess(input)?.read(input, &GameOptions::default())
}

/// A rule that is only the format's is left out.
fn describe(game: Game) -> String {
    let GameHeader { rule, size, recorded, rule_is_assumed, .. } = game.header;
    let rule = rule.filter(|_| !rule_is_assumed);
    let (rule, recorded) = (rule.map_or("-", Rule::name), recorded.map_or("-", GameResult::name));
    let head = format!("{rule} {size} {recorded}:");
    game.moves.iter().fold(head, |text, played| text + " " + &played.to_string())
}

fn drain(rounds: Result<GameRounds>, describe: fn(Game) -> String) -> Vec<String> {
    let mut found = Vec::new();
    for round in rounds.unwrap_or_else(|error| Box::new(std::iter::once(Err(error)))) {
        match round {
            Ok(parts) => found.extend(
                parts
                    .iter()
                    .flat_map(Games::iter)
                    .map(|game| game.map_or_else(ToString::to_string, describe)),
            ),
            Err(error) => found.push(error.to_string()),
        }
    }
    found
}

/// Each game or error of a file, as text.
fn read(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    drain(open(&input(name, bytes)), describe)
}

fn read_with(name: &str, bytes: impl AsRef<[u8]>, options: &GameOptions) -> GameRounds {
    let input = input(name, bytes);
    best_guess(&input).unwrap().read(&input, options).unwrap()
}

fn encoded_in(label: &str) -> GameOptions {
    GameOptions { encoding: Some(label.parse().unwrap()), ..GameOptions::default() }
}

fn of_size(size: usize) -> GameOptions {
    GameOptions { size: Some(size), ..GameOptions::default() }
}

fn warnings(rounds: GameRounds) -> Vec<String> {
    rounds.flat_map(Result::unwrap).flat_map(|games| games.warnings).collect()
}

fn format_of(name: &str, bytes: impl AsRef<[u8]>) -> Option<&'static str> {
    detect(&input(name, bytes)).map(|format| format.about.name)
}

fn describe_with_notes(game: Game) -> String {
    let Notes { black, white, date, event, .. } = game.notes.cloned().unwrap_or_default();
    format!("{black}/{white}/{date}/{event} {}", describe(game))
}

fn read_with_notes(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    drain(open(&input(name, bytes)), describe_with_notes)
}

fn players(name: &str, text: &str) -> Vec<String> {
    drain(open(&input(name, text)), |game| {
        let Notes { black, white, date, .. } = game.notes.cloned().unwrap_or_default();
        format!("{black}/{white}/{date}")
    })
}

fn write(format: &GameFormat, games: &Games) -> Result<Vec<u8>> {
    let mut writer = Writer::new(format.encoder.as_ref().unwrap(), Vec::new())?;
    for game in games.iter() {
        let mut bytes = Vec::new();
        (format.encoder.as_ref().unwrap().encode)(game.unwrap(), &mut bytes)?;
        writer.append(&bytes)?;
    }
    writer.finish()
}

fn random_games(count: usize, format: &GameFormat) -> Games {
    let mut random = Random::new(count as u64);
    let encoder = format.encoder.as_ref().unwrap();
    let mut games = Games::default();
    for _ in 0..count {
        let header = GameHeader {
            rule: Some([Rule::Standard, Rule::Freestyle, Rule::Renju][random.below(3)]),
            recorded: Some(
                [GameResult::BLACK, GameResult::WHITE, GameResult::Draw][random.below(3)],
            ),
            ..GameHeader::of_size(5 + random.below(27) as u8)
        };
        let header = (encoder.read_back)(header, Path::new("games"));
        let size = usize::from(header.size);
        let moves: Vec<_> = (0..5 + random.below(150))
            .map(|_| Move::new(random.below(size), random.below(size)))
            .collect();
        games.push(&moves, header, None).unwrap();
    }
    games
}

#[test]
fn written_games_read_back_across_many_parts() {
    for format in
        FORMATS.iter().filter(|format| format.encoder.is_some() && format.about.name != "bin")
    {
        let count = if format.about.name == "psq" { 1 } else { 8000 };
        let games = random_games(count, format);
        let expected: Vec<_> = games.iter().map(|game| describe(game.unwrap())).collect();
        let bytes = write(format, &games).unwrap();
        let name = if format.about.name == "binpack" { "games.binpack" } else { "games" };
        assert!(read(name, &bytes) == expected, "{}", format.about.name);
        if format.about.name == "judge" {
            let one_line: Vec<u8> = bytes.iter().map(|&byte| byte.max(b' ')).collect();
            assert!(read("games", one_line) == expected);
            let lines = bytes.iter().filter(|&&byte| byte == b'\n').count();
            let found = read("games", [&bytes[..], b"2\n1 1\n"].concat());
            assert_eq!(
                found[count],
                format!("line {}: the move count is 2, but 1 moves follow", lines + 1)
            );
        }
    }
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let mut random = Random::new(9);
    for source in FORMATS.iter().filter(|format| format.encoder.is_some()) {
        let sound = write(source, &random_games(2, source)).unwrap();
        for _ in 0..100 {
            let mut bytes = sound[..=random.below(sound.len())].to_vec();
            let at = random.below(bytes.len());
            bytes[at] = b"\0\n []();<\\9-\xff"[random.below(13)];
            for format in FORMATS {
                assert!(
                    drain(format.read(&input("a", &bytes), &Default::default()), describe).len()
                        <= bytes.len()
                );
            }
        }
    }
}

#[test]
fn every_cut_and_every_flipped_bit_of_an_omk_file_is_refused() {
    let sound = write(named("omk"), &random_games(2, named("omk"))).unwrap();
    let is_refused =
        |bytes: &[u8]| matches!(&read("a.omk", bytes)[..], [only] if only.starts_with("byte "));
    for at in 0..sound.len() {
        assert!(is_refused(&sound[..at]), "cut at {at}");
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(is_refused(&flipped), "flipped at {at}");
    }
    assert!(is_refused(&sound.repeat(2)));
}

#[test]
fn omk_version_1_keeps_its_bytes() {
    const FILE: &[u8] = b"\x89OMK\r\n\x1a\n\x01\0\0\0\
        \x03\0\x0f\x23\x08\x09\xff\xff\0\0\
        \0\0\x13\0\
        \x0c\0\0\0\0\0\0\0\x02\0\0\0\x50\xd1\xd6\xaa\
        \x1a\0\0\0\0\0\0\0\x4a\xfa\x3e\xa3KMO\x89";
    let mut games = Games::default();
    let header = GameHeader {
        rule: Some(Rule::Renju),
        recorded: Some(GameResult::WHITE),
        ..GameHeader::of_size(15)
    };
    games.push(&[Move::new(7, 8), Move::PASS, Move::OFF_BOARD], header, None).unwrap();
    games.push(&[], GameHeader::of_size(19), None).unwrap();
    assert_eq!(write(named("omk"), &games).unwrap(), FILE);
    assert_eq!(read("a.omk", FILE), ["renju 15 white: i8 pass off-board", "- 19 -:"]);
}

#[test]
fn a_round_of_tiny_games_is_cut_short_and_none_is_lost() {
    let count = 8 * records::ROUND_GAMES;
    let mut games = Games::default();
    (0..count).for_each(|_| games.push(&[], GameHeader::of_size(19), None).unwrap());
    let files = [
        input("a.moves", "h8\n".to_owned() + &"?\n".repeat(count - 1)),
        input("a.omk", write(named("omk"), &games).unwrap()),
    ];
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    for (file, format) in files.iter().zip([named("moves"), named("omk")]) {
        let rounds = format.read(file, &Default::default()).unwrap();
        let sizes: Vec<usize> = pool
            .install(|| rounds.map(|round| round.unwrap().iter().map(Games::len).sum()).collect());
        assert_eq!(sizes.iter().sum::<usize>(), count);
        assert!(sizes.iter().all(|&size| size < 4 * records::ROUND_GAMES), "{sizes:?}");
    }
}

#[test]
fn a_huge_record_costs_at_most_itself() {
    const LIMIT: usize = records::MAX_RECORD_BYTES;
    let rif = ("<database><games>", "</games></database>");
    for (name, (start, end), game, (before, after)) in [
        ("a.sgf", ("", ""), "(;B[hh])\n", ("(;C[", "](;B[hh])(;B[aa]))\n")),
        ("a.moves", ("", ""), "h8\n", ("h8", "\n")),
        ("a.rif", rif, "<game><move>h8</move></game>", ("<game><move>h8", "</move></game>")),
        ("a.pgn", ("", ""), "[Event \"?\"]\n\nh8\n", ("[Event \"?\"]\n\nh8", "\n")),
    ] {
        for (padding, failed) in [(LIMIT - 100, 0), (LIMIT + (1 << 20), 1)] {
            let some = game.repeat(40);
            let found = read(
                name,
                [start, &some, before, &" ".repeat(padding), after, &some, end].concat(),
            );
            let sound = found.iter().filter(|game| game.ends_with(": h8")).count();
            assert_eq!((found.len(), sound), (81, 81 - failed), "{name}");
            assert_eq!(found[40].ends_with("past the limit of 16 MiB"), failed == 1, "{name}");
        }
    }
}

#[test]
fn every_format_refuses_foreign_bytes() {
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x08\0\0\0\x08\x01\0\0\0\0\xect\x83&";
    for format in FORMATS {
        for bytes in [&png[..], b"Dear reader,\nthis is prose.\n"] {
            let rounds = format.read(&input("a", bytes), &Default::default());
            let found = drain(rounds, |_| String::new());
            assert!(!found.is_empty() && !found.contains(&String::new()), "{}", format.about.name);
        }
    }
}

#[test]
fn only_sgf_holds_set_up_stones() {
    let mut games = Games::default();
    games
        .push_with_set_up(&[Move::new(1, 1), Move::new(2, 2)], 2, GameHeader::of_size(15), None)
        .unwrap();
    for format in FORMATS.iter().filter(|format| format.encoder.is_some()) {
        assert_eq!(write(format, &games).is_ok(), format.about.name == "sgf");
    }
}

#[test]
fn bin_holds_the_position_before_each_move() {
    let mut games = Games::default();
    let header = GameHeader {
        rule: Some(Rule::Renju),
        recorded: Some(GameResult::WHITE),
        ..GameHeader::of_size(20)
    };
    games.push(&[Move::new(7, 8), Move::new(19, 0), Move::new(0, 1)], header, None).unwrap();
    let expected = ["i8", "i8 a20", "i8 a20 b1"].map(|moves| format!("renju 20 white: {moves}"));
    assert_eq!(read("a.bin", write(named("bin"), &games).unwrap()), expected);
}

/// Each game's rule, size and reason for ending, or its error.
fn judged(name: &str, bytes: impl AsRef<[u8]>, options: &GameOptions) -> Vec<String> {
    let parts: Vec<_> = read_with(name, bytes, options).flat_map(Result::unwrap).collect();
    let judge = |game: Result<Game, &crate::Error>| {
        let game = game.map_err(Clone::clone)?;
        let (rule, size) = options.checked_terms(game)?;
        Ok(format!("{rule} {size} {}", options.verdict(game)?.reason))
    };
    let games = parts.iter().flat_map(Games::iter).map(judge);
    games.map(|found: Result<_>| found.unwrap_or_else(|error| error.to_string())).collect()
}
