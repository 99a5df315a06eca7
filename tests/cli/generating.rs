//! `gen`.

use std::collections::{BTreeMap, BTreeSet};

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
fn land_is_the_same_mask_in_every_format_and_on_any_threads() {
    let sandbox = Sandbox::new();
    let recipe = "gen grid --pattern land --size 700x900";
    sandbox.run(&format!("{recipe} -o land.pbm")).exits(0);
    for name in ["land.png", "land.tif"] {
        let made = |threads: u8| {
            sandbox.run(&format!("{recipe} -j {threads} -o {name}")).exits(0);
            sandbox.read(name)
        };
        assert!(made(1) == made(3), "{name}");
        assert!(sandbox.read(name).len() * 4 < sandbox.read("land.pbm").len(), "{name}");
        sandbox.run(&format!("convert {name} -o copy.pbm")).exits(0);
        assert!(sandbox.read("copy.pbm") == sandbox.read("land.pbm"), "{name}");
    }
    assert!(sandbox.run("info land.tif").exits(0).stdout.contains("EPSG::32631"));
}

#[test]
fn label_images_have_sizes_within_the_range_and_labels_within_the_count() {
    let sandbox = Sandbox::new();
    sandbox.run("gen grid --pattern labels --labels 5 --size 40x90..60x99 --files 9 -o d").exits(0);
    let rows = sandbox.run("info d --each label").exits(0).rows();
    let seen = |column: &str| -> BTreeSet<u32> {
        rows.iter().map(|row| row[column].parse().unwrap()).collect()
    };
    for (column, range) in [("rows", 40..=60), ("cols", 90..=99), ("label", 1..=5)] {
        assert!(seen(column).len() > 2 && seen(column).iter().all(|it| range.contains(it)));
    }
}

#[test]
fn games_under_a_rule_have_its_fouls_and_planted_forced_wins() {
    let sandbox = Sandbox::new();
    sandbox.run("gen omok --rule renju --count 300 -o data/games.omk").exits(0);
    sandbox.run("run data --jobs omok,forced -o r").exits(0);
    let checked = sandbox.run("check data r").exits(0).stdout;
    assert_eq!(checked, "600 of 600 answers right, 0 wrong, 0 missing\n");
    let reasons = sandbox.run("omok data").exits(0).columns("reason");
    for foul in ["overline", "double-four", "double-three"] {
        assert!(reasons.iter().any(|reason| reason == foul), "{foul}");
    }
    assert!(sandbox.text("data/answers.jsonl").contains("\"length\":5"));
}

#[test]
fn an_error_names_the_flag_that_is_at_fault() {
    let cases = [
        ("grid --size 9 --side 10 -o a.pbm", "--side"),
        ("grid --density 2 -o a.pbm", "--density"),
        ("grid --size 9..5 -o a.pbm", "--size"),
        ("grid --count 2 -o a.png", "--count"),
        ("grid --size 5..9 --count 2 -o a.npy", "--count"),
        ("grid --pattern land --answers rect -o a.pbm", "--answers"),
        ("chess --size 1 -o a.pbm", "--size"),
        ("omok --size 40 -o a.omk", "--size"),
        ("omok --count 2 -o a.psq", "--count"),
    ];
    let sandbox = Sandbox::new();
    for (arguments, flag) in cases {
        let said = sandbox.run(&format!("gen {arguments}")).exits(2).stderr;
        let first_flag = said.find("--").map(|start| &said[start..]);
        assert!(first_flag.is_some_and(|rest| rest.starts_with(flag)), "{arguments}: {said}");
    }
    assert_eq!(sandbox.shell("ls -A").stdout, "");
}
