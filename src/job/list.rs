//! The list of jobs, and the way from a job's options to its plan.

use gridmill_io::options::{self, Field, Flag, Given, Setting, help_of};
use gridmill_io::table::{Format, Schema};

use super::{Describe, JobPlan};
use crate::Result;

macro_rules! jobs {
    ($($(#[doc = $about:literal])* $variant:ident($name:literal, $module:ident::$options:ident),)*) => {
        /// The question that a batch answers for every item.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum Job {
            $($(#[doc = $about])* $variant(super::$module::$options),)*
        }

        /// Every job, in the order of the command's help.
        pub static JOBS: &[JobKind] = &[$(JobKind {
            name: $name,
            docs: concat!($($about, "\n"),*),
            examples: super::$module::EXAMPLES,
            with_defaults: || Job::$variant(Default::default()),
        },)*];

        /// What `batch` offers of the jobs.
        pub(crate) mod public {
            pub use super::Job;
            pub use crate::job::omok::GroupBy;
            pub use crate::job::map::{BoxSize, Crs, Size};
            $(pub use crate::job::$module::$options;)*
        }

        impl Job {
            fn parts(&self) -> (&'static str, &dyn Describe) {
                match self {
                    $(Self::$variant(options) => ($name, options),)*
                }
            }

            fn options_mut(&mut self) -> &mut dyn Field {
                match self {
                    $(Self::$variant(options) => options,)*
                }
            }
        }
    };
}

jobs! {
    /// Find the largest square of set cells in each grid.
    Square("square", square::SquareOptions),
    /// Find the largest rectangle of set cells in each grid.
    Rect("rect", rect::RectOptions),
    /// Find the largest circle of set cells in each grid.
    Circle("circle", circle::CircleOptions),
    /// Find the places where a window of a given size fits among the set cells.
    Fit("fit", fit::FitOptions),
    /// Find the box that holds all set cells of each grid.
    Trim("trim", trim::TrimOptions),
    /// Find the largest box of set cells in each volume.
    Box("box", cuboid::BoxOptions),
    /// Find the fewest row and column swaps that turn each board into a chessboard.
    Chess("chess", chess::ChessOptions),
    /// Replay five-in-a-row games and tell how each really ended.
    Omok("omok", omok::OmokOptions),
    /// Tell how each grid is understood: its format, shape, cell rule and share of set cells.
    Info("info", info::InfoOptions),
    /// Find the shortest forced win by continuous fours in each game.
    Forced("forced", forced::ForcedOptions),
}

/// A job before it has options.
pub struct JobKind {
    /// The command, and the stem of its table under `run`.
    pub name: &'static str,
    docs: &'static str,
    /// The end of the command's help.
    pub examples: &'static str,
    with_defaults: fn() -> Job,
}

impl JobKind {
    /// The job of this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        JOBS.iter().find(|kind| kind.name.eq_ignore_ascii_case(name))
    }

    /// Its line in the list of commands.
    pub fn about(&self) -> String {
        help_of(self.docs)
    }

    /// The job with no flag given.
    pub fn with_defaults(&self) -> Job {
        (self.with_defaults)()
    }

    /// Its flags, with their defaults.
    pub fn settings(&self) -> Vec<Setting> {
        options::settings(&self.with_defaults())
    }
}

impl Job {
    /// Fails if the options contradict each other.
    pub(crate) fn plan(&self) -> Result<JobPlan> {
        let (name, options) = self.parts();
        options.validate()?;
        let mut plan = JobPlan { name, ..options.plan()? };
        let defaults = JobKind::named(name).expect("every job is listed").with_defaults();
        let changed = options::changed(self, &defaults).into_iter();
        plan.flags.extend(changed.filter(|it| it.flag.changes_rows).map(|it| it.to_string()));
        plan.also_reads.extend(options::input_files(self));
        Ok(plan)
    }

    /// Every column that its rows for items can have.
    #[doc(hidden)]
    pub fn widest_schema(&self) -> Schema {
        self.parts().1.widest_schema()
    }

    /// The job with the switches on that writing its table in this format implies.
    #[doc(hidden)]
    pub fn written_as(&self, format: Format) -> Result<Self> {
        let mut implied = Given::default();
        let defaults = JobKind::named(self.parts().0).expect("every job is listed").with_defaults();
        let has_crs = options::changed(self, &defaults).iter().any(|it| it.flag.name == "crs");
        for Setting { flag, .. } in options::settings(self) {
            let is_implied = |by: Format| by == format || by.has_shapes() && format.has_shapes();
            if flag.implied_by.is_some_and(is_implied) {
                implied.switch_on(flag.name);
            }
            if flag.name == "crs" && format == Format::Geojson && !has_crs {
                implied.add(flag.name, vec![super::map::Crs::Auto.to_string().into()]);
            }
        }
        let mut job = self.clone();
        job.fill("", &mut implied)?;
        Ok(job)
    }
}

impl Field for Job {
    fn list(&self, group: Flag, out: &mut Vec<Setting>) {
        self.parts().1.list(group, out);
    }

    fn fill(&mut self, name: &str, given: &mut Given) -> Result<()> {
        self.options_mut().fill(name, given)
    }

    fn validate(&self) -> Result<()> {
        self.parts().1.validate()
    }
}
