//! A picture of a grid with the answers of a job on it.

use std::collections::HashSet;

use indicatif::HumanCount;

use super::grid_captions::{Caption, Captions};
pub(crate) use super::grid_image::label_colour;
use super::grid_image::{ANSWER, Colour, RUNNER_UP, SET, mix};
use super::grid_legend::{Legend, Listed, Mark};
pub(crate) use super::grid_shape::CellMetres;
use super::grid_survey::Survey;
use super::grid_view::{Axis, Cells, View};
pub(crate) use super::grid_view::{Backdrop, Photo};
use crate::Result;
use crate::figure::{Figure, Finding, Findings};

/// The longer side in pixels that small grids are scaled up towards.
const COMFORTABLE: usize = 1200;
/// No more shapes than these are looked at, which bounds the time that a picture takes.
const MOST_SHAPES: u64 = 10_000_000;
/// The size of the sample that stands for more, where one can be had.
const SAMPLE: u64 = 1_000_000;
const MOST_CAPTIONS: usize = 100;
const MOST_LISTED: usize = 12;
/// Outlines are thin when there are more than these.
const MOST_BOLD: usize = 40;
/// In pixels.
const SMALLEST_RADIUS: f64 = 4.5;

/// Where the shapes come from. They may be asked for more than once.
pub(crate) trait Answers {
    /// What one of them is called.
    fn noun(&self) -> &'static str;

    fn all(&self) -> Result<Findings>;

    /// About `count` of them, each as likely as any other, if that costs less than all do.
    fn sample(&self, _count: u64) -> Option<Result<Findings>> {
        None
    }
}

/// Which of the answers are drawn.
#[derive(Clone, Copy, PartialEq)]
enum Drawn {
    All,
    First,
    Sample,
}

pub(crate) struct GridPicture<'a> {
    pub(crate) backdrop: Backdrop<'a>,
    pub(crate) cell: Option<CellMetres>,
    pub(crate) answers: &'a dyn Answers,
    /// Show only the cells around the answers.
    pub(crate) zoom: bool,
    /// What the legend calls the backdrop, if its cells are not the input's own.
    pub(crate) backdrop_name: Option<String>,
}

impl GridPicture<'_> {
    pub(crate) fn png(&self) -> Result<Vec<u8>> {
        let whole = [0..self.backdrop.grid.rows(), 0..self.backdrop.grid.cols()];
        let mut axes = Axis::pair(&whole, COMFORTABLE);
        let (mut survey, drawn) = self.survey(axes)?;
        let shown = match &survey.bounds {
            Some(bounds) if self.zoom => with_margin(bounds, &whole),
            _ => whole.clone(),
        };
        if shown != whole {
            axes = Axis::pair(&shown, COMFORTABLE);
            survey = match drawn {
                Drawn::All if !survey.is_crowded() => Survey::of(survey.largest.into_iter(), axes),
                _ => self.survey(axes)?.0,
            };
        }
        let mut view = View::new(self.backdrop, axes)?;
        let marks = self.draw(&survey, &mut view);
        let list = self.write_captions(&survey, &mut view);
        let backdrop = self.backdrop_name.clone().unwrap_or_else(|| extent_note(&shown, &whole));
        let notes = vec![backdrop, self.count_note(&survey, drawn)];
        Legend { cell: self.cell, marks, notes, list }.under(&view).png()
    }

    fn survey(&self, axes: [Axis; 2]) -> Result<(Survey, Drawn)> {
        let mut shapes = self.answers.all()?.fuse();
        let survey = Survey::of(shapes.by_ref().take(MOST_SHAPES as usize), axes);
        if shapes.next().is_none() {
            return Ok((survey, Drawn::All));
        }
        drop(shapes);
        Ok(match self.answers.sample(SAMPLE) {
            Some(sample) => (Survey::of(sample?.take(MOST_SHAPES as usize), axes), Drawn::Sample),
            None => (survey, Drawn::First),
        })
    }

    fn colour(&self, shape: &Finding) -> Colour {
        match self.backdrop.label_colour.zip(shape.label()) {
            Some((colour_of, label)) => mix(colour_of(label), [0; 3], 0.4),
            None if shape.is_runner_up() => RUNNER_UP,
            None => ANSWER,
        }
    }

    /// Returns what the colours that it uses mean.
    fn draw(&self, survey: &Survey, view: &mut View) -> Vec<Mark> {
        let is_box = |shape: &Finding| matches!(shape.figure, Figure::Box(_));
        let are_boxes = survey.largest.iter().all(is_box);
        let shading = match survey.is_crowded() {
            // A grey keeps the hues of the labels.
            _ if self.backdrop.label_colour.is_some() => ([0; 3], 0.2),
            true => (RUNNER_UP, 0.45),
            false => (ANSWER, 0.2),
        };
        let outlined = outlined(survey);
        let mut marks = self.outline_key(outlined, survey.has_runners_up);
        if survey.is_crowded() || (are_boxes && !outlined.is_empty()) {
            survey.cover.shade(&mut view.image, shading.0, shading.1);
            let (meaning, fill) =
                (format!("within a {}", self.answers.noun()), mix(SET, shading.0, shading.1));
            marks.push(Mark { meaning, outline: fill, fill });
        }
        let thickness = if outlined.len() > MOST_BOLD { 1 } else { 3 };
        for shape in outlined.iter().rev() {
            let colour = self.colour(shape);
            let area = view.area_of(&shape.cells());
            match shape.figure {
                Figure::Ranked(..) => {
                    view.image.tint(area.clone(), colour, 0.2);
                    view.image.frame(area, colour, thickness);
                }
                Figure::Box(_) => view.image.frame(area, colour, thickness),
                Figure::Turned(turned) => {
                    turned.draw(&mut view.image, view.axes, colour, thickness)
                }
                Figure::Circle(circle) => {
                    let span = |axis: Axis, cell: usize| {
                        let centre = ((cell - axis.first) as f64 + 0.5) * axis.pixels_per_cell();
                        let radius =
                            (circle.radius() * axis.pixels_per_cell()).max(SMALLEST_RADIUS);
                        centre - radius..centre + radius
                    };
                    let spans = [span(view.axes[0], circle.row), span(view.axes[1], circle.col)];
                    view.image.ellipse(spans, colour, thickness);
                }
            }
        }
        marks
    }

    fn outline_key(&self, outlined: &[Finding], has_runners_up: bool) -> Vec<Mark> {
        let (noun, mut key) = (self.answers.noun(), Vec::new());
        for shape in outlined {
            let colour = self.colour(shape);
            let meaning = match shape.label().filter(|_| self.backdrop.label_colour.is_some()) {
                _ if key.iter().any(|known: &Mark| known.outline == colour) => continue,
                _ if key.len() == MOST_LISTED => {
                    key.push(Mark::of_outline(
                        "other outlines: the tint of their label, darker".to_owned(),
                        colour,
                    ));
                    break;
                }
                Some(label) => format!("{noun} of label {label}"),
                None if shape.is_runner_up() => "from rank 2".to_owned(),
                None if has_runners_up => "rank 1".to_owned(),
                None => noun.to_owned(),
            };
            key.push(Mark::of_outline(meaning, colour));
        }
        key
    }

    /// Returns the list for the legend. Of places that would read alike, the first speaks for all.
    fn write_captions(&self, survey: &Survey, view: &mut View) -> Vec<Listed> {
        let mut captions = Captions::default();
        let mut written = HashSet::new();
        let mut list = Vec::new();
        for shape in outlined(survey) {
            let name = shape.name(survey.has_runners_up);
            let sizes = shape.sizes(self.cell);
            let colour = self.colour(shape);
            let is_new = written.insert((name.clone(), sizes.clone()));
            if list.len() < MOST_LISTED && (is_new || survey.count <= MOST_LISTED as u64) {
                let description = shape.description(self.cell);
                list.push(Listed { name: name.clone(), colour, description });
            }
            if is_new && written.len() <= MOST_CAPTIONS {
                let area = view.area_of(&shape.cells());
                captions.write(&mut view.image, &Caption { name, sizes, colour }, &area);
            }
        }
        list
    }

    fn count_note(&self, survey: &Survey, drawn: Drawn) -> String {
        let noun = self.answers.noun();
        let Some(first) = survey.largest.first() else { return format!("no {noun}") };
        let count = HumanCount(survey.count);
        let most = HumanCount(MOST_SHAPES);
        let mut note = match drawn {
            Drawn::All if survey.count == 1 => format!("1 {noun}"),
            Drawn::All if survey.is_crowded() => format!("{count} {noun}s, all shaded"),
            Drawn::All => format!("{count} {noun}s"),
            Drawn::First => format!("over {most} {noun}s, the first {count} shaded"),
            Drawn::Sample => format!("over {most} {noun}s, a random {count} shaded"),
        };
        match outlined(survey).len() {
            _ if !survey.is_crowded() => {}
            1 => note += ", the first outlined",
            outlines => note += &format!(", the {outlines} largest outlined"),
        }
        match first.name_key(survey.has_runners_up) {
            "" => note,
            key => format!("{note}; numbered by {key}"),
        }
    }
}

/// In a crowd of places, those that come first lie on top of each other, so one is enough.
fn outlined(survey: &Survey) -> &[Finding] {
    let name_of = |shape: &Finding| shape.name(survey.has_runners_up);
    match &survey.largest[..] {
        [first, second, ..] if survey.is_crowded() && name_of(first) == name_of(second) => {
            &survey.largest[..1]
        }
        all => all,
    }
}

pub(super) fn with_margin(bounds: &Cells, whole: &Cells) -> Cells {
    let margin = (bounds[0].len().max(bounds[1].len()) / 4).max(3);
    [0, 1].map(|axis| {
        bounds[axis].start.saturating_sub(margin)..whole[axis].end.min(bounds[axis].end + margin)
    })
}

pub(super) fn extent_note(shown: &Cells, whole: &Cells) -> String {
    let shape = format!("{} x {} cells", whole[0].end, whole[1].end);
    if shown == whole {
        return shape;
    }
    let [rows, cols] = shown.each_ref().map(|span| format!("{} to {}", span.start, span.end - 1));
    format!("rows {rows} and columns {cols} of {shape}")
}
