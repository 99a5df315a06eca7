//! Standard error: progress, messages and the closing summary.

use std::cmp::Reverse;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use gridmill_io::support::escape::printable;
use indicatif::{
    HumanBytes, HumanCount, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle,
};

use crate::Result;
use crate::batch::{Control, Monitor, Notice, Summary, thread_pool};
use crate::options::{PoolOptions, RUNNING};

/// Quick runs end before a bar would be worth drawing.
const BAR_DELAY: Duration = Duration::from_millis(200);
const LINE_INTERVAL: Duration = Duration::from_secs(10);
const LISTED_EXTENSIONS: usize = 12;

gridmill_core::choices! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(super) enum Progress {
        /// A bar on a terminal, otherwise lines.
        #[default]
        Auto,
        /// A bar that redraws itself.
        Bar,
        /// A plain line every ten seconds.
        Lines,
        /// Only errors and the summary.
        None,
    }
}

gridmill_io::values! {
    Progress: by choice "";
}

gridmill_io::options! {
    #[derive(Clone, Copy)]
    pub(super) struct ConsoleArgs {
        pub(super) pool: PoolOptions,
        messages: MessageArgs,
    }
}

gridmill_io::options! {
    #[derive(Clone, Copy)]
    pub(super) struct MessageArgs {
        /// Print only errors and warnings on standard error.
        pub(super) quiet: bool => short('q').heading(RUNNING),
        /// How progress is shown.
        progress: Progress => takes("STYLE").heading(RUNNING),
    }
}

impl MessageArgs {
    pub(super) fn shows_progress(self) -> bool {
        !self.quiet && self.progress != Progress::None
    }
}

/// Prints a line to standard error, with control characters escaped. A failure to write is ignored.
pub(super) fn say(line: &str) {
    let _ = io::stderr().write_all(format!("{}\n", printable(line)).as_bytes());
}

pub(super) fn warn(warning: impl Display) {
    say(&format!("gridmill: warning: {warning}"));
}

/// A number with its noun, such as `1 file` or `2,000 files`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

/// The rest of the summary, such as `, 2 failed, 1 skipped`. Counts of zero are left out.
pub(super) fn asides(summary: Summary) -> String {
    let notes = [
        (summary.failed, "failed"),
        (summary.disagreements, "disagreeing"),
        (summary.resumed, "resumed"),
        (summary.skipped, "skipped"),
    ];
    let shown = notes.into_iter().filter(|&(count, _)| count > 0);
    shown.map(|(count, what)| format!(", {} {what}", HumanCount(count))).collect()
}

pub(super) struct Console {
    control: Control,
    progress: Progress,
    quiet: bool,
    rows_on_terminal: bool,
    started: Instant,
    next_bar: Duration,
    next_line: Duration,
    bar: Option<ProgressBar>,
    /// The files that a walk left out, by extension.
    skipped: Vec<(u64, String)>,
}

impl Console {
    /// With `rows_on_terminal`, the bar is cleared whenever rows are written, so that they do not
    /// mix.
    pub(super) fn new(args: ConsoleArgs, control: &Control, rows_on_terminal: bool) -> Self {
        let progress = match args.messages.progress {
            _ if args.messages.quiet => Progress::None,
            Progress::Auto if io::stderr().is_terminal() => Progress::Bar,
            Progress::Auto => Progress::Lines,
            chosen => chosen,
        };
        let (control, started) = (control.clone(), Instant::now());
        Self {
            control,
            progress,
            quiet: args.messages.quiet,
            rows_on_terminal,
            started,
            next_bar: BAR_DELAY,
            next_line: LINE_INTERVAL,
            bar: None,
            skipped: Vec::new(),
        }
    }

    /// Runs `work` on a pool of `threads`, while this thread shows its progress and its notices.
    pub(super) fn follow<T: Send>(
        &mut self,
        threads: usize,
        work: impl FnOnce(&dyn Fn(Notice)) -> Result<T> + Send,
    ) -> Result<T> {
        let (sender, messages) = mpsc::channel();
        let mut result = None;
        thread_pool(threads)?.in_place_scope(|scope| {
            let result = &mut result;
            scope.spawn(move |_| *result = Some(work(&|message| _ = sender.send(message))));
            loop {
                match messages.recv_timeout(BAR_DELAY / 2) {
                    Ok(message) => self.notice(&message),
                    Err(RecvTimeoutError::Timeout) => self.tick(),
                    Err(RecvTimeoutError::Disconnected) => break self.clear(),
                }
            }
        });
        result.expect("the scope waits for the work")
    }

    /// Clears the progress bar and, unless quiet, prints `what` with the time and the rate.
    pub(super) fn conclude(&mut self, what: &str, bytes: u64) {
        self.clear();
        if !self.quiet {
            let seconds = self.started.elapsed().as_secs_f64();
            let rate = HumanBytes((bytes as f64 / seconds) as u64);
            say(&format!("{what}; {} in {seconds:.2} s, {rate}/s", HumanBytes(bytes)));
        }
    }

    pub(super) fn summarise(&mut self, summary: Summary) {
        let (items, files) = (counted(summary.items, "item"), counted(summary.files, "file"));
        let line = format!("{items} in {files}{}", asides(summary));
        let threads = counted(summary.threads as u64, "thread");
        self.conclude(&format!("{line}; {threads}"), summary.bytes);
        if !self.quiet && !self.skipped.is_empty() {
            say(&skipped_line(&mut self.skipped));
        }
    }

    fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

impl Monitor for Console {
    fn notice(&mut self, notice: &Notice) {
        let print = || say(&format!("gridmill: {notice}"));
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    fn skipped(&mut self, extension: &str, files: u64) {
        self.skipped.push((files, extension.to_owned()));
    }

    fn tick(&mut self) {
        let (elapsed, (done, total)) = (self.started.elapsed(), self.control.progress());
        match self.progress {
            Progress::Bar if elapsed >= self.next_bar => {
                let bar = self.bar.get_or_insert_with(|| {
                    let template =
                        "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, ETA {eta}";
                    let style = ProgressStyle::with_template(template).expect("a valid template");
                    ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::stderr())
                        .with_style(style)
                });
                bar.set_position(done);
            }
            Progress::Lines if elapsed >= self.next_line => {
                self.next_line = elapsed + LINE_INTERVAL;
                say(&progress_line(done, total, elapsed));
            }
            _ => {}
        }
    }

    fn writing(&mut self) {
        if self.rows_on_terminal {
            self.clear();
            self.next_bar = self.started.elapsed() + BAR_DELAY;
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.clear();
    }
}

/// The commonest extensions among the files that were skipped.
fn skipped_line(skipped: &mut [(u64, String)]) -> String {
    skipped.sort_by_key(|&(files, _)| Reverse(files));
    let named = |(files, extension): &(u64, String)| match extension.as_str() {
        "" => format!("{} with no extension", HumanCount(*files)),
        _ => format!("{} .{extension}", HumanCount(*files)),
    };
    let mut listed: Vec<_> = skipped.iter().take(LISTED_EXTENSIONS).map(named).collect();
    let others: u64 = skipped.iter().skip(LISTED_EXTENSIONS).map(|(files, _)| files).sum();
    listed.extend((others > 0).then(|| counted(others, "other")));
    format!("skipped: {}", listed.join(", "))
}

fn progress_line(done: u64, total: u64, elapsed: Duration) -> String {
    let rate = done as f64 / elapsed.as_secs_f64();
    let left = Duration::try_from_secs_f64(total.saturating_sub(done) as f64 / rate);
    let eta = left.map_or("unknown".to_owned(), |left| HumanDuration(left).to_string());
    let percent = 100 * u128::from(done) / u128::from(total.max(1));
    format!(
        "{percent}%: {} of {}, {}/s, ETA {eta}",
        HumanBytes(done),
        HumanBytes(total),
        HumanBytes(rate as u64)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_progress_line_gives_bytes_rate_and_eta() {
        let line = progress_line(10 << 20, 40 << 20, Duration::from_secs(10));
        assert_eq!(line, "25%: 10.00 MiB of 40.00 MiB, 1.00 MiB/s, ETA 30 seconds");
        assert!(progress_line(0, 5, Duration::from_secs(10)).ends_with("ETA unknown"));
    }
}
