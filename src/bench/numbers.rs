//! The numbers of a benchmark's table: rounding them, and reading them as a spreadsheet saves them.

use gridmill_io::text::excerpt;

use crate::{Error, Result};

/// Three significant digits are as many as a timing has.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(f64::NAN)
}

pub(super) fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// A number such as `12.3 G`.
pub(super) fn with_prefix(value: f64) -> String {
    let value = rounded(value);
    let prefixes = [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")];
    let (scale, prefix) =
        prefixes.into_iter().find(|&(scale, _)| value >= scale).unwrap_or((1.0, ""));
    format!("{}{prefix}", rounded(value / scale))
}

/// What a column holds, which tells whether `1,250` is more than a thousand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    Count,
    Seconds,
}

/// The positive number in a cell of the column `name`, or `None` if the cell is empty. It may have
/// a decimal comma, and separators between its thousands.
pub(super) fn read(name: &str, cell: &str, quantity: Quantity) -> Result<Option<f64>> {
    if cell.trim().is_empty() {
        return Ok(None);
    }
    let parsed = plain(cell.trim(), quantity).and_then(|text| text.parse::<f64>().ok());
    parsed.filter(|number| (1e-12..1e24).contains(number)).map(Some).ok_or_else(|| {
        let found = excerpt(cell.as_bytes());
        Error::malformed(format!("expected a positive number as `{name}`, found `{found}`"))
    })
}

/// The number with a decimal point and no other separator, if its groups are thousands.
fn plain(text: &str, quantity: Quantity) -> Option<String> {
    let is_separator = |mark: char| mark.is_whitespace() || ".,'’".contains(mark);
    let is_decimal = |&(whole, fraction): &(&str, &str)| {
        let mark = &text[whole.len()..][..1];
        let is_group = fraction.len() == 3
            && fraction.parse::<u16>().is_ok()
            && !whole.starts_with('0')
            && !whole.contains(is_separator);
        !(whole.contains(mark) || (is_group && whole.len() <= 3 && quantity == Quantity::Count))
    };
    let (whole, fraction) = text.rsplit_once(['.', ',']).filter(is_decimal).unwrap_or((text, ""));
    let groups: Vec<_> = whole.split(is_separator).collect();
    // India groups by two above the first thousand.
    let are_thousands = match &groups[..] {
        [_, middle @ .., last] => {
            last.len() == 3 && middle.iter().all(|it| matches!(it.len(), 2 | 3))
        }
        _ => true,
    };
    let point = if fraction.is_empty() { "" } else { "." };
    are_thousands.then(|| groups.concat() + point + fraction)
}

#[cfg(test)]
mod tests {
    use super::Quantity::{Count, Seconds};
    use super::*;

    #[test]
    fn numbers_are_read_with_any_separators() {
        for (cell, quantity, expected) in [
            ("134,217,745", Count, 134_217_745.0),
            ("134.217.745", Count, 134_217_745.0),
            ("134\u{202f}217\u{a0}745", Count, 134_217_745.0),
            ("13,42,17,745", Count, 134_217_745.0),
            ("1'234.5", Seconds, 1234.5),
            ("1.234,500", Count, 1234.5),
            ("10,000", Count, 10_000.0),
            ("10.0", Count, 10.0),
            ("0,125", Count, 0.125),
            ("1,250", Seconds, 1.25),
            ("1,34E+08", Count, 1.34e8),
            ("1.3e8", Count, 1.3e8),
            ("1e-5", Seconds, 1e-5),
        ] {
            assert_eq!(read("n", cell, quantity), Ok(Some(expected)), "{cell}");
        }
        for cell in ["1,2,3", "12 5", "-1", "0", "many"] {
            assert!(read("n", cell, Count).is_err(), "{cell}");
        }
    }
}
