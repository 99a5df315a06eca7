//! Generated files in a folder, with their answers beside them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use gridmill_core::support::parallel::in_waves;
use gridmill_io::output::Output;
use gridmill_io::support::control::Control;
use gridmill_io::support::escape::path_label;

use super::answers::ANSWERS;
use super::items::{FilePlan, Items};
use crate::Result;

/// Files up to this size are made many at a time, and are not synced one by one.
const SMALL_FILE_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Dataset<'a> {
    pub(crate) items: Items<'a>,
    pub(crate) items_a_file: u64,
    pub(crate) seed: u64,
    /// Whether files that gridmill did not write may be replaced.
    pub(crate) force: bool,
    pub(crate) control: &'a Control,
}

impl Dataset<'_> {
    /// An estimate of a file's size before compression, for the progress bar.
    pub(crate) fn file_bytes(&self) -> u64 {
        self.items_a_file.saturating_mul(self.items.bytes_each())
    }

    /// Writes the files into `folder`, and replaces their lines in its `answers.jsonl`. Returns the
    /// bytes written.
    pub(crate) fn write_files(&self, folder: &Path, names: &[PathBuf]) -> Result<u64> {
        let mut answers = Output::create(&folder.join(ANSWERS), self.force)?;
        let mut is_changed = keep_other_answers(&folder.join(ANSWERS), names, &mut answers)?;
        let is_small = self.file_bytes() <= SMALL_FILE_BYTES;
        let write = |index: usize, take_answers: &mut dyn FnMut(&[u8]) -> Result<()>| {
            let path = folder.join(&names[index]);
            let mut output = Output::create(&path, self.force)?;
            let label = path_label(&names[index]);
            let bytes = self.write(index as u64, &label, &mut output, take_answers)?;

            if is_small && names.len() > 1 { output.commit_unsynced() } else { output.commit() }?;
            Ok(bytes)
        };
        let mut save = |lines: &[u8]| {
            is_changed |= !lines.is_empty();
            Ok(answers.write_all(lines)?)
        };
        let mut written = 0;
        if is_small {
            let with_answers = |index| {
                let mut lines = Vec::new();
                write(index, &mut |more| Ok(lines.write_all(more)?)).map(|file| (file, lines))
            };
            for files in in_waves(names.len(), 16, with_answers) {
                for (file, lines) in files? {
                    written += file;
                    save(&lines)?;
                }
            }
        } else {
            for index in 0..names.len() {
                written += write(index, &mut save)?;
            }
        }
        if is_changed {
            answers.commit()?;
        }
        Ok(written)
    }

    /// Writes file number `index` of the dataset, hands its answers on as they are made, and
    /// returns its size.
    pub(crate) fn write(
        &self,
        index: u64,
        label: &str,
        out: &mut dyn Write,
        take_answers: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<u64> {
        let indices = index * self.items_a_file..(index + 1) * self.items_a_file;
        let plan = FilePlan { seed: self.seed, indices, label, control: self.control };
        let mut out = CountingWriter { out, bytes: 0 };
        self.items.write(&plan, &mut out, take_answers)?;
        Ok(out.bytes)
    }
}

struct CountingWriter<'a> {
    out: &'a mut dyn Write,
    bytes: u64,
}

impl Write for CountingWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&count| self.bytes += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Copies the lines of an earlier `answers.jsonl`, except those about `names`. Returns whether it
/// dropped any.
fn keep_other_answers(path: &Path, names: &[PathBuf], out: &mut dyn Write) -> Result<bool> {
    if !fs::exists(path)? {
        return Ok(false);
    }
    let replaced: HashSet<_> = names.iter().map(|name| path_label(name)).collect();
    let mut any = false;
    for line in BufReader::new(File::open(path)?).lines() {
        let line = line?;
        let value = line.strip_prefix("{\"path\":").unwrap_or_default();
        let name = serde_json::Deserializer::from_str(value)
            .into_iter::<String>()
            .next()
            .and_then(Result::ok);
        if name.is_none_or(|name| !replaced.contains(name.as_str())) {
            writeln!(out, "{line}")?;
        } else {
            any = true;
        }
    }
    Ok(any)
}
