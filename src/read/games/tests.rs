use super::formats::{moves, omk};
use super::*;
use crate::game::{Game, GameHeader, GameResult, Move, Notes, Rule};
use crate::support::random::Random;

fn input(name: &str, bytes: impl AsRef<[u8]>) -> Input {
    Input::from_bytes(name, bytes.as_ref().to_vec())
}

fn describe(game: Game) -> String {
    let GameHeader { rule, size, recorded, .. } = game.header;
    let (rule, recorded) = (rule.map_or("-", Rule::name), recorded.map_or("-", GameResult::name));
    game.moves
        .iter()
        .fold(format!("{rule} {size} {recorded}:"), |text, played| format!("{text} {played}"))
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

fn players(name: &str, text: &str) -> Vec<String> {
    drain(open(&input(name, text)), |game| {
        let Notes { black, white, date, .. } = game.notes.cloned().unwrap_or_default();
        format!("{black}/{white}/{date}")
    })
}

fn write(format: &GameFormat, games: &Games) -> Result<Vec<u8>> {
    let mut writer = Writer::new(format, Vec::new())?;
    for game in games.iter() {
        let mut bytes = Vec::new();
        (format.encoder.as_ref().unwrap().encode)(game.unwrap(), &mut bytes)?;
        writer.append(&bytes)?;
    }
    writer.finish()
}

#[test]
fn judge_text_reads_the_same_however_it_is_laid_out() {
    for text in [
        "3\n1 2\n3 4\n5 6\n1\n7 8\n",
        "3 1 2 3 4 5 6\r1 7 8",
        "3\r\n1 2 3 4 5 6\r\n\r\n1\r\n7 8\r\n",
        "3 1 2 3 4 5 6 1 7 8",
        "```text\n3e0 1.0E+00 2 3 4 5 6\n1 7 8\n```",
        "3 1\n2 3 4\n5\n6 1 7\n8",
        "Round 2\nrow;col\n3;\n1;2\n3;4\n;\n5;6\n1;\n7;8",
        "# saved\n  3.0\n  1.0\t2.0\n  \"3\",\"4\"\n  05 +6\n# next\n1\n7 8",
    ] {
        assert_eq!(read("a.txt", text), ["- 19 -: b1 d3 f5", "- 19 -: h7"], "{text:?}");
        assert_eq!(
            detect(&input("a.txt", text)).map(|format| format.about.name),
            Some("judge"),
            "{text:?}"
        );
    }
}

#[test]
fn a_bad_judge_game_costs_one_error() {
    let good = "4\n1 2\n3 4\n5 6\n7 8\n";
    for (bad, message) in [
        ("3\n1 2\n3 4\n", "line 6: the move count is 3, but 2 moves follow"),
        ("1\n1 2\n3 4\n", "line 6: the move count is 1, but 2 moves follow"),
        ("3\n1 2\n3\n5 6\n", "line 6: the move count is 3, but 2 and a half moves follow"),
        ("2\n1 2\n3 x\n", "line 8: expected a row or column, found `x`"),
        ("-2\n1 2\n3 4\n", "line 6: expected a move count, found `-2`"),
        ("99999999999\n1 2\n", "line 6: the game is past the limit of 65535 moves"),
    ] {
        let game = "- 19 -: b1 d3 f5 h7";
        assert_eq!(read("a.txt", [good, bad, good, good].concat()), [game, message, game, game]);
    }
    let found = read("a.txt", "2 1 2 3 4\n2 1 2 3\n2 5 6 7 8\n1 -1 300");
    assert_eq!(found[1], "line 2: the move count is 2, but 1 and a half moves follow");
    assert_eq!(found[2..], ["- 19 -: f5 h7", "- 19 -: off-board"]);
}

#[test]
fn grids_and_prose_are_not_games() {
    for text in [
        "0 1 1\n1 1 1\n1 0 1\n",
        "1 1 1\n1 1 1\n",
        "2\n1 1\n1 1\n",
        "2\n3 4\n5 6\n",
        "3\n1 2 3\n4 5 6\n7 8 9\n",
        "3 2\n1 1\n0 1\n1 1\n",
        "2 3\n1 2 3\n1 5 6\n",
        "0110\n1001\n",
        "1\n1\n1\n",
        "3 3 3 3 3 3 3\n3 3 3 3 3 3 3\n",
        "c1,c2,c3,c4\n1,0,1,1\n",
        "title\nx,y,z\n1,0,1\n0,1,1\n1,1,0\n0,0,1\n2,2,1\n",
        "P1\n2 2\n0 1\n1 0\n",
        "[[0,1],\n[1,1]]",
        "Print it on A4 paper.\nThen fold it (twice).\n",
        "[Event \"x\"]\n\n1. e4 e5 2. Nf3 1-0",
        "<database><table/></database>",
        "",
    ] {
        assert_eq!(detect(&input("a.txt", text)).map(|format| format.about.name), None, "{text:?}");
    }
    assert_eq!(
        read("a.txt", "0 1 1\n1 1 1\n"),
        ["line 1: these rows of 0 and 1 are a grid, not games"]
    );
    assert!(read("a.txt", "Dear reader")[0].starts_with("line 1: expected a move count"));
}

#[test]
fn psq_takes_the_colour_from_the_name_and_the_rule_from_the_league() {
    let text = "Piskvorky 20x20, 11:11, 0\r\n8,9,0\r\n-1,0,6\r\n2,3\r\nengine-a\r\nengine-b\r\n-1\r\n2,Renju\r\n";
    assert_eq!(read("1_2_3_1.psq", text), ["renju 20 black: h9 off-board b3"]);
    assert_eq!(read("old.psq", text), ["renju 20 -: h9 off-board b3"]);
    assert_eq!(players("1_2_3_1.psq", text), ["engine-b/engine-a/"]);
    assert_eq!(players("1_2_3_2.psq", text), ["engine-a/engine-b/"]);
    assert_eq!(
        read("a.psq", "Piskvorky 15x20, 0:0, 0"),
        ["line 1: the board is 15x20, not square"]
    );
    for end in ["", "9,9,0\n-1"] {
        let text = format!("Piskvorky 15x15, 0:0, 0\n8,8,0\n7,x,0\n{end}");
        assert_eq!(read("a.psq", text), ["line 3: expected a move `x,y,time`, found `7,x,0`"]);
    }
}

#[test]
fn rec_counts_from_zero() {
    let text = "engine-a\nengine-b\n0,0,5\n7,8,900\n0\n";
    assert_eq!(read("a.REC", text), ["- 20 -: a1 h9"]);
    assert_eq!(players("a.rec", text), ["engine-a/engine-b/"]);
    assert_eq!(
        read("a.rec", "a\nb\nx,1,5\n7,8,9\n"),
        ["line 3: expected a move `x,y,time`, found `x,1,5`"]
    );
}

#[test]
fn move_strings_may_be_spaced_numbered_or_run_together() {
    let text = "result,moves\nh8h9j10\nWHITE H8_I9 -- pass\n\n1. h8 h9 2. af32\nh8 h\nunknown\n";
    let error = "line 6: expected a move such as h8, found `h`";
    assert_eq!(
        read("a.txt", text),
        [
            "- 15 -: h8 h9 j10",
            "- 15 white: h8 i9 pass pass",
            "- 15 -: h8 h9 af32",
            error,
            "- 15 -:"
        ]
    );
}

#[test]
fn sgf_follows_the_main_line_of_each_tree() {
    let text = "(;GM[4]SZ[20]RU[9]RE[W+R]C[a \\] (;B[aa\\])];B[hh](;W[tt];B[])(;W[aa]))\n\
                (;FF[4]RU[Soosyrv-8]RE[0]B[ab]W[tt])\n(;FF[4]AB[aa])\n(;FF[4];B[aa];B[bb])\n\
                (;FF[4];B[aa]\n(;SZ[9:10])\n(;FF[4]RU[Gomoku];B[cc])";
    let expected = [
        "caro 20 white: h8 t20 pass",
        "renju 15 draw: a2 pass",
        "line 3: set-up stones (AB, AW, AE) are not supported",
        "line 4: the colours do not alternate: move 2 is not white's",
        "line 5: the game tree is not closed",
        "line 6: the board is 9x10, not square",
        "- 15 -: c3",
    ];
    assert_eq!(read("a.txt", text), expected);
    assert_eq!(players("a.sgf", "(;PB[a\\]]PW[b]DT[2020-01-02])"), ["a]/b/2020-01-02"]);
}

#[test]
fn playok_results_name_a_seat() {
    let tags =
        "[Event \"?\"]\n[Black \"a\"]\n[White \"b\"]\n[Result \"1-0\"]\n[GameType \"61,15\"]\n\n";
    let text =
        format!("{tags}1. h8 i9 2. j8 white 3. -- h7 1-0\n\n{tags}1. h8 i9 2.\nj8 black 1-0\n");
    assert_eq!(read("a.txt", &text), ["- 15 black: h8 i9 j8 h7", "- 15 white: h8 i9 j8"]);
    assert_eq!(players("a.txt", &text), ["a/b/", "b/a/"]);
}

#[test]
fn rif_games_look_up_their_rule_and_players() {
    let text = r#"<database><rules><rule id="1" category="1"/><rule id="7" category="2"/></rules>
        <players><player id="1" name="a &amp;" surname="b"/><player id="2" name="c & d"/></players>
        <tournaments><tournament id="3" start="2020-01-02"/></tournaments><games>
        <game rule="1" black="1" white="2" tournament="3" bresult="0.5"><move>h8 i9</move><info>x & y</info></game>
        <!-- <game rule="1"><move>a1</move></game> -->
        <game rule="7" bresult="0"><move>h8 ?</move></game>
        <game rule="7" bresult="1"><move/></game>"#;
    let found = read("a.xml", format!("{text}</games></database>"));
    assert_eq!(
        found,
        [
            "renju 15 draw: h8 i9",
            "line 6: expected a move such as h8, found `?`",
            "standard 15 black:"
        ]
    );
    assert_eq!(players("a.rif", text)[0], "a & b/c & d/2020-01-02");
    assert_eq!(read("a.rif", text)[3], "line 7: the file is cut short: <games> is not closed");
}

fn random_games(count: usize, format: &GameFormat) -> Games {
    let mut random = Random::new(count as u64);
    let assumed_size = format.encoder.as_ref().unwrap().assumed_size;
    let mut games = Games::default();
    for _ in 0..count {
        let mut header = GameHeader::of_size(assumed_size.unwrap_or(5 + random.below(28) as u8));
        if assumed_size.is_none() {
            header.rule = Rule::ALL.get(random.below(7)).copied();
        }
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
    for format in FORMATS.iter().filter(|format| format.encoder.is_some()) {
        let count = if format.encoder.as_ref().unwrap().one_game_a_file { 1 } else { 8000 };
        let games = random_games(count, format);
        let expected: Vec<_> = games.iter().map(|game| describe(game.unwrap())).collect();
        let bytes = write(format, &games).unwrap();
        assert!(read("games", &bytes) == expected, "{}", format.about.name);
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
                    drain((format.open)(&input("a", &bytes), &Default::default()), describe).len()
                        <= bytes.len()
                );
            }
        }
    }
}

#[test]
fn an_endless_record_is_refused() {
    let text = ["(;FF[4]C[".as_bytes(), &vec![b'x'; records::MAX_RECORD_BYTES]].concat();
    assert_eq!(read("a.sgf", text), ["line 1: a record is past the limit of 16 MiB"]);
}

#[test]
fn every_cut_and_every_flipped_bit_of_an_omk_file_is_refused() {
    let sound = write(&omk::FORMAT, &random_games(2, &omk::FORMAT)).unwrap();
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
    assert_eq!(write(&omk::FORMAT, &games).unwrap(), FILE);
    assert_eq!(read("a.omk", FILE), ["renju 15 white: i8 pass off-board", "- 19 -:"]);
}

#[test]
fn a_round_of_tiny_games_is_cut_short_and_none_is_lost() {
    let count = 8 * records::ROUND_GAMES;
    let mut games = Games::default();
    (0..count).for_each(|_| games.push(&[], GameHeader::of_size(19), None).unwrap());
    let files = [
        input("a.moves", "h8\n".to_owned() + &"?\n".repeat(count - 1)),
        input("a.omk", write(&omk::FORMAT, &games).unwrap()),
    ];
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    for (file, format) in files.iter().zip([&moves::FORMAT, &omk::FORMAT]) {
        let rounds = (format.open)(file, &Default::default()).unwrap();
        let sizes: Vec<usize> = pool
            .install(|| rounds.map(|round| round.unwrap().iter().map(Games::len).sum()).collect());
        assert_eq!(sizes.iter().sum::<usize>(), count);
        assert!(sizes.iter().all(|&size| size < 2 * records::ROUND_GAMES), "{sizes:?}");
    }
}
