use super::*;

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

/// The numbers of games of different points.
fn numbers_of_games(count: usize, random: &mut Random) -> Vec<Vec<usize>> {
    let game = |_| {
        let moves = 9 + random.below(50);
        let first = random.below(361);
        let points = (0..moves).map(|at| (first + 37 * at) % 361);
        [moves].into_iter().chain(points.flat_map(|at| [at / 19 + 1, at % 19 + 1])).collect()
    };
    (0..count).map(game).collect()
}

/// A move a line, a game a line, or lines of some width whatever the games.
fn laid_out(games: &[Vec<usize>], layout: usize) -> String {
    let numbers = games.iter().flat_map(|game| (0..game.len()).map(move |at| (game, at)));
    let mut text = String::new();
    for (index, (game, at)) in numbers.enumerate() {
        let ends_line = match layout {
            PAIRS => at % 2 == 0,
            WHOLE => at + 1 == game.len(),
            width => (index + 1) % width == 0,
        };
        text += &format!("{}{}", game[at], if ends_line { '\n' } else { ' ' });
    }
    text + "\n"
}

const PAIRS: usize = 0;
const WHOLE: usize = usize::MAX;
const ONE_LINE: usize = usize::MAX - 1;

#[test]
fn line_breaks_may_change_anywhere() {
    let mut random = Random::new(5);
    for first in [PAIRS, WHOLE, 1] {
        for second in [PAIRS, WHOLE, ONE_LINE, 1, 2, 3, 7, 20, 39] {
            for (before, within) in [(3, 1), (300, 10), (300, 900)] {
                // The longest case spans several parts.
                if within > 10 && (first != PAIRS || ![ONE_LINE, 1, 2, 7].contains(&second)) {
                    continue;
                }
                let games = numbers_of_games(before + within + 30, &mut random);
                let expected = read("a.txt", laid_out(&games, WHOLE));
                let mixed = laid_out(&games[..before], first)
                    + &laid_out(&games[before..][..within], second);
                let case = format!("{first} {second} {before} {within}");
                assert!(read("a.txt", &mixed) == expected[..before + within], "{case}");
                let and_back = mixed + &laid_out(&games[before + within..], first);
                assert!(read("a.txt", and_back) == expected, "{case} and back");
            }
        }
    }
}

#[test]
fn a_wrong_count_invents_no_game() {
    let mut random = Random::new(6);
    for round in 0..400 {
        let mut games = numbers_of_games(12, &mut random);
        let layout = [PAIRS, WHOLE][round % 2];
        let mut expected = read("a.txt", laid_out(&games, layout));
        let bad = random.below(12);
        games[bad][0] = [games[bad][0] - 1 - random.below(3), games[bad][0] + 1 + random.below(90)]
            [random.below(2)];
        let found = read("a.txt", laid_out(&games, layout));
        assert!(found[bad].contains("the move count is"), "{round}: {found:?}");
        expected[bad].clone_from(&found[bad]);
        assert_eq!(found, expected, "{round}");
    }
}

#[test]
fn other_numbers_get_no_verdicts() {
    let mut random = Random::new(7);
    for (rows, width, least, most) in [
        (200, 1, 0, 3),
        (9000, 1, 1, 6),
        (50, 6, 0, 9),
        (400, 40, 1, 19),
        (30, 3, 100, 900),
        (60, 5, 1, 12),
    ] {
        for _ in 0..10 {
            let mut cell = |at| {
                format!(
                    "{}{}",
                    least + random.below(most + 1 - least),
                    if at % width == 0 { '\n' } else { ',' }
                )
            };
            let text: String = (1..=rows * width).map(&mut cell).collect();
            let found = read("a.csv", &text);
            assert!(
                found.len() == 1 && found[0].starts_with("line 1: "),
                "{rows}x{width}: {found:?}"
            );
            assert_eq!(format_of("a.csv", &text), None);
        }
    }
}
