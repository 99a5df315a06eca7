//! Benchmarks as an SVG: for each job, its throughput against threads.
//!
//! Both axes are logarithmic, so perfect scaling is a straight line.

use gridmill_io::support::escape::printable;

use super::numbers::with_prefix;
use super::saved::{Point, Saved, jobs};

/// Colours that colour-blind readers can tell apart.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const PANELS_ACROSS: usize = 4;
/// The room for one job, and the corner and size of its frame within that.
const PANEL: (f64, f64) = (250.0, 215.0);
const FRAME_CORNER: (f64, f64) = (58.0, 40.0);
const FRAME: (f64, f64) = (170.0, 135.0);
const LINE_HEIGHT: f64 = 18.0;
const MARGIN: f64 = 16.0;

pub(crate) fn svg(tables: &[Saved]) -> String {
    let jobs = jobs(tables);
    let legend_height = MARGIN + LINE_HEIGHT * (tables.len() + 1) as f64;
    let width = PANEL.0 * PANELS_ACROSS as f64;
    let height = legend_height + PANEL.1 * jobs.len().div_ceil(PANELS_ACROSS) as f64;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n"
    );
    let line_y = |index: usize| MARGIN + LINE_HEIGHT * (index as f64 + 0.5);
    for (index, (table, colour)) in tables.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let separator = if table.name.is_empty() { "" } else { ": " };
        let words = [&table.name, separator, &table.machine].concat();
        svg += &dot((MARGIN + 4.0, line_y(index) - 4.0), colour);
        svg += &text((MARGIN + 16.0, line_y(index)), "start", &words);
    }
    let key =
        "A dot is the best run, and its whisker reaches down to the worst. Dashed: ideal scaling.";
    svg += &text((MARGIN + 16.0, line_y(tables.len())), "start", key);
    for (index, job) in jobs.into_iter().enumerate() {
        let x = PANEL.0 * (index % PANELS_ACROSS) as f64 + FRAME_CORNER.0;
        let y = PANEL.1 * (index / PANELS_ACROSS) as f64 + FRAME_CORNER.1 + legend_height;
        svg += &format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", panel(job, tables));
    }
    svg + "</svg>\n"
}

/// A job's work a second on so many threads, in its best run and its worst.
struct Rate {
    threads: f64,
    best: f64,
    worst: f64,
}

/// Each table's rates for a job, and their unit: cells or games if those are known for every
/// input, and else bytes.
fn rates<'a>(job: &str, tables: &'a [Saved]) -> (Vec<Vec<Rate>>, &'a str) {
    let of_job = |table: &'a Saved| table.points.iter().filter(move |point| point.job == job);
    let all = || tables.iter().flat_map(of_job);
    let units = |point: &Point| {
        all().filter(|other| other.input == point.input).find_map(|other| other.units.as_ref())
    };
    let known: Option<Vec<_>> = all().map(units).collect();
    let unit = known.and_then(|known| Some(known.first()?.1.as_str()));
    let rate = |point: &Point| {
        let work = unit.and(units(point)).map_or(point.input.0, |(count, _)| *count);
        let worst = point.worst_seconds.unwrap_or(point.seconds);
        Rate { threads: point.threads as f64, best: work / point.seconds, worst: work / worst }
    };
    let line = |table| {
        let mut line: Vec<_> = of_job(table).map(rate).collect();
        line.sort_by(|one, other| one.threads.total_cmp(&other.threads));
        line
    };
    (tables.iter().map(line).collect(), unit.unwrap_or("bytes"))
}

/// The ends of the line on which the first rate would grow with the threads.
fn ideal(line: &[Rate]) -> Option<[(f64, f64); 2]> {
    let (first, last) = (line.first()?, line.last()?);
    Some([first, last].map(|end| (end.threads, first.best * end.threads / first.threads)))
}

struct Axes {
    most_threads: f64,
    lowest: f64,
    highest: f64,
}

impl Axes {
    fn around(lines: &[Vec<Rate>]) -> Self {
        let ideals = lines.iter().filter_map(|line| Some(ideal(line)?[1].1));
        let measured = lines.iter().flatten().flat_map(|rate| [rate.best, rate.worst]);
        let rates: Vec<_> = measured.chain(ideals).collect();
        let lowest = rates.iter().copied().fold(f64::MAX, f64::min) / 1.2;
        Self {
            most_threads: lines.iter().flatten().map(|rate| rate.threads).fold(2.0, f64::max),
            lowest,
            // The axis spans at least two labelled lines.
            highest: rates.iter().map(|rate| rate * 1.2).fold(lowest * 5.0, f64::max),
        }
    }

    fn place(&self, (threads, rate): (f64, f64)) -> (f64, f64) {
        let down = (self.highest / rate).ln() / (self.highest / self.lowest).ln();
        (FRAME.0 * threads.ln() / self.most_threads.ln(), FRAME.1 * down)
    }

    /// The rates that get a labelled line: 1, 2 and 5 of each decade, or only 1 if there are many.
    fn rules(&self) -> Vec<f64> {
        let decades = self.lowest.log10().floor() as i32..=self.highest.log10() as i32;
        let digits: &[f64] =
            if self.highest / self.lowest > 300.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let rates =
            decades.flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)));
        rates.filter(|rate| (self.lowest..=self.highest).contains(rate)).collect()
    }

    fn line(&self, points: impl IntoIterator<Item = (f64, f64)>, style: &str) -> String {
        let placed = points.into_iter().map(|point| self.place(point));
        let path: String = placed.map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        format!("<polyline points=\"{path}\" fill=\"none\" {style}/>\n")
    }
}

fn panel(job: &str, tables: &[Saved]) -> String {
    let (lines, unit) = rates(job, tables);
    let axes = Axes::around(&lines);
    let mut svg = format!("<g font-weight=\"bold\">{}</g>", text((0.0, -22.0), "start", job));
    svg += &text((0.0, -7.0), "start", &format!("{unit} a second"));
    for rate in axes.rules() {
        svg += &axes.line([(1.0, rate), (axes.most_threads, rate)], "stroke=\"#ddd\"");
        svg += &text((-8.0, axes.place((1.0, rate)).1 + 4.0), "end", &with_prefix(rate));
    }
    let labelled_every = if axes.most_threads > 128.0 { 2 } else { 1 };
    for power in (0..=axes.most_threads.log2() as u32).step_by(labelled_every) {
        let x = axes.place((f64::from(power).exp2(), axes.lowest)).0;
        svg += &text((x, FRAME.1 + 14.0), "middle", &(1u64 << power).to_string());
    }
    svg += &text((FRAME.0 / 2.0, FRAME.1 + 28.0), "middle", "threads");
    for (line, colour) in lines.iter().zip(COLOURS.iter().cycle()) {
        let Some(ideal) = ideal(line) else { continue };
        let stroke = format!("stroke=\"{colour}\"");
        svg += &axes.line(ideal, &format!("class=\"ideal\" {stroke} stroke-dasharray=\"4 3\""));
        let best = line.iter().map(|rate| (rate.threads, rate.best));
        svg += &axes.line(best, &format!("class=\"best\" {stroke} stroke-width=\"2\""));
        for &Rate { threads, best, worst } in line {
            let whisker = [(threads, best), (threads, worst)];
            svg += &axes.line(whisker, &format!("class=\"spread\" {stroke} stroke-width=\"2\""));
            svg += &dot(axes.place((threads, best)), colour);
        }
    }
    svg
}

fn dot((x, y): (f64, f64), colour: &str) -> String {
    format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3\" fill=\"{colour}\"/>\n")
}

fn text((x, y): (f64, f64), anchor: &str, words: &str) -> String {
    let words = quick_xml::escape::escape(printable(words));
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{words}</text>\n")
}
