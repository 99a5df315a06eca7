//! Batches: files in, Arrow buffers out, a chunk at a time.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use gridmill::batch::{Batch, Column, Control, Monitor, Notice, Summary};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::arrow::{Chunk, type_name};
use crate::errors::raise;
use crate::interruptible::{SIGNAL_INTERVAL, interruptible};
use crate::keywords::Keywords;

const MOST_WARNINGS: usize = 100;
/// Rows that come slowly are handed on this often, though their chunk is not full.
const CHUNK_INTERVAL: Duration = Duration::from_secs(1);

/// What the thread that runs a batch sends to the one that reads it.
enum Message {
    /// Comes first, since the columns depend on whether the files hold polygons.
    Columns(Vec<Column>),
    Rows(Chunk),
    Warning(String),
    End(PyResult<Summary>),
}

/// What ends a batch: its own error, or one from taking a row.
struct Failure(PyErr);

impl From<gridmill::Error> for Failure {
    fn from(error: gridmill::Error) -> Self {
        Self(raise(error))
    }
}

/// Collects rows and warnings, and sends them on. It waits while the reader is behind, and so does
/// the batch. A reader that has gone has cancelled the batch, so a failure to send is ignored.
struct Outbox<'a> {
    columns: Vec<Column>,
    sender: &'a SyncSender<Message>,
    chunk: Chunk,
    last_sent: Instant,
    warnings: usize,
}

impl Outbox<'_> {
    fn send_rows(&mut self) {
        if !self.chunk.is_empty() {
            let full = std::mem::replace(&mut self.chunk, Chunk::new(&self.columns));
            let _ = self.sender.send(Message::Rows(full));
        }
        self.last_sent = Instant::now();
    }
}

struct Listener<'a, 'b>(&'a RefCell<Outbox<'b>>);

impl Monitor for Listener<'_, '_> {
    fn columns(&mut self, columns: &[Column]) {
        let mut outbox = self.0.borrow_mut();
        (outbox.columns, outbox.chunk) = (columns.to_vec(), Chunk::new(columns));
        let _ = outbox.sender.send(Message::Columns(columns.to_vec()));
    }

    /// Only the first warnings are sent. Errors have their rows.
    fn notice(&mut self, notice: &Notice) {
        let mut outbox = self.0.borrow_mut();
        if notice.is_warning() && outbox.warnings < MOST_WARNINGS {
            outbox.warnings += 1;
            let _ = outbox.sender.send(Message::Warning(match notice.path() {
                Some(path) => format!("{path}: {}", notice.text()),
                None => notice.text().to_owned(),
            }));
        }
    }

    fn tick(&mut self) {
        let mut outbox = self.0.borrow_mut();
        if outbox.last_sent.elapsed() >= CHUNK_INTERVAL {
            outbox.send_rows();
        }
    }
}

fn run(batch: &Batch, sender: &SyncSender<Message>) {
    let (columns, chunk, last_sent) = (Vec::new(), Chunk::new(&[]), Instant::now());
    let outbox = RefCell::new(Outbox { columns, sender, chunk, last_sent, warnings: 0 });
    let summary = batch.for_each_row(&mut Listener(&outbox), |row| {
        let mut outbox = outbox.borrow_mut();
        if !outbox.chunk.has_room_for(row.values()) {
            outbox.send_rows();
        }
        outbox.chunk.push(row.values()).map_err(Failure)
    });
    outbox.borrow_mut().send_rows();
    let _ = sender.send(Message::End(summary.map_err(|Failure(error)| error)));
}

/// A batch that runs on a thread of its own, a little ahead of the reading of its rows.
#[pyclass]
pub(crate) struct RunningBatch {
    /// The name and type of each column.
    #[pyo3(get)]
    fields: Vec<(&'static str, &'static str)>,
    /// `None` once it has ended. Only `&mut self` reaches it; the lock makes the class `Sync`.
    running: Option<(Mutex<Receiver<Message>>, JoinHandle<()>)>,
    control: Control,
}

#[pymethods]
impl RunningBatch {
    /// Solves `paths`, and those of `found` that a walk would take.
    #[new]
    fn new(
        py: Python<'_>,
        job: &str,
        paths: Vec<PathBuf>,
        found: Vec<PathBuf>,
        options: Keywords,
    ) -> PyResult<Self> {
        let mut batch = options.batch(job, &paths)?;
        batch.found = found;
        let control = batch.control.clone();
        let (sender, receiver) = mpsc::sync_channel(1);
        let thread = std::thread::Builder::new().spawn(move || run(&batch, &sender))?;
        let running = Some((Mutex::new(receiver), thread));
        let mut begun = Self { fields: Vec::new(), running, control };
        match begun.receive(py).inspect_err(|_| begun.close(py))? {
            Message::Columns(columns) => {
                begun.fields = columns.iter().map(|&it| (it.name(), type_name(it))).collect();
                Ok(begun)
            }
            Message::End(Err(error)) => Err(error),
            _ => unreachable!("the columns come first"),
        }
    }

    /// A warning as text, a chunk as a tuple, or at the end the fields of `gridmill.Summary` as a list.
    fn next_message(&mut self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        match self.receive(py).inspect_err(|_| self.close(py))? {
            Message::Columns(_) => unreachable!("the columns come once"),
            Message::Rows(chunk) => chunk.into_buffers(py).into_py_any(py),
            Message::Warning(text) => text.into_py_any(py),
            Message::End(summary) => {
                self.close(py);
                let Summary { files, skipped, bytes, items, failed, disagreements, .. } = summary?;
                [files, skipped, bytes, items, failed, disagreements].into_py_any(py)
            }
        }
    }

    /// Stops the batch, and waits until it has stopped.
    fn close(&mut self, py: Python<'_>) {
        if let Some((receiver, thread)) = self.running.take() {
            self.control.cancel();
            drop(receiver);
            // A panic has been reported as the closing of the channel.
            py.detach(|| _ = thread.join());
        }
    }
}

impl RunningBatch {
    fn receive(&mut self, py: Python<'_>) -> PyResult<Message> {
        let ended = || PyRuntimeError::new_err("the run was stopped before its last row");
        let receiver = self.running.as_mut().and_then(|(receiver, _)| receiver.get_mut().ok());
        let receiver = receiver.ok_or_else(ended)?;
        loop {
            py.check_signals()?;
            let waiting = &mut *receiver;
            match py.detach(move || waiting.recv_timeout(SIGNAL_INTERVAL)) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(ended()),
            }
        }
    }
}

impl Drop for RunningBatch {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

/// A path, its bytes, and whether it was named outright.
type File = (OsString, u64, bool);

/// The files that a job would read, and whether polygons among them imply `angle="any"`.
#[pyfunction]
pub(crate) fn files(
    py: Python<'_>,
    job: &str,
    paths: Vec<PathBuf>,
    options: Keywords,
) -> PyResult<(Vec<File>, bool)> {
    let batch = options.batch(job, &paths)?;
    let files =
        interruptible(py, 1, || batch.files(), || batch.control.cancel())?.map_err(raise)?;
    let implies_angle = files.iter().any(|file| file.implies_angle);
    Ok((
        files.into_iter().map(|file| (file.path.into(), file.size, file.named)).collect(),
        implies_angle,
    ))
}
