//! The benchmark as an SVG: throughput and speed-up against threads.

use std::fmt::Write;

use super::Measurement;

const COLOURS: [&str; 9] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#882255",
    "#999933",
];
const PANEL: (f64, f64) = (330.0, 260.0);
const TOP: f64 = 70.0;

/// Both axes are logarithmic, so perfect scaling is a straight line.
pub(crate) fn svg(measurements: &[Measurement], machine: &str) -> String {
    let mut svg = String::from(concat!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="980" height="390" "#,
        r##"font-family="sans-serif" font-size="12"><rect width="980" height="390" fill="#fff"/>"##,
    ));
    let title = quick_xml::escape::escape(machine);
    let _ = write!(svg, r#"<text x="60" y="26" font-size="15">gridmill on {title}</text>"#);
    let lines: Vec<_> = measurements.chunk_by(|a, b| a.job == b.job).collect();
    panel(&mut svg, 60.0, "GB/s", &lines, Measurement::gb_per_second);
    panel(&mut svg, 470.0, "speed-up", &lines, |measurement| measurement.speedup);
    for (index, (line, colour)) in lines.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let (y, job) = (TOP + 20.0 * index as f64, line[0].job);
        let _ = write!(
            svg,
            r#"<circle cx="835" cy="{y}" r="5" fill="{colour}"/><text x="848" y="{y}" dy="4">{job}</text>"#
        );
    }
    svg + "</svg>\n"
}

fn panel(
    svg: &mut String,
    left: f64,
    unit: &str,
    lines: &[&[Measurement]],
    value: fn(&Measurement) -> f64,
) {
    let all = || lines.iter().flat_map(|line| line.iter());
    let powers = || all().map(|measurement| value(measurement).max(1e-6).log2());
    let low = powers().fold(f64::MAX, f64::min).floor();
    let high = powers().fold(low + 1.0, f64::max).ceil();
    let most_threads = all().map(|measurement| measurement.threads).max().unwrap_or(1).max(2);
    let x =
        |threads: usize| left + PANEL.0 * (threads as f64).log2() / (most_threads as f64).log2();
    let y = |power: f64| TOP + PANEL.1 * (high - power) / (high - low);
    let mut label = |x: f64, y: f64, anchor: &str, text: &str| {
        let _ = write!(svg, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#);
    };
    label(left, TOP - 14.0, "start", unit);
    label(left + PANEL.0 / 2.0, TOP + PANEL.1 + 40.0, "middle", "threads");
    for measurement in lines.first().copied().unwrap_or_default() {
        label(
            x(measurement.threads),
            TOP + PANEL.1 + 20.0,
            "middle",
            &measurement.threads.to_string(),
        );
    }
    let ticks = || (low as i32..=high as i32).map(f64::from);
    ticks().for_each(|power| {
        label(left - 8.0, y(power) + 4.0, "end", &((power.exp2() * 1e3).round() / 1e3).to_string())
    });
    for power in ticks() {
        let _ = write!(svg, r##"<path d="M{left} {:.1}h{}" stroke="#ddd"/>"##, y(power), PANEL.0);
    }
    for (line, colour) in lines.iter().zip(COLOURS.iter().cycle()) {
        let points: Vec<_> =
            line.iter().map(|point| (x(point.threads), y(value(point).max(1e-6).log2()))).collect();
        let path: String = points.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        let _ = write!(
            svg,
            r#"<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>"#
        );
        for (x, y) in points {
            let _ = write!(svg, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{colour}"/>"#);
        }
    }
}
