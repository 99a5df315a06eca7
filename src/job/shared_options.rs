//! The groups of options that the jobs on grids share.

/// As `options!`, for a job on grids. The struct gets its own fields, then those of each group
/// named after `with`, and last `grids`.
///
/// | Group | Fields | Method |
/// |---|---|---|
/// | `ranks` | `top` | `ranking` |
/// | `parts` | `each`, `min_cells` | `ChoosesParts::part_choice` |
/// | `turns` | `angle`, `tolerance`, `keep` | `outline_flags` |
/// | `map` | `world`, `crs` | `map_flags` |
/// | `cuts` | `cuts`, which `Job::plan` adds to the plan | |
macro_rules! grid_job_options {
    ($(#[$meta:meta])* pub struct $name:ident with [$($group:ident),*] { $($fields:tt)* } $($rest:tt)*) => {
        grid_job_options!(@ $name [$($group)*] [$(#[$meta])*] [$($rest)*] $($fields)*);
    };
    (@ $name:ident [ranks $($group:ident)*] $meta:tt $rest:tt $($fields:tt)*) => {
        grid_job_options! { @ $name [$($group)*] $meta $rest $($fields)*
            /// Give the K largest that do not overlap, taken greedily, with a `rank` column.
            pub top: Option<std::num::NonZeroUsize> => takes("K").drawn(),
        }

        impl $name {
            fn ranking(&self) -> $crate::job::areas::Ranking {
                $crate::job::areas::Ranking(self.top)
            }
        }
    };
    (@ $name:ident [parts $($group:ident)*] $meta:tt $rest:tt $($fields:tt)*) => {
        grid_job_options! { @ $name [$($group)*] $meta $rest $($fields)*
            /// Answer for each part of a grid: label, region, label,region, or feature of --within.
            pub each: Option<$crate::regions::Each> => takes("PART").drawn(),
            /// With --each, leave out the parts of fewer than N cells.
            pub min_cells: u64 => takes("N").drawn(),
        }

        impl $crate::job::parts::ChoosesParts for $name {
            fn part_choice(&self) -> $crate::job::parts::PartChoice {
                $crate::job::parts::PartChoice::new(self.each, self.min_cells)
            }
        }
    };
    (@ $name:ident [turns $($group:ident)*] $meta:tt $rest:tt $($fields:tt)*) => {
        grid_job_options! { @ $name [$($group)*] $meta $rest $($fields)*
            /// Let the shape turn, to any angle or by these degrees, and prove a bound; polygons imply any.
            pub angle: Option<$crate::job::outline::Angle> => takes("DEGREES|any").drawn(),
            /// With --angle or polygons, the share of its bound that an answer may fall short by.
            pub tolerance: f64 = $crate::outline::Search::TOLERANCE => takes("SHARE").drawn(),
            /// Copy these properties of each polygon into columns.
            pub keep: Vec<String> => takes("NAME[,NAME...]"),
        }

        impl $name {
            /// `None` for the search along rows and columns.
            fn outline_flags(&self) -> Option<$crate::job::outline::OutlineFlags<'_>> {
                self.angle.map(|angle| $crate::job::outline::OutlineFlags {
                    angle,
                    tolerance: self.tolerance,
                    keep: &self.keep,
                    part_choice: self.part_choice(),
                    map_flags: self.map_flags(),
                    grids: &self.grids,
                })
            }
        }
    };
    (@ $name:ident [map $($group:ident)*] $meta:tt $rest:tt $($fields:tt)*) => {
        grid_job_options! { @ $name [$($group)*] $meta $rest $($fields)*
            /// Add positions in map units and sizes in metres, for grids that lie on a map.
            pub world: bool => implied_by(gridmill_io::table::Format::Geojson),
            /// Give positions in wgs84, as longitude and latitude, or in the source's own system;
            /// implies --world.
            ///
            /// The default is source, but for GeoJSON auto: wgs84, unless the map is a local one.
            pub crs: Option<$crate::job::map::Crs> => takes("SYSTEM"),
        }

        impl $name {
            fn map_flags(&self) -> $crate::job::map::MapFlags {
                $crate::job::map::MapFlags { world: self.world, crs: self.crs }
            }
        }
    };
    (@ $name:ident [cuts $($group:ident)*] $meta:tt $rest:tt $($fields:tt)*) => {
        grid_job_options! { @ $name [$($group)*] $meta $rest $($fields)*
            /// Which files are cut out for the answers.
            pub cuts: $crate::job::cut::CutOptions => heading($crate::job::cut::CUTTING),
        }
    };
    (@ $name:ident [] [$($meta:tt)*] [$($rest:tt)*] $($fields:tt)*) => {
        gridmill_io::options! {
            $($meta)*
            #[derive(Clone, Debug)]
            #[non_exhaustive]
            pub struct $name {
                $($fields)*
                /// How files become grids.
                pub grids: gridmill_io::GridOptions => heading(gridmill_io::grids::CELLS).drawn(),
            }
            $($rest)*
        }
    };
}

pub(super) use grid_job_options;

gridmill_io::values! {
    super::map::Size: "Size";
    super::map::BoxSize: "Size";
    super::map::Crs: "Crs";
}
