//! The machine that a benchmark ran on, and what else it was doing.

use std::time::{Duration, Instant, SystemTime};

use gridmill_io::os::processor_reports;

use gridmill_core::support::simd;

/// A machine is busy when others take more than this share of all its cores.
const BUSY_SHARE: f64 = 0.1;
/// The kernel counts time in hundredths of a second, so a shorter watch would be mostly rounding.
const SHORTEST_WATCH: Duration = Duration::from_millis(500);

pub(crate) struct Machine {
    pub(super) version: &'static str,
    /// In UTC, as RFC 3339 has it.
    pub(super) date: String,
    pub(super) cpu: String,
    /// The cores that this process may use.
    pub(super) cores: usize,
    pub(super) simd: &'static str,
    /// `None` where the system does not tell.
    pub(super) load: Option<Load>,
}

/// The cores that other programs kept busy on average, and how many the whole machine has.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub(super) others: f64,
    all: usize,
}

impl Machine {
    pub(super) fn now(load: Option<Load>) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            date: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            cpu: cpu_name(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            simd: simd::instruction_set(),
            load,
        }
    }

    pub(crate) fn warning(&self) -> Option<String> {
        let Load { others, all } = self.load?;
        (others > BUSY_SHARE * all as f64).then(|| {
            format!(
                "the machine was busy: other work took {others:.1} of its {all} cores, so these \
                 times are too long"
            )
        })
    }
}

fn cpu_name() -> String {
    let [info, ..] = processor_reports();
    let info = info.unwrap_or_default();
    let line = info.lines().find(|line| line.starts_with("model name"));
    let name = line.and_then(|line| line.split_once(':')).map(|(_, name)| name);
    let words: Vec<_> = name.unwrap_or(std::env::consts::ARCH).split_whitespace().collect();
    words.join(" ")
}

/// Clock ticks since boot, summed over the cores.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Ticks {
    all: u64,
    /// Includes the ticks that a hypervisor gave to other guests.
    busy: u64,
    own: u64,
    cores: usize,
}

impl Ticks {
    fn now() -> Option<Self> {
        let [_, system, process] = processor_reports();
        Self::parse(&system?, &process?)
    }

    /// The fields are those of proc_stat(5) and proc_pid_stat(5).
    fn parse(system: &str, process: &str) -> Option<Self> {
        let sum = |text: &str, first: usize, count: usize| -> Option<u64> {
            text.split_whitespace().skip(first).take(count).map(|n| n.parse::<u64>().ok()).sum()
        };
        let totals = system.lines().next()?.strip_prefix("cpu ")?;
        // From `user` to `steal`, of which the fourth and fifth are `idle` and `iowait`.
        let all = sum(totals, 0, 8)?;
        // `utime` and `stime` are fields 14 and 15. The second, a name, may hold anything.
        let own = sum(process.rsplit_once(')')?.1, 11, 2)?;
        let cores = system.lines().filter(|line| line.starts_with("cpu")).count() - 1;
        Some(Self { all, busy: all - sum(totals, 3, 2)?, own, cores })
    }

    fn load_since(self, earlier: Self) -> Option<Load> {
        let all = self.all.checked_sub(earlier.all).filter(|&ticks| ticks > 0)?;
        let busy = self.busy.saturating_sub(earlier.busy);
        let others = busy.saturating_sub(self.own - earlier.own);
        Some(Load { others: self.cores as f64 * others as f64 / all as f64, all: self.cores })
    }
}

/// Watches what other programs do. The load average would lag by minutes, and count our own runs.
pub(super) struct Watch(Instant, Option<Ticks>);

impl Watch {
    pub(super) fn start() -> Self {
        Self(Instant::now(), Ticks::now())
    }

    pub(super) fn end(self) -> Option<Load> {
        let earlier = self.1?;
        std::thread::sleep(SHORTEST_WATCH.saturating_sub(self.0.elapsed()));
        Ticks::now()?.load_since(earlier)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_work_of_others_makes_a_machine_busy() {
        let ticks = |user: u64, idle: u64, own: u64| {
            let system = format!("cpu  {user} 0 5 {idle} 7 0 0 0 9 9\ncpu0 1\ncpu1 1\nintr 3\n");
            let process = format!("7 (a) b) R 1 1 1 0 -1 0 4 4 4 4 {own} 2 50 50");
            Ticks::parse(&system, &process).unwrap()
        };
        let warning = |later: Ticks| Machine::now(later.load_since(ticks(100, 100, 10))).warning();
        assert_eq!(warning(ticks(290, 110, 195)), None);
        assert!(warning(ticks(300, 100, 110)).unwrap().contains("1.0 of its 2 cores"));
    }
}
