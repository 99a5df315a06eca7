//! The options of `fit`, and whether they ask for a search in grids, volumes or outlines.

mod rows;

use std::num::NonZeroU64;

use gridmill_core::solve::fit::Share;
use gridmill_io::Point;
use gridmill_io::grids::GridItem;
use gridmill_io::options::at_most_one;
use gridmill_io::table::{Format, Schema};

use super::areas::Ranking;
use super::map::Size;
use super::outline::Sought;
use super::parts::ChoosesParts;
use super::places::{Among, Places};
use super::question::{AsksGrids, Question};
use super::volume::{Asked, VolumeJob};
use super::{Describe, GridJob, ItemName, JobPlan, Work, grid_job_options};
use crate::{Error, Result};
use rows::Fits;

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill fit mask.png --size 64x64 --count
  gridmill fit labels/ --size 64x64 --each label --share 0.95 --sample 100 --seed 1
  gridmill fit roof.png --size 17x10 --margin 5 --pack      as many panels as fit, row by row
  gridmill fit tissue.png --size 512 --cover                tiles that leave no set cell out
  gridmill fit map.yaml --size 0.6x0.9m --either-way --nearest x=1.5,y=-2 --world
  gridmill fit map.yaml --size 1x4m --angle any";

grid_job_options! {
    /// The options of [`Job::Fit`](crate::batch::Job::Fit). It lists every place, unless one of `count`,
    /// `sample` and `nearest` is given.
    pub struct FitOptions with [turns, parts, map, cuts] {
        /// The window: H rows and W columns, metres as in 0.6x0.9m, or DxHxW in a volume.
        ///
        /// It must be set, as [`FitOptions::new`] does.
        pub size: Size = Size::Cells(0, 0) => takes("HxW").required().drawn(),
        /// Take only tops that are multiples of S, and lefts of T; S alone is for both.
        pub stride: Size = Size::Cells(1, 1) => takes("SxT").drawn(),
        /// Take places where at least this much of the window is set, such as 0.95; adds `set`.
        pub share: Option<Share> => takes("F").drawn(),
        /// Take the window turned by a right angle too.
        pub either_way: bool => drawn(),
        /// Take the places in order, leaving out each that overlaps one already taken.
        pub pack: bool => drawn(),
        /// Take windows that between them hold every set cell, however little of each is set; adds
        /// `set`.
        pub cover: bool => drawn(),
        /// Give one row, with the number of `places`.
        pub count: bool => implied_by(Format::Answer),
        /// Give N different places, each as likely as any other.
        pub sample: Option<NonZeroU64> => takes("N").drawn(),
        /// What decides the sample; 0 by default.
        pub seed: Option<u64> => takes("S").drawn(),
        /// Give the place whose centre is nearest to this cell, or to the one at x=X,y=Y on the map.
        pub nearest: Option<Point> => takes("ROW,COL").drawn(),
    }
    without flags {
        /// Whether `count` is on only because of `--format answer`. It is then ignored for
        /// outlines, which cannot be counted.
        pub(crate) is_count_implied: bool,
    }
    check = Self::check;
}

impl FitOptions {
    /// Every place where a window of this size is wholly set.
    pub fn new(size: Size) -> Self {
        Self { size, ..Self::default() }
    }

    fn among(&self) -> Among {
        match (self.pack, self.cover) {
            (true, _) => Among::Packed,
            (_, true) => Among::Covering,
            _ => Among::All,
        }
    }

    fn places(&self) -> Places {
        match self.sample {
            Some(count) => Places::Sample { count: count.get(), seed: self.seed.unwrap_or(0) },
            None if self.count => Places::Count,
            None => Places::All,
        }
    }

    /// Whether rows have the column `set`.
    fn tells_set(&self) -> bool {
        self.share.is_some() || self.cover
    }

    /// The job on volumes, if the window has three sides.
    fn in_volumes(&self) -> Result<Option<VolumeJob>> {
        if !matches!(self.size, Size::Box(_)) {
            return Ok(None);
        }
        let flat = [
            ("--either-way", self.either_way),
            ("--nearest", self.nearest.is_some()),
            ("--crs", self.crs.is_some()),
        ];
        if let Some((flag, _)) = flat.into_iter().find(|flag| flag.1) {
            return Err(Error::usage(format!("{flag} does not go with a --size of three sides")));
        }
        let (size, stride) = (self.size.for_volume("--size")?, self.stride.for_volume("--stride")?);
        let asked = Asked::Fit {
            size,
            stride,
            share: self.share,
            among: self.among(),
            places: self.places(),
        };
        Ok(Some(VolumeJob { asked, part_choice: self.part_choice(), world: self.world }))
    }

    fn check(&self) -> Result<()> {
        if self.in_volumes()?.is_none() {
            self.size.check_positive("--size")?;
            self.stride.check_positive("--stride")?;
        }
        let nearest = ("--nearest", self.nearest.is_some());
        at_most_one(&[("--pack", self.pack), ("--cover", self.cover), nearest])?;
        let has_stride = self.stride != Self::default().stride;
        for other in [
            ("--stride", has_stride),
            ("--share", self.share.is_some()),
            ("--either-way", self.either_way),
        ] {
            at_most_one(&[("--cover", self.cover), other])?;
        }
        let choices = [self.count, self.sample.is_some(), self.nearest.is_some()];
        let contradiction = if choices.into_iter().filter(|&is_on| is_on).count() > 1 {
            "only one of --count (which --format answer implies), --sample and --nearest can be given"
        } else if self.seed.is_some() && self.sample.is_none() {
            "--seed decides a sample, so it needs --sample"
        } else if self.count && self.map_flags().is_on() {
            "--count gives no position, so it does not go with --world, --crs or GeoJSON"
        } else {
            return Ok(());
        };
        Err(Error::usage(contradiction))
    }
}

impl Describe for FitOptions {
    fn plan(&self) -> Result<JobPlan> {
        if let Some(flags) = self.outline_flags() {
            if self.in_volumes()?.is_some() {
                return Err(Error::usage(
                    "a box does not turn, so --angle needs a size of two sides",
                ));
            }
            return flags
                .plan(Sought::Fit { size: self.size, nearest: self.nearest }, Ranking(None));
        }
        if let Some(job) = self.in_volumes()? {
            return job.plan(&self.grids);
        }
        let schema = rows::schema(self);
        let work = Work::on_grids(self, &self.grids)?;
        let has_long_items = self.each.is_some() || !(self.count || self.nearest.is_some());
        Ok(JobPlan { has_long_items, ..JobPlan::new(schema, work) })
    }

    fn widest_schema(&self) -> Schema {
        rows::widest_schema()
    }
}

impl AsksGrids for FitOptions {
    const NOUN: &str = "place";

    fn question(
        &self,
        stored: &GridItem,
        name: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<impl Question + use<>> {
        Fits::new(self, stored, name, warn)
    }

    /// Not with `--each`, where a sample of every part would be no smaller, nor with `--sample`,
    /// where it would show other places than the table has.
    fn sampled(&self, count: u64) -> Option<Box<dyn GridJob>> {
        let is_every_place = self.sample.is_none() && self.each.is_none();
        is_every_place
            .then(|| Box::new(Self { sample: NonZeroU64::new(count), ..self.clone() }) as _)
    }
}
