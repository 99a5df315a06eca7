//! What the command, unlike the library, does to its process.
#![allow(unsafe_code)]

use std::ffi::OsString;

use signal_hook::iterator::Signals;

/// Has `on_interrupt` called, on a thread of its own, at the first SIGINT or SIGTERM. If that
/// cannot be arranged, the signal ends the process. SIGHUP is left alone, so that `nohup` holds.
///
/// A write past `ulimit -f` fails from now on as one to a full disk does, without SIGXFSZ.
pub fn set_up_command(on_interrupt: impl Fn() + Send + Sync + 'static) {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let Ok(mut signals) = Signals::new([libc::SIGINT, libc::SIGTERM]) else { return };
    _ = std::thread::Builder::new().spawn(move || signals.forever().next().map(|_| on_interrupt()));
}

/// The shell has already done this.
pub fn expand_wildcards(arguments: Vec<OsString>) -> Vec<OsString> {
    arguments
}
