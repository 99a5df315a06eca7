//! The `read` and `batch` modules, as another crate calls them.
#![cfg(feature = "images")]

use std::error::Error as _;
use std::fs;
use std::path::{Path, PathBuf};

use gridmill::batch::{Batch, ColumnType, Format, Job, Monitor, Notice, RectOptions, Value};
use gridmill::game::{Colour, GameResult, Rule};
use gridmill::read::{GameOptions, GridOptions, Inputs, Io};
use gridmill::{Error, ErrorKind, Place, square};

fn folder_of(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

#[test]
fn grids_come_in_order_and_a_bad_one_is_an_error_with_its_place() {
    let folder = folder_of(&[("a.pbm", b"P1 2 1 10 P1 1 1 1"), ("b.txt", b"0 1\n1 1\n1\n")]);
    let inputs =
        Inputs::new([folder.path().join("a.pbm"), folder.path().join("b.txt"), "~".into()]);
    let found: Vec<_> = inputs.grids(&GridOptions::default()).unwrap().collect();
    let [Ok(first), Ok(second), Err(ragged), Err(missing)] = &found[..] else {
        panic!("{found:?}")
    };
    assert_eq!((first.item(), first.grid().to_bools()), (0, vec![true, false]));
    assert_eq!((second.item(), second.path()), (1, &*folder.path().join("a.pbm")));
    assert_eq!((ragged.kind(), ragged.place()), (ErrorKind::Malformed, Some(Place::Line(3))));
    assert_eq!(ragged.path(), Some(&*folder.path().join("b.txt")));
    let cause = missing.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!(
        (cause.kind(), missing.path()),
        (std::io::ErrorKind::NotFound, Some(Path::new("~")))
    );
}

#[test]
fn one_grid_of_a_file_has_its_place_on_the_map() {
    let yaml = b"image: m.pgm\nresolution: 0.5\norigin: [10, 20, 0]\nfree_thresh: 0.1\n";
    let folder = folder_of(&[("m.yaml", yaml), ("m.pgm", b"P2 2 2 255 255 0 255 255")]);
    let inputs = Inputs::new([folder.path()]);
    let map = inputs.grid(0, &GridOptions::default()).unwrap();
    assert_eq!((map.grid().count_set(), map.georef().unwrap().corner(2, 1)), (3, [10.5, 20.0]));
    assert_eq!(inputs.grid(1, &GridOptions::default()).unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn a_grid_whose_file_is_cut_while_it_is_solved_fails_to_verify() {
    for io in [Io::Mmap, Io::Read] {
        let folder = folder_of(&[("a.pbm", &[&b"P4 4096 4096\n"[..], &[255; 2 << 20]].concat())]);
        let mut inputs = Inputs::new([folder.path()]);
        inputs.io = io;
        let record = inputs.grid(0, &GridOptions::default()).unwrap();
        assert_eq!(record.verify(), Ok(()));
        fs::write(record.path(), "").unwrap();
        square::largest(record.grid());
        assert_eq!(record.verify().unwrap_err().kind(), ErrorKind::Io);
    }
}

#[test]
fn games_have_their_terms_and_one_bad_record_costs_itself() {
    let games = b"(;GM[4]SZ[9]RU[renju]PB[first]RE[W+R];B[ee];W[ef])(;GM[4];B[?])(;GM[4];B[aa])";
    let folder = folder_of(&[("games.data", games)]);
    let mut inputs = Inputs::new([folder.path()]);
    assert_eq!(inputs.games(&GameOptions::default()).unwrap().count(), 0);
    inputs.from = Some("sgf".parse().unwrap());
    let found: Vec<_> = inputs.games(&GameOptions::default()).unwrap().collect();
    let [Ok(first), Err(bad), Ok(last)] = &found[..] else { panic!("{found:?}") };
    assert_eq!(first.moves(), ["e5".parse().unwrap(), "e4".parse().unwrap()]);
    assert_eq!((first.rule(), first.size(), first.black()), (Rule::Renju, 9, "first"));
    assert_eq!(first.recorded(), Some(GameResult::Win(Colour::White)));
    assert_eq!((bad.item(), bad.place(), last.item()), (Some(1), Some(Place::Line(1)), 2));
    assert_eq!(inputs.grids(&GridOptions::default()).err().unwrap().kind(), ErrorKind::Usage);
}

/// Keeps what it hears, each way.
#[derive(Default)]
struct Listener {
    notices: Vec<(bool, String)>,
    skipped: Vec<(String, u64)>,
}

impl Monitor for Listener {
    fn notice(&mut self, notice: &Notice) {
        let name = Path::new(notice.path().unwrap()).file_name().unwrap();
        self.notices.push((notice.is_warning(), name.to_string_lossy().into()));
    }

    fn skipped(&mut self, extension: &str, files: u64) {
        self.skipped.push((extension.into(), files));
    }
}

fn three_files() -> tempfile::TempDir {
    folder_of(&[("a.pbm", b"P1 4 2 1101 1100"), ("b.pbm", b"P1 9"), ("c.DOCX", b"")])
}

#[test]
fn a_batch_gives_typed_rows_and_notices() {
    let folder = three_files();
    let mut options = RectOptions::default();
    options.top = 5.try_into().ok();
    options.world = true;
    let batch = Batch::new(Job::Rect(options), [folder.path()]);
    let area = batch.columns().unwrap().into_iter().find(|column| column.name() == "area");
    assert_eq!(area.unwrap().holds(), ColumnType::Int);
    let (mut rows, mut listener) = (Vec::new(), Listener::default());
    let summary = batch.for_each_row(&mut listener, |row| {
        assert_eq!((row.get("top_left_x"), row.get("side")), (Some(Value::Null), None));
        rows.push((row.int("rank"), row.int("area"), row.text("error").is_some()));
        Ok::<_, Error>(())
    });
    assert_eq!(rows, [(Some(1), Some(4), false), (Some(2), Some(1), false), (None, None, true)]);
    assert_eq!(listener.notices, [(true, "a.pbm".into()), (false, "b.pbm".into())]);
    assert_eq!(listener.skipped, [("docx".into(), 1)]);
    let summary = summary.unwrap();
    assert_eq!((summary.files, summary.items, summary.failed, summary.skipped), (2, 2, 1, 1));
    let (done, total) = batch.control.progress();
    assert_eq!((done, total), (20, 20));
}

#[test]
fn a_monitor_hears_of_errors() {
    struct Texts(Vec<String>);
    impl Monitor for Texts {
        fn notice(&mut self, notice: &gridmill::batch::Notice) {
            self.0.push(notice.to_string());
        }
    }
    let (folder, mut texts) = (three_files(), Texts(Vec::new()));
    let batch = Batch::new(Job::Square(Default::default()), [folder.path()]);
    batch.write(Format::Csv, &mut Vec::new(), &mut texts).unwrap();
    assert!(matches!(&texts.0[..], [text] if text.contains("b.pbm: ")), "{:?}", texts.0);
}

#[test]
fn the_caller_can_end_a_batch_by_its_own_error_or_by_cancelling() {
    let folder = three_files();
    let batch = || Batch::new(Job::Square(Default::default()), [folder.path()]);
    let own = batch().for_each_row::<Box<dyn std::error::Error>>(&mut (), |_| Err("enough".into()));
    assert_eq!(own.unwrap_err().to_string(), "enough");
    let (cancelled, table) = (batch(), folder.path().join("table.csv"));
    cancelled.control.clone().cancel();
    let error = cancelled.write_file(Format::Csv, &table, &mut ()).unwrap_err();
    assert_eq!((error.kind(), table.exists()), (ErrorKind::Interrupted, false));
}

#[test]
fn the_files_of_a_batch_give_its_table_when_they_are_solved_apart() {
    let folder = folder_of(&[("a.pbm", b"P1 1 1 1"), ("b.txt", b"prose"), ("c.txt", b"1 1")]);
    let table = |batch: &Batch| {
        let mut lines = Vec::new();
        batch.write(Format::Jsonl, &mut lines, &mut ()).unwrap();
        lines
    };
    let whole = Batch::new(Job::Square(Default::default()), [folder.path()]);
    let apart = whole.files().unwrap().into_iter().flat_map(|file| {
        let mut batch = Batch::new(whole.job.clone(), Vec::<PathBuf>::new());
        assert!(!file.named);
        batch.found.push(file.path);
        table(&batch)
    });
    assert_eq!(apart.collect::<Vec<_>>(), table(&whole));
}

#[test]
fn choices_are_parsed_by_the_words_of_their_flags() {
    assert_eq!("JSONL".parse::<Format>().unwrap(), Format::Jsonl);
    assert_eq!("read".parse::<gridmill::read::Io>().unwrap(), gridmill::read::Io::Read);
    let error = "fast".parse::<gridmill::square::Algorithm>().unwrap_err();
    assert!(error.to_string().contains("auto, wavefront, bitwise"));
}
