//! What the command says so that its user knows what to do next.

use crate::support::Sandbox;

#[test]
fn a_missing_path_points_to_standard_input() {
    let ran = Sandbox::new().write("g.txt", "h8\n").shell("$G omok < g.txt").exits(2);
    assert!(ran.stderr.contains("give - as the PATH"), "{ran:?}");
}

#[test]
fn the_summary_names_the_extensions_that_a_walk_skipped() {
    let sandbox = Sandbox::new();
    sandbox
        .write("d/a.docx", "")
        .write("d/b.DOCX.gz", "")
        .write("d/LICENSE", "")
        .write("d/c.txt", "prose");
    let said = sandbox.run("rect d").exits(0).stderr;
    assert!(said.ends_with("\nskipped: 2 .docx, 1 with no extension, 1 .txt\n"), "{said}");
}

#[test]
fn help_lists_the_formats_of_its_command_and_cells_before_plumbing() {
    let help = |command: &str| Sandbox::new().run(&format!("{command} --help")).exits(0).stdout;
    let offers = |command: &str, format: &str| help(command).contains(&format!("- {format}:"));
    assert!(offers("rect", "geojson") && !offers("chess", "geojson") && !offers("run", "geojson"));
    assert!(offers("chess", "answer") && !offers("info", "answer"));
    assert!(offers("gen omok", "sgf") && !offers("gen grid", "sgf") && !offers("gen omok", "npy"));
    for command in ["square", "rect", "chess", "info", "run", "convert", "show"] {
        let help = help(command);
        assert!(
            help.find("--threshold <").unwrap() < help.find("--threads <").unwrap(),
            "{command}"
        );
    }
}

#[test]
fn the_instruction_set_is_the_one_asked_for_or_else_that_is_said() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pbm", "P1 1 1 1");
    let said = |level: &str| {
        sandbox.shell(&format!("GRIDMILL_SIMD={level} $G square -q a.pbm")).exits(0).stderr
    };
    assert!(said("axv2").contains("GRIDMILL_SIMD=axv2 is ignored"));
    assert_eq!(said(if cfg!(target_arch = "x86_64") { "SSE2" } else { "neon" }), "");
}

#[test]
fn a_verdict_that_rests_on_an_assumed_rule_is_an_error_in_every_command() {
    let sandbox = Sandbox::new();
    sandbox.write("a.moves", "a1 a9 b1 c9 c1 e9 e1 g9 f1 i9 d1\n");
    for command in ["omok", "omok --summary", "forced", "show", "convert -o a.omk"] {
        let ran = sandbox.run(&format!("{command} a.moves")).exits(1);
        assert!(ran.stderr.contains("give --rule"), "{ran:?}");
        sandbox.run(&format!("{command} a.moves --rule standard")).exits(0);
    }
}

#[test]
fn each_command_is_introduced_as_the_list_of_commands_has_it() {
    let sandbox = Sandbox::new();
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let list = words(&sandbox.run("--help").stdout);
    for command in "square rect circle fit chess omok forced info run show convert merge".split(' ')
    {
        let help = sandbox.run(&format!("{command} --help")).stdout;
        let about = words(help.split("\n\n").next().unwrap());
        assert!(list.contains(&format!("{command} {about}")), "{command}: {about}");
    }
}
