//! Numbers as the writers of raster headers spell them.

use gridmill_core::grid::Number;

/// Also reads a decimal comma, Fortran's `1D30`, and what C libraries print for infinity and NaN,
/// such as `-1.#INF`, `1.#QNAN` and `-nan(ind)`.
pub(super) fn header_number(text: &str) -> Option<Number> {
    let text = text.trim().to_ascii_lowercase().replace(',', ".");
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(&text);
    if unsigned.starts_with("1.#inf") {
        let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
        return Some((sign * f64::INFINITY).into());
    }
    let nans = ["nan", "1.#qnan", "1.#snan", "1.#ind"];
    if nans.iter().any(|nan| unsigned.starts_with(nan)) {
        return Some(f64::NAN.into());
    }
    text.replace('d', "e").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_its_value() {
        let read = |text| header_number(text).map(|number| number.to_string());
        for (text, value) in [
            (" -9999 ", "-9999"),
            ("-9999,5", "-9999.5"),
            ("1.5D+02", "150.0"),
            ("-1.#INF00e+000", "-inf"),
            ("1.#INF", "inf"),
            ("-Infinity", "-inf"),
            ("-1.#IND", "NaN"),
            ("-nan(ind)", "NaN"),
            ("18446744073709551615", "18446744073709551615"),
        ] {
            assert_eq!(read(text).as_deref(), Some(value), "{text}");
        }
        assert_eq!(read("sea"), None);
    }
}
