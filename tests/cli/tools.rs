//! `gen`, `convert`, `show`, `bench` and the manual.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::Sandbox;

#[test]
fn generated_files_do_not_depend_on_threads_and_have_their_answers() {
    let sandbox = Sandbox::new();
    let recipes = [
        ("square", "grid --pattern planted --size 900x1100 --count 2", "a.pbm"),
        ("square", "grid --pattern disc --size 70x50 --count 3", "b.npy"),
        ("square", "grid --pattern walls --period 9 --size 30", "c.txt"),
        ("chess", "chess --size 31x40 --count 5", "d.pbm"),
        ("chess", "chess --kind flipped --size 9", "e.txt"),
        ("omok", "omok --count 5000", "f.omk"),
        ("omok", "omok --count 40", "g.txt"),
    ];
    let mut solved = BTreeMap::new();
    for (job, recipe, name) in recipes {
        let generate = |flags: &str| {
            sandbox.run(&format!("gen {recipe} {flags} -o {name}")).exits(0);
            sandbox.read(name)
        };
        let other_seed = generate("--seed 2");
        assert!(generate("-j 1") == generate("-j 3"), "{recipe}");
        assert_eq!(
            sandbox.read(name) == other_seed,
            recipe.contains("disc") || recipe.contains("walls")
        );
        for line in sandbox.run(&format!("{job} {name} --format jsonl")).exits(0).stdout.lines() {
            let mut row: Value = serde_json::from_str(line).unwrap();
            row["job"] = job.into();
            solved.insert(format!("{} {}", row["path"], row["item"]), row);
        }
    }
    for line in sandbox.text("answers.jsonl").lines() {
        let answer: Value = serde_json::from_str(line).unwrap();
        let row = solved
            .remove(&format!("{} {}", answer["path"], answer["item"]))
            .expect("one answer an item");
        answer
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(name, value)| assert_eq!(&row[name], value, "{line}"));
    }
    assert!(solved.is_empty());
}

#[test]
fn converted_files_give_the_same_answers() {
    let sandbox = Sandbox::new();
    sandbox.run("gen grid --pattern blobs --period 20 --size 50x77 -o grid.pbm").exits(0);
    sandbox.run("gen omok --count 300 -o games.omk").exits(0);
    let chains = [
        ("square --count", "side,top,left,squares", "grid.pbm a.npy a.txt a.pbm"),
        ("omok --size 19", "moves,ply,reason", "games.omk b.sgf b.txt b.moves b.omk"),
    ];
    for (job, columns, chain) in chains {
        let answers = |file: &str| sandbox.run(&format!("{job} {file}")).exits(0).columns(columns);
        for step in chain.split(' ').collect::<Vec<_>>().windows(2) {
            sandbox.run(&format!("convert {} -o {}", step[0], step[1])).exits(0);
            assert_eq!(answers(step[1]), answers(step[0]), "{step:?}");
        }
    }
    assert!(sandbox.read("a.pbm") == sandbox.read("grid.pbm"));
}

#[test]
fn convert_refuses_what_it_cannot_read_or_hold() {
    let sandbox = Sandbox::new();
    sandbox
        .write("grid.txt", "11\n11\n")
        .write("games.txt", "h8 h9\nh8 h7\nh8 --\n")
        .write("bad.pbm", "P4 9 9 x");
    let cases = [
        ("grid.txt -o o.omk", 2),
        ("games.txt -o o.pbm", 2),
        ("grid.txt -o o.png", 2),
        ("games.txt -o o.txt", 2),
        ("grid.txt bad.pbm -o o.pbm", 1),
    ];
    for (arguments, status) in cases {
        sandbox.run(&format!("convert {arguments}")).exits(status);
    }
    assert_eq!(sandbox.shell("ls -A").stdout.lines().count(), 3);
    assert_eq!(
        sandbox.run("convert games.txt --unique --to moves -o -").exits(0).stdout,
        "h8 h9\nh8 --\n"
    );
}

#[test]
fn show_draws_grids_as_png_and_games_as_svg_or_text() {
    let sandbox = Sandbox::new();
    sandbox
        .write("grid.txt", "1100\n0011\n")
        .write("games.txt", "h8\nh8 a1 i8 a2 j8 a3 k8 a4 l8\n");
    let mut pictures = Vec::new();
    for job in ["square", "rect", "chess"] {
        sandbox.run(&format!("show grid.txt --job {job} -o a.png")).exits(0);
        assert!(
            sandbox.read("a.png").starts_with(b"\x89PNG")
                && !pictures.contains(&sandbox.read("a.png"))
        );
        pictures.push(sandbox.read("a.png"));
    }
    sandbox.run("show games.txt --item 1 -o a.svg").exits(0);
    assert!(sandbox.text("a.svg").contains("black wins on move 9"));
    assert!(sandbox.run("show games.txt --item 1").exits(0).stdout.contains("[X9]"));
    for wrong in ["games.txt --item 2", "games.txt -o b.png", "grid.txt -o b.svg"] {
        sandbox.run(&format!("show {wrong}")).exits(2);
    }
}

#[test]
fn bench_measures_the_jobs_that_have_inputs_at_each_thread_count() {
    let sandbox = Sandbox::new();
    sandbox.write("games.txt", "h8 h9\n");
    let ran = sandbox.run("bench games.txt -j 3 --plot plot.svg").exits(0);
    assert_eq!(ran.columns("job,threads,items,bytes"), ["omok,1,1,6", "omok,2,1,6", "omok,3,1,6"]);
    assert!(ran.rows().iter().all(|row| row.values().all(|value| !value.is_empty())));
    assert_eq!(sandbox.text("plot.svg").matches("<polyline").count(), 2);
}

#[test]
fn every_command_has_examples_a_man_page_and_completions() {
    let sandbox = Sandbox::new();
    let completions = sandbox.run("completions bash").exits(0).stdout;
    sandbox.run("man -o man").exits(0);
    for command in
        "square rect circle fit chess omok forced run info show convert merge gen check bench"
            .split(' ')
    {
        assert!(
            sandbox
                .run(&format!("{command} --help"))
                .stdout
                .contains(&format!("gridmill {command} "))
        );
        assert!(sandbox.text(&format!("man/gridmill-{command}.1")).contains("Examples:"));
        assert!(completions.contains(&format!("gridmill,{command})")));
    }
}
