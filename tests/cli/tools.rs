//! `convert`, `show` and the help.

use crate::support::Sandbox;

#[test]
fn converted_files_give_the_same_answers() {
    let sandbox = Sandbox::new();
    sandbox.run("gen grid --pattern blobs --period 20 --size 50x77 -o grid.pbm").exits(0);
    sandbox.run("gen omok --count 300 -o games.omk").exits(0);
    let chains = [
        ("square --count", "", "side,top,left,squares", "grid.pbm a.npy a.png a.txt a.tif a.pbm"),
        (
            "omok --size 19 --rule standard",
            "--size 19 --force",
            "moves,ply,reason",
            "games.omk b.sgf b.txt b.moves b.omk",
        ),
    ];
    for (job, flags, columns, chain) in chains {
        let answers = |file: &str| sandbox.run(&format!("{job} {file}")).exits(0).columns(columns);
        for step in chain.split(' ').collect::<Vec<_>>().windows(2) {
            sandbox.run(&format!("convert {} -o {} {flags}", step[0], step[1])).exits(0);
            assert_eq!(answers(step[1]), answers(step[0]), "{step:?}");
        }
    }
    assert!(sandbox.read("a.pbm") == sandbox.read("grid.pbm"));
}

#[test]
fn png_and_tiff_keep_the_place_on_the_map() {
    let sandbox = Sandbox::new();
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/datasets/grids");
    sandbox.shell(&format!("cp '{examples}'/{{island.tif,office.*}} .")).exits(0);
    sandbox
        .write("hills.asc", "ncols 2\nnrows 2\nxllcorner 5\nyllcorner 7\ncellsize 3\n1 1\n0 1\n");
    let outline = |file: &str| {
        let table = sandbox.run(&format!("rect {file} --format geojson")).exits(0).stdout;
        let table: serde_json::Value = serde_json::from_str(&table).unwrap();
        table["features"][0]["geometry"].clone()
    };
    for source in ["island.tif", "office.yaml", "hills.asc"] {
        assert!(outline(source).is_object());
        for copy in ["a.tif", "b.png"] {
            let ran = sandbox.run(&format!("convert {source} -o {copy} --force")).exits(0);
            assert!(!ran.stderr.contains("warning"), "{ran:?}");
            assert_eq!(outline(copy), outline(source), "{source} as {copy}");
        }
    }
    let said = |arguments: &str| sandbox.run(&format!("convert {arguments}")).exits(0).stderr;
    assert!(said("island.tif -o c.pbm --force").contains("does not keep map coordinates"));
    said("c.pbm -o b.png");
    assert!(!sandbox.path("b.png.aux.xml").exists());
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
        ("grid.txt -o o.jpg", 2),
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
