//! Polygons as well-known text and binary, with the SRID that PostGIS may put before either.

use gridmill_core::outline::{Point, Polygon, Ring};
use wkt::Wkt;

use super::feature::{no_geometry, not_a_polygon};
use crate::text::excerpt;
use crate::{Error, Result};

/// The kinds of geometry, by their number in WKB less 1.
const KINDS: [&str; 12] = [
    "Point",
    "LineString",
    "Polygon",
    "MultiPoint",
    "MultiLineString",
    "MultiPolygon",
    "GeometryCollection",
    "CircularString",
    "CompoundCurve",
    "CurvePolygon",
    "MultiCurve",
    "MultiSurface",
];

/// A polygon, and the EPSG code that came with it.
pub(super) type Geometry = (Polygon, Option<u32>);

/// The kind of geometry that some WKT, without its SRID, opens with.
fn kind_of(text: &str) -> Option<&'static str> {
    let word = text.trim_start().split(|c: char| !c.is_ascii_alphabetic()).next()?;
    let word = word.trim_end_matches(['Z', 'M']);
    KINDS.into_iter().find(|kind| kind.eq_ignore_ascii_case(word))
}

/// From WKT, or from WKB in hexadecimal digits.
pub(super) fn of_text(text: &str) -> Result<Geometry> {
    let text = text.trim();
    if text.is_empty() {
        return Err(no_geometry());
    }
    let unknown = || Error::malformed(format!("'{}' is not WKT or WKB", excerpt(text.as_bytes())));
    let digits = text.trim_start_matches("\\x").trim_start_matches("0x");
    if digits.starts_with('0') {
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
        let bytes: Option<Vec<_>> = digits.as_bytes().chunks(2).map(byte).collect();
        return of_binary(&bytes.ok_or_else(unknown)?);
    }
    let (code, body) = match text.strip_prefix("SRID=").and_then(|rest| rest.split_once(';')) {
        Some((code, body)) => (Some(code.parse().map_err(|_| unknown())?), body),
        None => (None, text),
    };
    // Other kinds never reach the parser, which would follow nested collections to any depth.
    let parts = match kind_of(body).ok_or_else(unknown)? {
        "Polygon" | "MultiPolygon" => match body.parse::<Wkt<f64>>().map_err(Error::malformed)? {
            Wkt::Polygon(part) => vec![part],
            Wkt::MultiPolygon(parts) => parts.into_inner().0,
            _ => return Err(unknown()),
        },
        other => return Err(not_a_polygon(other)),
    };
    let ring =
        |ring: &wkt::types::LineString| ring.coords().iter().map(|at| [at.x, at.y]).collect();
    let parts = parts.iter().map(|part| part.rings().iter().map(ring).collect()).collect();
    Ok((Polygon { parts }, code.filter(|&code| code > 0)))
}

/// From the WKB of ISO or of PostGIS.
pub(super) fn of_binary(bytes: &[u8]) -> Result<Geometry> {
    let mut binary = Binary { rest: bytes, is_little: true, extra_axes: 0, code: None };
    let parts = match binary.header()? {
        "Polygon" => vec![binary.rings()?],
        "MultiPolygon" => binary.list(|binary| match binary.header()? {
            "Polygon" => binary.rings(),
            other => Err(not_a_polygon(other)),
        })?,
        other => return Err(not_a_polygon(other)),
    };
    Ok((Polygon { parts }, binary.code))
}

struct Binary<'a> {
    rest: &'a [u8],
    is_little: bool,
    /// Heights and measures, which are passed over.
    extra_axes: u32,
    code: Option<u32>,
}

impl Binary<'_> {
    /// The next number's bytes, least significant first.
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let cut_short = || Error::malformed("the WKB is cut short");
        let (&(mut bytes), rest) = self.rest.split_first_chunk::<N>().ok_or_else(cut_short)?;
        self.rest = rest;
        if !self.is_little {
            bytes.reverse();
        }
        Ok(bytes)
    }

    fn header(&mut self) -> Result<&'static str> {
        let [order] = self.take()?;
        self.is_little = order == 1;
        let word = u32::from_le_bytes(self.take()?);
        // PostGIS flags Z, M and an SRID in the top bits. ISO adds 1000 for Z and 2000 for M.
        let (flags, number) = (word >> 29, word & 0x1fff_ffff);
        self.extra_axes = ((flags >> 1) | (number / 1000)).count_ones();
        if flags & 1 == 1 {
            self.code = Some(u32::from_le_bytes(self.take()?)).filter(|&code| code > 0);
        }
        let kind = KINDS.get((number as usize % 1000).wrapping_sub(1));
        let known = kind.filter(|_| order <= 1 && number < 4000);
        known.copied().ok_or_else(|| Error::malformed("not WKB of a geometry that gridmill knows"))
    }

    /// A count and so many things. Memory is taken as they are read, since the count may be false.
    fn list<T>(&mut self, mut one: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..u32::from_le_bytes(self.take()?)).map(|_| one(self)).collect()
    }

    fn rings(&mut self) -> Result<Vec<Ring>> {
        self.list(|binary| binary.list(Self::point))
    }

    fn point(&mut self) -> Result<Point> {
        let point = [self.take()?, self.take()?].map(f64::from_le_bytes);
        (0..self.extra_axes).try_for_each(|_| self.take::<8>().map(drop))?;
        Ok(point)
    }
}
