//! The list of jobs, and the way from a job's options to its plan.

use std::sync::Arc;

use gridmill_io::options::{self, Field, Flag, Given, Setting, help_of};
use gridmill_io::table::{Format, Schema};

use super::outline::{self, OutlineJob};
use super::{Describe, JobPlan};
use crate::{Error, Result};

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

        /// The jobs' types that the `batch` module re-exports.
        pub(crate) mod public {
            pub use super::Job;
            pub use crate::job::cut::CutOptions;
            pub use crate::job::omok::GroupBy;
            pub use crate::job::map::{BoxSize, Crs, Size};
            pub use crate::job::outline::Angle;
            #[doc(hidden)]
            pub use crate::job::outline::{Answer, Measure, OutlineJob, Place, PolygonIndex};
            $(pub use crate::job::$module::$options;)*
        }

        impl Job {
            fn name_and_options(&self) -> (&'static str, &dyn Describe) {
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
    /// Find the largest square in each grid or polygon.
    Square("square", square::SquareOptions),
    /// Find the largest rectangle in each grid or polygon.
    Rect("rect", rect::RectOptions),
    /// Find the largest circle in each grid or polygon.
    Circle("circle", circle::CircleOptions),
    /// Find the places where a window of a given size fits in each grid or polygon.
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
    /// Checks the options, and completes their plan with what all jobs share.
    pub(crate) fn plan(&self) -> Result<JobPlan> {
        let (name, options) = self.name_and_options();
        options.validate()?;
        let mut plan = JobPlan { name, ..options.plan()? };
        let changed = self.changed_flags();
        if plan.polygons.is_some() {
            let is_implied = |it: &&Setting| it.flag.name == "count" && self.has_implied_count();
            outline::check_flags(&mut changed.iter().filter(|it| !is_implied(it)))?;
        } else if options::settings(self).iter().any(|it| it.flag.name == "angle") {
            plan.for_polygons = Some(self.at_any_angle()?);
            plan.unless_polygons = outline::unless_polygons(&changed);
        }
        let changed = changed.into_iter();
        plan.flags.extend(changed.filter(|it| it.flag.changes_rows).map(|it| it.to_string()));
        plan.also_reads.extend(options::input_files(self));
        match self {
            Self::Square(options) => options.cuts.added_to(plan, false),
            Self::Rect(options) => options.cuts.added_to(plan, false),
            Self::Trim(options) => options.cuts.added_to(plan, false),
            Self::Box(options) => options.cuts.added_to(plan, false),
            Self::Fit(options) => options.cuts.added_to(plan, true),
            _ => Ok(plan),
        }
    }

    /// The flags whose values are not the defaults.
    fn changed_flags(&self) -> Vec<Setting> {
        let kind = JobKind::named(self.name_and_options().0).expect("every job is listed");
        options::changed(self, &kind.with_defaults())
    }

    /// The same job with `--angle any`.
    fn at_any_angle(&self) -> Result<Self> {
        let (mut job, mut given) = (self.clone(), Given::default());
        given.add("angle", vec!["any".into()]);
        job.fill("", &mut given).map(|()| job)
    }

    fn has_implied_count(&self) -> bool {
        matches!(self, Self::Fit(options) if options.is_count_implied)
    }

    /// The job as it runs on polygons. Fails unless it has an angle.
    #[doc(hidden)]
    pub fn in_outlines(&self) -> Result<Arc<OutlineJob>> {
        self.plan()?.polygons.ok_or_else(|| Error::usage("an angle is needed"))
    }

    /// Every column that its rows for items can have.
    #[doc(hidden)]
    pub fn widest_schema(&self) -> Schema {
        self.name_and_options().1.widest_schema()
    }

    /// The job with the flags that this format implies, such as `--world` for GeoJSON.
    #[doc(hidden)]
    pub fn written_as(&self, format: Format) -> Result<Self> {
        let mut implied = Given::default();
        let has_crs = self.changed_flags().iter().any(|it| it.flag.name == "crs");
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
        if let (Self::Fit(implied), Self::Fit(given)) = (&mut job, self) {
            implied.is_count_implied = implied.count && !given.count;
        }
        Ok(job)
    }
}

impl Field for Job {
    fn list(&self, group: Flag, out: &mut Vec<Setting>) {
        self.name_and_options().1.list(group, out);
    }

    fn fill(&mut self, name: &str, given: &mut Given) -> Result<()> {
        self.options_mut().fill(name, given)
    }

    fn validate(&self) -> Result<()> {
        self.name_and_options().1.validate()
    }
}
