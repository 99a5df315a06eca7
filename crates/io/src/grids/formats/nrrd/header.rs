//! The lines of fields that open an NRRD file.

use std::collections::BTreeMap;
use std::str::FromStr;

use gridmill_core::grid::samples::{SampleKind, SampleType};

use crate::grids::axes::{Patch, VoxelPlace};
use crate::text::excerpt;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"NRRD000";
pub(super) const MAX_HEADER_BYTES: usize = 8 << 20;

/// Lists have an entry for each axis, the fastest first.
#[derive(Clone)]
pub(super) struct Header {
    /// By their names in lower case and without spaces, since both spellings are allowed.
    fields: BTreeMap<String, String>,
    /// Up to and with the empty line that ends it.
    pub(super) len: usize,
}

/// What one axis of the array is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    Space,
    Colour,
    Other,
}

fn invalid(name: &str, value: &str) -> Error {
    Error::malformed(format!("the field `{name}` cannot be {}", excerpt(value.as_bytes())))
}

/// `(1,2,3)` and the like, where `none` stands for an axis that is not in space.
fn vectors(text: &str) -> Option<Vec<Option<[f64; 3]>>> {
    let vector = |text: &str| {
        let mut vector = [0.0; 3];
        for (part, number) in vector.iter_mut().zip(text.split(',')) {
            *part = number.trim().parse().ok()?;
        }
        Some(vector)
    };
    let mut found = Vec::new();
    for piece in text.split(')') {
        let (before, numbers) = piece.split_once('(').map_or((piece, None), |(a, b)| (a, Some(b)));
        found.extend(before.split_whitespace().map(|_| None));
        if let Some(numbers) = numbers {
            found.push(Some(vector(numbers)?));
        }
    }
    Some(found)
}

impl Header {
    pub(super) fn parse(opening: &[u8]) -> Result<Self> {
        if !opening.starts_with(MAGIC) {
            return Err(Error::malformed("the file is not in the format nrrd").at_byte(0));
        }
        let mut header = Self { fields: BTreeMap::new(), len: 0 };
        for line in opening.split_inclusive(|&byte| byte == b'\n') {
            header.len += line.len();
            let line = String::from_utf8_lossy(line.trim_ascii_end());
            match line.split_once(':') {
                None if line.is_empty() => return Ok(header),
                // `key:=value` is a pair of the writer's own.
                Some((name, value)) if !name.starts_with('#') && !value.starts_with('=') => {
                    header.fields.insert(name.replace(' ', "").to_lowercase(), value.trim().into());
                }
                _ => {}
            }
        }
        if header.len >= MAX_HEADER_BYTES {
            let mib = MAX_HEADER_BYTES >> 20;
            return Err(Error::limit(format!("the header is past the limit of {mib} MiB")));
        }
        Ok(header)
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.fields.get(&name.replace(' ', "")).map(String::as_str)
    }

    pub(super) fn needed(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| Error::malformed(format!("the header has no field `{name}`")))
    }

    /// The numbers of a field, and none if it is absent.
    pub(super) fn numbers<T: FromStr>(&self, name: &str) -> Result<Vec<T>> {
        let text = self.get(name).unwrap_or_default();
        text.split_whitespace().map(|word| word.parse().map_err(|_| invalid(name, text))).collect()
    }

    pub(super) fn sizes(&self) -> Result<Vec<u64>> {
        let sizes = self.numbers("sizes")?;
        if self.numbers::<usize>("dimension")? != [sizes.len()] || !(2..=16).contains(&sizes.len())
        {
            return Err(Error::malformed("`dimension` and `sizes` must give 2 to 16 axes"));
        }
        Ok(sizes)
    }

    /// The type of a sample. Text has no byte order.
    pub(super) fn sample(&self, is_text: bool) -> Result<SampleType> {
        let name = self.needed("type")?.to_lowercase();
        let has = |word: &str| name.contains(word);
        let bytes = match () {
            _ if has("char") || has("int8") => 1,
            _ if has("short") || has("int16") => 2,
            _ if has("long") || has("int64") || name == "double" => 8,
            _ if has("int") || name == "float" => 4,
            _ => return Err(invalid("type", &name)),
        };
        let kind = match &*name {
            "float" | "double" => SampleKind::Float,
            _ if name.starts_with('u') => SampleKind::Unsigned,
            _ => SampleKind::Signed,
        };
        let order = if bytes == 1 || is_text { "little" } else { self.needed("endian")? };
        match &*order.to_lowercase() {
            known @ ("little" | "big") => {
                Ok(SampleType { kind, bytes, big_endian: known == "big" })
            }
            _ => Err(invalid("endian", order)),
        }
    }

    fn directions(&self) -> Result<Vec<Option<[f64; 3]>>> {
        let text = self.get("space directions").unwrap_or_default();
        vectors(text).ok_or_else(|| invalid("space directions", text))
    }

    pub(super) fn axes(&self) -> Result<Vec<Axis>> {
        let (kinds, directions) =
            (self.get("kinds").unwrap_or_default().to_lowercase(), self.directions()?);
        let kinds: Vec<_> = kinds.split_whitespace().collect();
        let axis = |index: usize| match (kinds.get(index), directions.get(index)) {
            (Some(&("rgb-color" | "rgba-color")), _) if index == 0 => Axis::Colour,
            (_, Some(Some(_))) => Axis::Space,
            (None | Some(&("domain" | "space" | "???" | "none")), None) => Axis::Space,
            _ => Axis::Other,
        };
        Ok((0..self.sizes()?.len()).map(axis).collect())
    }

    /// Medical programs state an anatomical space and no unit, and mean millimetres.
    fn unit(&self) -> &str {
        let stated = self.get("space units").or(self.get("units"));
        let first = stated.and_then(|units| units.split('"').find(|unit| !unit.trim().is_empty()));
        first.unwrap_or(if self.get("space").is_some() { "mm" } else { "" })
    }

    /// `spatial` are the axes of the slices, if there is one, of the rows and of the columns.
    pub(super) fn place(&self, spatial: [Option<usize>; 3]) -> Result<Option<VoxelPlace>> {
        let directions = self.directions()?;
        if directions.is_empty() {
            let (sides, starts) = (self.numbers("spacings")?, self.numbers("axis mins")?);
            let of = |numbers: &[f64], unstated: f64| {
                let number = |axis: Option<usize>| numbers.get(axis?).filter(|it| !it.is_nan());
                spatial.map(|axis| number(axis).copied().unwrap_or(unstated))
            };
            let place = VoxelPlace::upright(of(&starts, 0.0), of(&sides, 1.0), self.unit());
            return Ok(place.filter(|_| !sides.is_empty()));
        }
        let text = self.get("space origin").unwrap_or("(0)");
        let origin = vectors(text).and_then(|vectors| *vectors.first()?);
        let steps = spatial
            .map(|axis| axis.and_then(|axis| *directions.get(axis)?).unwrap_or([0.0, 0.0, 1.0]));
        Ok(VoxelPlace::new(
            origin.ok_or_else(|| invalid("space origin", text))?,
            steps,
            self.unit(),
        ))
    }

    /// What opens a file of a patch's raw cells.
    pub(super) fn of_window(&self, patch: Patch, (sample, bands): (SampleType, usize)) -> String {
        let [depth, height, width] = patch.window.size();
        let (more_axes, more_count, more_kind, more_direction) = match patch.volumes {
            1 => (0, String::new(), "", ""),
            volumes => (1, format!(" {volumes}"), " list", " none"),
        };
        let (dimension, count, kind, direction) = match bands {
            1 => (3, "", "", ""),
            3 => (4, "3 ", "RGB-color ", "none "),
            _ => (4, "4 ", "RGBA-color ", "none "),
        };
        let mut lines = vec![
            "NRRD0004".to_owned(),
            format!("type: {}", self.get("type").unwrap_or_default()),
            format!("dimension: {}", dimension + more_axes),
            format!("sizes: {count}{width} {height} {depth}{more_count}"),
            format!("kinds: {kind}domain domain domain{more_kind}"),
            format!("endian: {}", if sample.big_endian { "big" } else { "little" }),
            "encoding: raw".to_owned(),
        ];
        if let Some(place) = patch.place.map(|place| place.window(patch.window.corner())) {
            let vector = |[x, y, z]: [f64; 3]| format!("({x},{y},{z})");
            let [slice, row, col] = place.steps().map(vector);
            let space = self.get("space").map(|space| space.trim_end_matches("-time"));
            lines
                .push(space.map_or("space dimension: 3".into(), |space| format!("space: {space}")));
            lines.push(format!("space directions: {direction}{col} {row} {slice}{more_direction}"));
            lines.push(format!("space origin: {}", vector(place.point([0.0; 3]))));
            lines.extend(
                place.unit().map(|unit| format!("space units: {unit:?} {unit:?} {unit:?}")),
            );
        }
        lines.join("\n") + "\n\n"
    }
}
