//! A text file beside the table, to which each row adds some text, as `forced --puzzles` does.
//!
//! The text travels in a column of the workers' rows. It therefore arrives in order, and the
//! journal keeps it for `--resume`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use gridmill_io::guard::paths_digest;
use gridmill_io::output::Output;
use gridmill_io::table::{Row, Rows, Schema, Value, columns};

use super::stage::{MakeStage, Stage};
use crate::Result;

columns! {
    /// A row's text for the file. It is the last column before `error`.
    pub(super) struct RowText {
        row_text: String,
    }
}

pub(crate) struct TextFile {
    path: PathBuf,
    /// From `create` until `commit`.
    output: Mutex<Option<Output>>,
}

impl TextFile {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: path.into(), output: Mutex::default() }
    }

    /// Creates the file. The output is returned so that the run can check that it is no input.
    pub(crate) fn create(
        &self,
        inputs: &[PathBuf],
        force: bool,
    ) -> Result<MutexGuard<'_, Option<Output>>> {
        let mut created = Output::create(&self.path, force)?;
        // If the same command runs again and its walk finds this file, it skips it.
        created.set_provenance(paths_digest(inputs));
        let mut output = self.lock();
        *output = Some(created);
        Ok(output)
    }

    pub(crate) fn commit(&self) -> Result<()> {
        self.lock().take().map_or(Ok(()), Output::commit)
    }

    /// The stage that fills this file from rows with the columns of `schema`.
    pub(super) fn stage(self: Arc<Self>, mut schema: Schema) -> MakeStage {
        schema.columns.remove(schema.columns.len() - 2);
        Box::new(move || Box::new(TextStage { file: Arc::clone(&self), schema: schema.clone() }))
    }

    fn lock(&self) -> MutexGuard<'_, Option<Output>> {
        self.output.lock().expect("only the thread that writes the table takes the lock")
    }
}

/// Appends each row's text to the file, and passes the rest of the row on to the table.
struct TextStage {
    file: Arc<TextFile>,
    schema: Schema,
}

impl Stage for TextStage {
    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn row(&mut self, row: Row<'_>, out: &mut Rows) -> Result<()> {
        let [table @ .., text, error] = row.values else { unreachable!("a row has its text") };
        if let (Value::Text(text), Some(output)) = (text, &mut *self.file.lock()) {
            output.write_all(text.as_bytes())?;
        }
        out.values(table).values(&[*error]).end_row();
        Ok(())
    }
}
