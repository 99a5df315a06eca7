//! What `square`, `rect`, `chess` and `run` answer.

use crate::support::Sandbox;

fn answer(arguments: &str, grid: &str) -> String {
    Sandbox::new().pipe(&format!("{arguments} - --format answer"), grid).exits(0).stdout
}

#[test]
fn known_squares() {
    let cases = [
        ("[[0,1,1,1],[1,1,1,1],[1,1,1,1],[0,0,1,0]]", "9\n"),
        ("[[0,0,1,1],[1,1,1,1]]", "4\n"),
        ("[[1],[0],[0]]", "1\n"),
        ("[[1,0],[0,0]]", "1\n"),
    ];
    for algorithm in ["auto", "wavefront", "bitwise"] {
        for (grid, area) in cases {
            assert_eq!(answer(&format!("square --algorithm {algorithm}"), grid), area);
        }
    }
}

#[test]
fn known_boards() {
    assert_eq!(answer("chess", "{{0,1,1,0},{0,1,1,0},{1,0,0,1},{1,0,0,1}};"), "2\n");
    assert_eq!(answer("chess", "[[0,1],[1,0]]"), "0\n");
    assert_eq!(answer("chess", "[[1,0],[1,0]]"), "-1\n");
}

#[test]
fn chess_gives_a_plan_or_a_witness() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.txt", "1100\n0011\n")
        .write("b.txt", "101\n011\n")
        .write("c.txt", "110\n110\n");
    let expected = "path,item,rows,cols,swaps,row_swaps,col_swaps,reason,row,col,plan,error\n\
        a.txt,0,2,4,1,0,1,,,,c1:2,\nb.txt,0,2,3,-1,,,pattern,1,2,,\nc.txt,0,2,3,-1,,,balance,,,,\n";
    assert_eq!(sandbox.run("chess c.txt b.txt a.txt --plan").exits(0).stdout, expected);
}

#[test]
fn an_empty_grid_has_no_position() {
    let ran = Sandbox::new().pipe("square - --count", "00\n00\n").exits(0);
    assert_eq!(
        ran.stdout,
        "path,item,rows,cols,side,area,top,left,squares,error\n-,0,2,2,0,0,,,0,\n"
    );
}

#[test]
fn limits_and_ranks_choose_among_rectangles() {
    let found = |flags: &str, columns: &str| {
        Sandbox::new()
            .pipe(&format!("rect - {flags}"), "11111111\n11111111\n11100000\n11100011\n")
            .exits(0)
            .columns(columns)
    };
    assert_eq!(found("", "height,width,area"), ["2,8,16"]);
    assert_eq!(found("--min-size 3x1", "height,width"), ["4,3"]);
    assert_eq!(found("--aspect 2:6", "height,width"), ["2,6"]);
    assert_eq!(found("--min-size 5x5", "area,top"), ["0,"]);
    assert_eq!(found("--top 9", "rank,area,top,left"), ["1,16,0,0", "2,6,2,0", "3,2,3,6"]);
}

#[test]
fn geojson_holds_an_anticlockwise_ring_in_map_units() {
    let sandbox = Sandbox::new();
    sandbox.write("m.pgm", b"P2 3 2 255 0 254 254 0 254 254");
    sandbox.write("m.yaml", "image: m.pgm\nresolution: 0.5\norigin: [10, 20, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n");
    sandbox.run("square . -o found.geojson").exits(0);
    let collection: serde_json::Value =
        serde_json::from_slice(&sandbox.read("found.geojson")).unwrap();
    let [feature] = &collection["features"].as_array().unwrap()[..] else { panic!("{collection}") };
    let ring =
        serde_json::json!([[[10.5, 21.0], [10.5, 20.0], [11.5, 20.0], [11.5, 21.0], [10.5, 21.0]]]);
    assert_eq!(
        (&feature["geometry"]["coordinates"], &feature["properties"]["side"]),
        (&ring, &2.into())
    );
}

#[test]
fn run_shares_files_out_between_the_jobs_and_can_be_repeated() {
    let sandbox = Sandbox::new();
    sandbox
        .write("grid.txt", "2\n0 1\n1 0\n")
        .write("game.txt", "3\n8 8\n8 9\n9 9\n")
        .write("notes.txt", "hello\n");
    for arguments in ["run .", "run .", "run ./game.txt ./grid.txt"] {
        assert!(
            sandbox.run(arguments).exits(0).stdout.contains("1 game in 1 file -> results/omok.csv")
        );
        let rows = |job: &str| {
            sandbox.text(&format!("results/{job}.csv")).split_once('\n').unwrap().1.to_owned()
        };
        assert_eq!(rows("square"), "./grid.txt,0,2,2,1,1,0,1,\n");
        assert_eq!(rows("chess"), "./grid.txt,0,2,2,0,0,0,,,,\n");
        assert_eq!(rows("omok"), "./game.txt,0,standard,19,3,-1,none,unfinished,,\n");
    }
}

#[test]
fn the_examples_all_solve() {
    let datasets = concat!(env!("CARGO_MANIFEST_DIR"), "/datasets");
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("run");
    command.arg(datasets);
    assert_eq!(crate::support::Ran::of(command, b"").exits(0).stdout.lines().count(), 3);
}

#[test]
fn tables_do_not_depend_on_threads_io_algorithm_or_instruction_set() {
    let sandbox = Sandbox::new();
    sandbox.run("gen grid --pattern blobs --period 700 --size 3001x4099 -o grids/a.pbm").exits(0);
    sandbox.run("gen grid --density 0.995 --size 1500x1203 --count 2 -o grids/b.npy").exits(0);
    for job in ["square", "rect"] {
        let expected = sandbox.run(&format!("{job} grids -j 1")).exits(0).stdout;
        for flags in ["-j 2 --io read", "-j 7 --io mmap"] {
            assert_eq!(sandbox.run(&format!("{job} grids {flags}")).stdout, expected);
        }
        // A level that is not taken up gets a warning.
        let lowest = if cfg!(target_arch = "x86_64") { "sse2" } else { "neon" };
        let ran = sandbox.shell(&format!("GRIDMILL_SIMD={lowest} $G {job} grids -q"));
        assert_eq!((&ran.stdout, ran.stderr.as_str()), (&expected, ""));
    }
    assert_eq!(
        sandbox.run("square grids --algorithm wavefront").stdout,
        sandbox.run("square grids --algorithm bitwise").stdout
    );
}
