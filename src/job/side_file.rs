//! A text file that a job writes beside its table, with a piece from each row.
//!
//! The pieces travel in a column of the workers' rows, so that they come in order and are in the
//! journal of a run that is resumed.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use gridmill_io::guard::paths_digest;
use gridmill_io::output::Output;
use gridmill_io::table::{Row, Rows, Schema, Value, columns};

use crate::Result;

columns! {
    /// A row's piece of the file. It comes last but for `error`.
    pub(super) struct SideText {
        side_text: String,
    }
}

pub(crate) struct SideFile {
    path: PathBuf,
    /// From `create` until `commit`.
    output: Mutex<Option<Output>>,
}

impl SideFile {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: path.into(), output: Mutex::default() }
    }

    /// Begins the file, and lends it out so that the run can keep it apart from its inputs.
    pub(crate) fn create(
        &self,
        inputs: &[PathBuf],
        force: bool,
    ) -> Result<MutexGuard<'_, Option<Output>>> {
        let mut created = Output::create(&self.path, force)?;
        // The same command then knows the file for its own, should a walk come across it.
        created.set_provenance(paths_digest(inputs));
        let mut output = self.lock();
        *output = Some(created);
        Ok(output)
    }

    pub(crate) fn commit(&self) -> Result<()> {
        self.lock().take().map_or(Ok(()), Output::commit)
    }

    /// The table of rows that have these columns.
    pub(super) fn table_schema(mut schema: Schema) -> Schema {
        schema.columns.remove(schema.columns.len() - 2);
        schema
    }

    /// Appends a row's piece to the file, and the rest of the row to `out`.
    pub(super) fn split(&self, row: Row<'_>, out: &mut Rows) -> Result<()> {
        let [table @ .., piece, error] = row.values else { unreachable!("a row has its piece") };
        if let (Value::Text(piece), Some(output)) = (piece, &mut *self.lock()) {
            output.write_all(piece.as_bytes())?;
        }
        out.values(table).values(&[*error]).end_row();
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Option<Output>> {
        self.output.lock().expect("only the thread that writes the table takes the lock")
    }
}
