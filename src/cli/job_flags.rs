//! The flags of jobs, for the commands that choose their jobs by name: `run` and `show`.

use std::ffi::OsStr;

use crate::batch::Job;
use crate::options::{self, Field, Flag, FlagWord, Given, JOBS, JobKind, Setting, Value};
use crate::{Error, Result};

/// A job, as the value of a flag.
#[derive(Clone, Copy)]
pub(super) struct JobName(pub(super) &'static JobKind);

impl Value for JobName {
    const HINT: &'static str = "";

    fn parse(text: &OsStr) -> Result<Self> {
        let kind = JobKind::named(&text.to_string_lossy());
        kind.map(Self).ok_or_else(|| options::expected_one_of(&Self::words()))
    }

    fn text(&self) -> String {
        self.0.name.to_owned()
    }

    fn words() -> Vec<FlagWord> {
        let word = |kind: &JobKind| FlagWord {
            name: kind.name.into(),
            help: String::new(),
            aliases: Vec::new(),
        };
        JOBS.iter().map(word).collect()
    }
}

/// The flags of all jobs that pass `is_offered`. They stay text until the job is known.
pub(super) struct JobFlags {
    is_offered: fn(&Flag) -> bool,
    given: Given,
}

impl JobFlags {
    pub(super) fn those(is_offered: fn(&Flag) -> bool) -> Self {
        Self { is_offered, given: Given::default() }
    }

    /// The names of the flags that were given.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.given.names()
    }

    /// Whether the flag is offered, and this job has it.
    pub(super) fn is_of(&self, kind: &JobKind, name: &str) -> bool {
        kind.settings().iter().any(|it| it.flag.name == name && (self.is_offered)(&it.flag))
    }

    /// The job with every flag that was given. Fails for a flag that it lacks, in a message that
    /// calls the job `taker`.
    pub(super) fn all_for(&self, kind: &JobKind, taker: &str) -> Result<Job> {
        if let Some(name) = self.names().find(|name| !self.is_of(kind, name)) {
            let owners = JOBS.iter().filter(|other| self.is_of(other, name));
            let owners = owners.map(|owner| owner.name).collect::<Vec<_>>().join(", ");
            let refusal = options::no_option(taker, name);
            return Err(Error::usage(format!("{refusal}, which is for --job {owners}")));
        }
        self.own_for(kind, taker)
    }

    /// The job with the given flags that it has. The others are ignored.
    pub(super) fn own_for(&self, kind: &JobKind, taker: &str) -> Result<Job> {
        let mut job = kind.with_defaults();
        let own = self.given.clone().split_off(&|name| self.is_of(kind, name));
        options::parse(&mut job, own, taker)?;
        Ok(job)
    }
}

impl Field for JobFlags {
    fn list(&self, _: Flag, out: &mut Vec<Setting>) {
        let first = out.len();
        for mut setting in JOBS.iter().flat_map(JobKind::settings) {
            let is_new = out[first..].iter().all(|known| known.flag.name != setting.flag.name);
            if is_new && (self.is_offered)(&setting.flag) {
                if std::mem::take(&mut setting.flag.is_required) {
                    setting.texts.clear();
                }
                out.push(setting);
            }
        }
    }

    fn fill(&mut self, _: &str, given: &mut Given) -> Result<()> {
        let offered = options::settings(self);
        self.given = given.split_off(&|name| offered.iter().any(|it| it.flag.name == name));
        Ok(())
    }
}
