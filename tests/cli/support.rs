//! A scratch folder to run the binary in, and its tables parsed.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// scripts/check-windows.sh names a script that runs `gridmill.exe` under Wine.
pub const BINARY: &str = match option_env!("GRIDMILL_FOR_WINDOWS") {
    Some(script) => script,
    None => env!("CARGO_BIN_EXE_gridmill"),
};

pub type Row = BTreeMap<String, String>;

/// A folder of the reference data beside the checkout. Tests that call this are `#[ignore]`, and
/// scripts/test.sh includes them if the data is there.
pub fn shared(folder: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(folder);
    assert!(path.exists(), "there is no ../shared/{folder}");
    path
}

pub fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in members {
        let options = zip::write::SimpleFileOptions::default();
        let method = if name.starts_with('a') {
            zip::CompressionMethod::STORE
        } else {
            zip::CompressionMethod::DEFLATE
        };
        archive.start_file(*name, options.compression_method(method)).unwrap();
        archive.write_all(contents.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn parse_csv(text: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let names = reader.headers().unwrap().clone();
    let row = |record: csv::StringRecord| {
        names.iter().map(Into::into).zip(record.iter().map(Into::into)).collect()
    };
    reader.records().map(|record| row(record.unwrap())).collect()
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(mut command: Command, stdin: &[u8]) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || _ = pipe.write_all(stdin));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self:?}");
        self
    }

    pub fn rows(&self) -> Vec<Row> {
        parse_csv(&self.stdout)
    }

    /// The named columns of every row, joined with commas.
    pub fn columns(&self, names: &str) -> Vec<String> {
        let pick = |row: &Row| {
            names.split(',').map(|name| row[name].as_str()).collect::<Vec<_>>().join(",")
        };
        self.rows().iter().map(pick).collect()
    }
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Whether its file system has extended attributes.
    pub fn keeps_attributes(&self) -> bool {
        rustix::fs::setxattr(self.0.path(), "user.probe", b"", rustix::fs::XattrFlags::empty())
            .is_ok()
    }

    /// The binary with arguments split at spaces, to run in this folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Ran {
        Ran::of(self.command(arguments), stdin.as_ref())
    }

    /// Runs a shell script in which `$G` is the binary.
    pub fn shell(&self, script: &str) -> Ran {
        let mut command = Command::new("bash");
        command.args(["-c", script]).env("G", BINARY).current_dir(self.0.path());
        Ran::of(command, b"")
    }
}
