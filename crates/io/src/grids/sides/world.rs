//! World files: six numbers that place the centre of the first cell, and step to the others.

use crate::grids::spelling::header_number;
use crate::text::excerpt;
use crate::{Error, Result};

/// The transform in GDAL's order, from the corner of the first cell.
pub(super) fn parse(text: &str) -> Result<[f64; 6]> {
    let text = text.replace("\r\n", "\n");
    // A remark may follow a number.
    let first_words = text.split(['\n', '\r']).map(|line| line.split_whitespace().next());
    let mut words = (1..).zip(first_words).filter_map(|(line, word)| Some((line, word?)));
    let mut numbers = [0.0; 6];
    for number in &mut numbers {
        let (line, word) = words
            .next()
            .ok_or_else(|| Error::malformed("a world file needs six lines of one number"))?;
        let value = header_number(word).map(|value| value.to_f64());
        *number = value.filter(|value| value.is_finite()).ok_or_else(|| {
            Error::malformed(format!("'{}' is not a number", excerpt(word.as_bytes())))
                .at_line(line)
        })?;
    }
    let [x_per_col, y_per_col, x_per_row, y_per_row, x, y] = numbers;
    if [x_per_col, x_per_row] == [0.0; 2] || [y_per_col, y_per_row] == [0.0; 2] {
        return Err(Error::malformed("its cells have no size"));
    }
    let left = x - 0.5 * x_per_col - 0.5 * x_per_row;
    let top = y - 0.5 * y_per_col - 0.5 * y_per_row;
    Ok([left, x_per_col, x_per_row, top, y_per_col, y_per_row])
}
