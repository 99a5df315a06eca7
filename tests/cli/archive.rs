//! Forced wins, and game archives as a database.

use gridmill::batch::{Batch, Job, OmokOptions};
use gridmill::forced::{self, Finding};
use gridmill::game::{Move, parse_moves};
use gridmill::read::{GameOptions, Inputs};
use gridmill::{ErrorKind, Result};

use crate::support::Sandbox;

/// Black has an open three at ply 6, lets it lie, and wins with it later.
const MISSED: &str = "h8 a1 i8 a15 j8 o1 c3 o15 g8 f8 k8";

fn generated(sandbox: &Sandbox, name: &str, count: usize) {
    sandbox.run(&format!("gen omok --count {count} --seed 3 -o {name}")).exits(0);
}

fn sgf(black: &str, white: &str, result: &str) -> String {
    format!("(;GM[4]SZ[15]PB[{black}]PW[{white}]RE[{result}];B[hh])\n")
}

#[test]
fn forced_looks_at_the_last_undecided_position_or_at_every_one() {
    let sandbox = Sandbox::new();
    sandbox.write("a.moves", format!("{MISSED}\nh8 h9\nh8 nonsense\n"));
    let last = sandbox.run("forced a.moves").exits(1);
    assert_eq!(
        last.columns("item,ply,attacker,length,line"),
        ["0,10,black,1,k8", "1,2,black,0,", "2,,,,"]
    );
    let every = sandbox.run("forced a.moves --every-ply").exits(1);
    assert_eq!(every.columns("item,ply,length,kept"), ["0,6,2,0", "0,8,2,1", "0,10,1,1", "2,,,"]);
    assert!(sandbox.run("forced a.moves --nodes 0").exits(2).stderr.contains("--nodes"));
    sandbox.run("run a.moves --jobs omok,forced").exits(1);
    assert_eq!(sandbox.text("results/forced.csv"), last.stdout);
    assert_eq!(sandbox.text("results/omok.csv"), sandbox.run("omok a.moves").stdout);
}

#[test]
fn every_ply_gives_the_solvers_findings_on_any_number_of_threads() -> Result<()> {
    let sandbox = Sandbox::new();
    generated(&sandbox, "a.omk", 700);
    let mut expected = Vec::new();
    for game in Inputs::new([sandbox.path("a.omk")]).games(&GameOptions::default())? {
        let game = game?;
        let row = |found: &Finding| {
            let kept = found.kept.map_or(String::new(), |kept| u8::from(kept).to_string());
            format!("{},{},{},{kept}", game.item(), found.ply, found.length())
        };
        expected
            .extend(forced::every_ply(game.moves(), game.rule(), game.size(), 2)?.iter().map(row));
    }
    assert!(expected.iter().any(|row| row.contains(",-1,")));
    for threads in [1, 3] {
        let ran = sandbox.run(&format!("forced a.omk --every-ply --nodes 2 --threads {threads}"));
        assert_eq!(ran.exits(0).columns("item,ply,length,kept"), expected);
    }
    Ok(())
}

#[test]
fn details_name_the_result_event_and_opening() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.moves",
        "h8 h9 h10\nh8 g8 f6\nh8 i9 f6\nh8 g9 g7 a1\nh8 h9 h11\nh9 h8 h10\nh8 h9\n",
    );
    let openings = sandbox.run("omok a.moves --details").exits(0).columns("opening");
    assert_eq!(openings, ["D1", "D3", "I13", "I7", "", "", ""]);
    assert_eq!(sandbox.run("omok a.moves --details --size 16").columns("opening")[0], "");

    let five = ";B[aa];W[ab];B[ba];W[bb];B[ca];W[cb];B[da];W[db];B[ea]";
    sandbox.write(
        "b.sgf",
        format!("(;SZ[15]EV[=Cup]RE[W+R]{five})(;SZ[15]RE[W+R];B[hh];W[])(;SZ[15])"),
    );
    let ran = sandbox.run("omok b.sgf --details --moves --unique").exits(0);
    assert_eq!(ran.columns("result,event"), ["black,'=Cup", "white,", ","]);
    assert_eq!(ran.columns("sequence")[1], "h8 pass");
    assert!(ran.stdout.contains("duplicate_item,result,event,opening,sequence,error\n"));
}

#[test]
fn a_position_is_found_in_any_order_and_orientation() {
    let sandbox = Sandbox::new();
    let games = [
        "h8 h9 j10 k11",
        "j10 h9 h8",
        // A quarter turn, the other quarter turn, and a mirror image.
        "h8 i8 j6 k5",
        "h8 g8 f10 e11",
        "h8 h9 f10 pass",
        // Other colours, a stone twice, a pass for a stone, and too few moves.
        "h9 h8 j10",
        "h8 h9 h8",
        "h8 h9 pass",
        "h8 h9",
    ];
    sandbox.write("a.moves", games.join("\n"));
    let ran = sandbox.run("omok a.moves --position h8h9j10").exits(0);
    assert_eq!(ran.columns("item,next"), ["0,k11", "1,", "2,k11", "3,k11", "4,pass"]);
    let symmetric = sandbox.run("omok a.moves --position h8h9").exits(0);
    assert_eq!(symmetric.columns("item,next")[..3], ["0,f10", "2,f10", "3,f10"]);
    assert_eq!(sandbox.run("forced a.moves --position h8h9j10").columns("item").len(), 5);
    let converted = sandbox.run("convert a.moves --position h9h8j10 --to moves -o -").exits(0);
    assert_eq!(converted.stdout, "h9 h8 j10\n");
    assert!(sandbox.run("omok a.moves --position h8h8").exits(2).stderr.contains("two stones"));
    sandbox.run("omok a.moves --position p16 --size 15").exits(2);
}

#[test]
fn select_takes_tables_as_other_programs_write_them() {
    let sandbox = Sandbox::new();
    sandbox.write("=a, b.moves", "h8\nh9\nh10\n").write("c.moves", "a1\na2\n");
    sandbox.write("unnamed.moves", "not a game\n");
    let tables = [
        "path,item\n\"./=a, b.moves\",2\nc.moves,0\nc.moves,0\n",
        "\u{feff}Won games\r\n\r\n;\"Item\";\"Path\"\r\n7;0.0;c.moves\r\n;;\r\n8;2.0;'=a, b.moves\r\n",
        "item\tpath\n2e+00\t=a, b.moves\n0\t./c.moves\n",
        "{\"item\":2.0,\"path\":\".\\/=a, b.moves\"}\n{\"path\":\"c.moves\",\"item\":\"0\",\"more\":[]}\n",
        "[{\"path\":\"=a, b.moves\",\"item\":2},{\"path\":\"c.moves\",\"item\":0}]",
        "{\"path\":{\"4\":\"=a, b.moves\",\"9\":\"c.moves\"},\"item\":{\"9\":0,\"4\":2}}",
        "path           item  rule\n./=a, b.moves     2  renju\nc.moves           0  renju\n",
    ];
    for table in tables {
        sandbox.write("picked.table", table);
        let ran = sandbox.run("omok . --select picked.table --moves").exits(0);
        assert_eq!(ran.columns("item,sequence"), ["2,h10", "0,a1"], "{table}");
    }
    for name in ["own.parquet", "own.jsonl.zst", "own.tsv.gz"] {
        sandbox.run(&format!("forced . --select picked.table -o {name}")).exits(0);
        let ran = sandbox.run(&format!("convert . --select {name} --to moves -o -"));
        assert_eq!(ran.exits(0).stdout, "h10\na1\n");
    }
}

#[test]
fn select_says_why_games_are_missing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.moves", "h8\nnonsense\nh10\n");
    let stderr = |table: &str, status| {
        sandbox.write("t.csv", table).run("omok a.moves --select t.csv").exits(status).stderr
    };
    assert!(stderr("path,item\na.moves,0\na.moves,3\n", 1).contains("names item 3"));
    assert!(stderr("path,item\na.moves,1\n", 1).contains("item 1"));
    assert!(stderr("path,item\na.moves,0\na.moves,1.5\n", 2).contains("t.csv: line 3"));
    assert!(stderr("path;item\na.moves;1,000\n", 2).contains("found `1,000`"));
    assert!(stderr("file,number\na.moves,0\n", 2).contains("`path` and `item`"));
    let absolute = sandbox.path("a.moves").canonicalize().unwrap();
    assert!(stderr(&format!("path,item\n{},1\n", absolute.display()), 1).contains("item 1"));
    assert!(stderr("path,item\nelsewhere/a.moves,0\n", 2).contains("names none of the files"));
    sandbox.write("t.csv", "path,item\na.moves,0\ngone/b.moves,0\n");
    assert!(
        sandbox
            .run("convert a.moves gone --select t.csv -o b.sgf")
            .exits(1)
            .stderr
            .contains("gone")
    );
    sandbox.run("omok a.moves --select t.csv -o t.csv").exits(2);
    sandbox.run("convert a.moves --select t.csv --to moves -o t.csv").exits(2);
}

#[test]
fn the_library_picks_the_same_games() -> Result<()> {
    let sandbox = Sandbox::new();
    sandbox.write("a.moves", "h8 h9\nh8 i9\nh8 g8\nh8 h7\n").write("b.moves", "nonsense");
    let path = sandbox.path("a.moves").display().to_string();
    sandbox.write("t.csv", format!("path,item\n{path},1\n{path},2\n"));
    let mut options = GameOptions::default();
    options.select = Some(sandbox.path("t.csv"));
    options.position = Some(parse_moves("h8 h9")?);
    let games: Vec<_> = Inputs::new([sandbox.path("")]).games(&options)?.collect::<Result<_>>()?;
    assert_eq!(
        games.iter().map(|game| (game.item(), game.moves()[1])).collect::<Vec<_>>(),
        [(2, Move::new(7, 6))]
    );

    let mut options = OmokOptions::default();
    options.standings = true;
    options.details = true;
    let refusal = Batch::new(Job::Omok(options), [path]).columns().unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Usage);
    Ok(())
}

#[test]
fn shards_merge_and_a_changed_table_is_not_resumed() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c"] {
        sandbox.write(format!("games/{name}.moves"), format!("{MISSED}\nh8 h9 j10\n"));
    }
    for job in ["forced games --every-ply", "omok games --details --moves --position h8"] {
        for shard in 0..2 {
            sandbox.run(&format!("{job} --shard {shard}/2 -o {shard}.parquet")).exits(0);
        }
        assert_eq!(
            sandbox.run("merge 0.parquet 1.parquet").exits(0).stdout,
            sandbox.run(job).stdout
        );
    }
    sandbox.run("omok games --standings --shard 0/2").exits(2);
    for rows in ["games/a.moves,0", "games/b.moves,1\ngames/c.moves,0"] {
        sandbox.write("t.csv", format!("path,item\n{rows}\n"));
        sandbox.run("forced games --select t.csv --resume -o out.csv").exits(0);
        assert_eq!(sandbox.text("out.csv"), sandbox.run("forced games --select t.csv").stdout);
    }
}

#[test]
fn standings_and_the_crosstable_count_results() {
    let sandbox = Sandbox::new();
    let games = [
        sgf("b", "a", "W+R"),
        sgf("a", "b", "B+R"),
        sgf("a", "b", "0"),
        sgf("c", "a", "0"),
        sgf("c", "", "B+R"),
        sgf("c", "b", "?"),
    ];
    sandbox.write("a.sgf", games.concat());
    let ran = sandbox.run("omok a.sgf --standings --rule renju").exits(0);
    let rows = ran.columns("rule,player,games,wins,draws,losses,score");
    assert_eq!(rows, ["renju,a,4,2,2,0,3.0", "renju,b,3,0,1,2,0.5", "renju,c,1,0,1,0,0.5"]);
    assert!(ran.stderr.contains("2 games lack"));
    let by_colour = "black_wins,black_draws,black_losses,white_wins,white_draws,white_losses";
    assert_eq!(ran.columns(by_colour), ["1,1,0,1,1,0", "0,0,1,0,1,1", "0,1,0,0,0,0"]);
    let ran = sandbox.run("omok a.sgf --crosstable").exits(0);
    let rows = ran.columns("player,opponent,games,wins,draws,losses");
    assert_eq!(rows, ["a,b,3,2,1,0", "a,c,1,0,1,0", "b,a,3,0,1,2", "c,a,1,0,1,0"]);
    for flags in ["--standings --crosstable", "--standings --summary", "--summary --moves"] {
        sandbox.run(&format!("omok a.sgf {flags}")).exits(2);
    }
}

/// Two players lie at x and -x, where the winner's expected score is the one it made.
#[test]
fn elo_is_the_most_likely_rating_even_after_a_clean_sheet() {
    let expected = |lead: f64| 1.0 / (1.0 + 10f64.powf(-lead / 400.0));
    for (wins, losses) in [(1, 0), (3, 1), (2000, 0)] {
        let games = sgf("a", "b", "B+R").repeat(wins) + &sgf("a", "b", "W+R").repeat(losses);
        let ratings = Sandbox::new().pipe("omok - --standings", games).exits(0).columns("elo");
        let rating: f64 = ratings[0].parse().unwrap();
        assert_eq!(ratings[1], format!("-{}", ratings[0]));
        let score_at = |x: f64| (wins + losses) as f64 * expected(2.0 * x) + expected(x);
        let score = wins as f64 + 0.5;
        assert!(score_at(rating - 0.06) < score && score < score_at(rating + 0.06), "{rating}");
    }
}

#[test]
fn set_up_stones_have_no_order_and_are_no_moves() {
    let sandbox = Sandbox::new();
    let games = [
        "(;SZ[15]AB[hh][ih][jh]AW[aa][ao][oa])",
        "(;SZ[15]AB[hj][hh][hi]AW[oa][aa][ao])",
        "(;SZ[15]AB[hh][ih][jh]AW[aa][ao][oa]PL[W])",
        "(;SZ[15];B[hh];W[aa];B[ih];W[ao];B[jh];W[oa])",
    ];
    sandbox.write("a.sgf", games.concat());
    assert_eq!(sandbox.run("omok a.sgf --unique").columns("duplicate_item"), ["", "0", "", ""]);
    let summary = sandbox.run("omok a.sgf --summary --unique");
    assert_eq!(summary.columns("games,moves_min,moves_max,duplicates"), ["4,0,6,1"]);
    let forced = sandbox.run("forced a.sgf").exits(0).columns("ply,attacker,length");
    assert_eq!(forced, ["0,black,2", "0,black,2", "0,white,0", "6,black,2"]);
    assert_eq!(sandbox.run("omok a.sgf --position h8").columns("item"), ["3"]);
}

#[test]
fn a_ply_is_drawn_with_its_forced_line_and_forbidden_points() {
    let sandbox = Sandbox::new();
    sandbox.write("a.moves", format!("{MISSED}\nwhite h8 a1 i8 a15 g9 o1 g10\n"));
    let shown = |flags: &str| sandbox.run(&format!("show a.moves {flags}")).exits(0).stdout;
    let text = shown("--ply 6");
    assert!(text.contains("(X1)") && text.contains(" O6") && !text.contains("X7"), "{text}");
    assert!(text.contains("black to play after move 6\nforced win in 2: "), "{text}");
    assert_eq!(shown("--job forced"), shown("--ply 10"));
    assert_eq!(shown("--ply 11"), shown(""));
    assert!(sandbox.run("show a.moves --ply 12").exits(2).stderr.contains("ends at ply 11"));

    let text = shown("--item 1 --ply 7 --rule renju");
    assert_eq!(text.matches('#').count(), 1, "{text}");
    assert!(text.contains("no forced win") && text.contains("forbidden to black: g8"), "{text}");
    assert!(!shown("--item 1 --ply 7").contains('#'));
    assert!(shown("--item 1").contains("recorded result: white wins"));
}

#[test]
fn set_up_stones_are_drawn_without_a_number() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sgf", "(;SZ[5]AB[aa]AW[ba];B[ca])");
    assert!(sandbox.run("show a.sgf").stdout.contains(" 5   X   O  X1   .   .\n"));
    sandbox.run("show a.sgf --ply 0 -o a.svg").exits(0);
    let svg = sandbox.text("a.svg");
    assert!(svg.matches("<circle").count() == 2 && !svg.contains(">0<"), "{svg}");
}
