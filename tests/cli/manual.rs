//! The commands in the README and the manual, run on `datasets/`.
//!
//! The blocks of a page run in order, in one folder. An `sh` block must succeed, and a `console`
//! block must also print what it shows. One that installs software, needs a cluster or takes long
//! is fenced as `bash`, and is not run.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{BINARY, Sandbox};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<PathBuf> {
    let manual = walkdir::WalkDir::new(Path::new(ROOT).join("docs")).into_iter();
    let files = manual.map(|file| file.unwrap().into_path());
    let pages = files.filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.chain([Path::new(ROOT).join("README.md")]).collect()
}

#[test]
fn the_commands_of_every_page_run() {
    let folder = Path::new(BINARY).parent().unwrap().display();
    let mut blocks = 0;
    for page in pages() {
        let sandbox = Sandbox::new();
        sandbox.shell(&format!("cp -R '{ROOT}/datasets' '{ROOT}/scripts' .")).exits(0);
        let run = |script: &str| {
            let ran = sandbox
                .shell(&format!("set -e; export GRIDMILL=$G PATH='{folder}':$PATH\n{script}"));
            assert_eq!(ran.status, 0, "{page:?}:\n{script}\n{}", ran.stderr);
            ran.stdout
        };
        for fenced in fs::read_to_string(&page).unwrap().split("```").skip(1).step_by(2) {
            match fenced.split_once('\n') {
                Some(("sh", script)) => drop(run(script)),
                Some(("console", session)) => {
                    for step in format!("\n{session}").split("\n$ ").skip(1) {
                        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                        assert_eq!(
                            run(command).trim_end(),
                            shown.trim_end(),
                            "{page:?}: {command}"
                        );
                    }
                }
                _ => continue,
            }
            blocks += 1;
        }
    }
    assert!(blocks > 5);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split("```").step_by(2);
        let links = prose.flat_map(|prose| prose.split("](").skip(1));
        for link in
            links.filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains(':'))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page:?}: {link}");
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines()
                    .filter(|line| line.starts_with('#'))
                    .any(|line| anchor(line) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{page:?}: {link}");
        }
    }
}
