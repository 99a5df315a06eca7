//! Files and the console on Windows. `unix` says what each function is for.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{Component, Path, PathBuf, Prefix};
use std::ptr::null_mut;
use std::sync::OnceLock;

use memmap2::Mmap;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, GetVolumeInformationByHandleW,
};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Memory::VirtualUnlock;

use super::{FileKind, Stamp};

/// NTFS keeps further streams with a file, each named by a suffix.
const STREAM: &str = ":gridmill";
/// The flag of a volume that has such streams.
const FILE_NAMED_STREAMS: u32 = 0x0004_0000;

impl Stamp {
    pub fn of_path(path: &Path) -> io::Result<Self> {
        Self::of_file(&open_folder(path)?)
    }

    pub fn of_file(file: &File) -> io::Result<Self> {
        if !winapi_util::file::typ(file)?.is_disk() {
            return Ok(Self::default());
        }
        let (found, metadata) = (winapi_util::file::information(file)?, file.metadata()?);
        let nanos = |ticks: Option<u64>| ticks.unwrap_or(0).wrapping_mul(100) as i64;
        Ok(Self {
            kind: if metadata.is_dir() { FileKind::Folder } else { FileKind::Regular },
            size: found.file_size(),
            modified_nanos: nanos(found.last_write_time()),
            changed_nanos: nanos(found.creation_time()),
            identity: (found.volume_serial_number(), found.file_index()),
        })
    }
}

/// Half of a surrogate pair, which Windows allows in a name, is lost.
pub fn path_of_bytes(bytes: &[u8]) -> Cow<'_, Path> {
    PathBuf::from(&*String::from_utf8_lossy(bytes)).into()
}

/// In a path that starts with `\\?\`, a slash is no separator, so that is left as it is.
pub fn with_slashes(path: PathBuf) -> PathBuf {
    match path.to_str() {
        Some(text) if !text.starts_with(r"\\?\") => text.replace('\\', "/").into(),
        _ => path,
    }
}

pub fn open_input(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn read_at(file: &File, out: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(out, offset)
}

pub fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        match file.seek_write(&bytes[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            count => done += count,
        }
    }
    Ok(())
}

/// The true name of a file on a mapped drive, too, starts with its server.
pub fn is_remote(_: &File, path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| {
        let first = path.components().next();
        matches!(first, Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::VerbatimUNC(..)))
    })
}

pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe
        || error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED)
}

pub fn descriptor_number(_: &Path) -> Option<u32> {
    None
}

/// A new file takes its permissions from its folder.
pub fn open_working_file(path: &Path, _: Option<&Permissions>) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT).open(path)
}

pub fn open_private_file(path: &Path) -> io::Result<File> {
    open_working_file(path, None)
}

fn stream_of(path: &Path) -> OsString {
    // The whole path, since `a:gridmill` would be a file on drive A.
    let mut name = std::path::absolute(path).unwrap_or_default().into_os_string();
    name.push(STREAM);
    name
}

/// Elsewhere, the name of a stream may be taken for that of a second file.
fn has_streams(file: &File) -> bool {
    let (handle, mut flags) = (file.as_raw_handle(), 0);
    // SAFETY: the handle is open, `flags` outlives the call, and every other output is optional.
    let is_told = unsafe {
        GetVolumeInformationByHandleW(
            handle,
            null_mut(),
            0,
            null_mut(),
            null_mut(),
            &mut flags,
            null_mut(),
            0,
        )
    };
    is_told != 0 && flags & FILE_NAMED_STREAMS != 0
}

pub fn write_attribute(file: &File, path: Option<&Path>, text: &str) -> io::Result<()> {
    let path = path.filter(|_| has_streams(file)).ok_or(io::ErrorKind::Unsupported)?;
    let modified = file.metadata()?.modified()?;
    let mut stream = File::create(stream_of(path))?;
    stream.write_all(text.as_bytes())?;
    // All the streams of a file share its times.
    stream.set_modified(modified)
}

pub fn read_attribute(path: &Path) -> Option<String> {
    fs::read_to_string(stream_of(path)).ok()
}

/// Windows may set the time as late as when the handle is closed, unless it was set by hand.
pub fn settle_time(file: &File) {
    _ = file.set_modified(std::time::SystemTime::now());
}

/// With no access to the contents, so that it also opens a file that another program has locked.
pub fn open_folder(path: &Path) -> io::Result<File> {
    File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// Windows refuses to truncate a mapped file, so there is no fault to survive.
pub(super) struct FaultGuard;

impl FaultGuard {
    pub(super) fn new(_: &Mmap) -> Option<Self> {
        Some(Self)
    }

    pub(super) fn faulted(&self) -> bool {
        false
    }
}

pub(super) fn release_pages(map: &Mmap) {
    // SAFETY: the range is a live mapping. Unlocking pages that are not locked only takes them out
    // of the working set.
    unsafe { VirtualUnlock(map.as_ptr().cast(), map.len()) };
}

/// Has `on_interrupt` called at Ctrl-C or Ctrl-Break, and lets the console show colours.
pub fn set_up_command(on_interrupt: impl Fn() + Send + Sync + 'static) {
    static ON_INTERRUPT: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();
    /// Windows calls this on a new thread, and ends the process unless it returns 1.
    extern "system" fn on_event(event: u32) -> i32 {
        let is_interrupt = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
        ON_INTERRUPT.get().filter(|_| is_interrupt).map(|call| call()).is_some().into()
    }
    _ = ON_INTERRUPT.set(Box::new(on_interrupt));
    // SAFETY: the handler has the signature that is asked for, and lives as long as the process.
    unsafe { SetConsoleCtrlHandler(Some(on_event), 1) };
    if let Ok(mut console) = winapi_util::console::Console::stdout() {
        _ = console.set_virtual_terminal_processing(true);
    }
}

/// Replaces each argument that has `*` or `?` with the paths that it matches, in any letter case,
/// as Windows shells leave that to programs. One that matches nothing stays.
pub fn expand_wildcards(arguments: Vec<OsString>) -> Vec<OsString> {
    let options = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let matches = |argument: &OsString| {
        let pattern = argument.to_str().filter(|text| text.contains(['*', '?']))?;
        // Brackets are ordinary characters in a name.
        let paths = glob::glob_with(&pattern.replace('[', "[[]"), options).ok()?;
        let paths: Vec<_> = paths.flatten().map(PathBuf::into_os_string).collect();
        (!paths.is_empty()).then_some(paths)
    };
    arguments
        .into_iter()
        .flat_map(|argument| matches(&argument).unwrap_or(vec![argument]))
        .collect()
}
