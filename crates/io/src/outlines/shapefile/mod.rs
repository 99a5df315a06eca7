//! ESRI Shapefiles: the `.shp`, with the `.shx`, `.dbf`, `.prj` and `.cpg` beside it.

mod attributes;

use std::io::Cursor;
use std::ops::Range;

use gridmill_core::outline::{Point, Polygon, Ring};
use gridmill_geo::CoordinateSystem;
use shapefile::header::Header;
use shapefile::{PolygonRing, ReadableShape, Shape};

use super::feature::{
    Feature, Features, OutlineFormat, PendingFeature, no_geometry, not_a_polygon, side_file,
    side_names, system_beside,
};
use crate::bytes::Input;
use crate::format::{About, SideFiles};
use crate::{Error, Result};
use attributes::Attributes;

pub(super) static FORMAT: OutlineFormat = OutlineFormat {
    about: About {
        side_files: SideFiles::Beside(|path| {
            ["shx", "dbf", "prj", "cpg"].iter().flat_map(|end| side_names(path, end)).collect()
        }),
        ..About::new("shapefile", &["shp"])
    },
    recognises: |input, head| head.starts_with(&FILE_CODE) && input.extension() != "shx",
    read,
};

const FILE_CODE: [u8; 4] = 9994_u32.to_be_bytes();
/// Of the `.shp` and of the `.shx`.
const HEADER_BYTES: usize = 100;
/// A record's number and length in the `.shp`, or its offset and length in the `.shx`.
const ENTRY_BYTES: usize = 8;

fn read(input: &Input, keep: &[String]) -> Result<Features> {
    let header = Header::read_from(&mut input.reader()).map_err(Error::malformed)?;
    let corners = [header.bbox.min, header.bbox.max].map(|corner| [corner.x, corner.y]);
    let assumed =
        || CoordinateSystem::assumed(corners.into_iter().all(CoordinateSystem::could_be_degrees));
    let system = system_beside(input)?.unwrap_or_else(assumed);
    let mut attributes = Attributes::open(input, keep)?;
    let records =
        Records { shapes: input.clone(), index: side_file(input, "shx")?, at: HEADER_BYTES };
    let input = input.clone();
    Ok(Box::new(records.enumerate().filter_map(move |(number, range)| {
        let found = attributes.of(number).transpose()?.and_then(|kept| Ok((range?, kept)));
        let (input, system) = (input.clone(), system.clone());
        Some(match found {
            Err(error) => PendingFeature::failed(error),
            Ok((range, properties)) => PendingFeature::new(range.len(), move || {
                let polygon = parse(&input.bytes(range.clone()));
                let polygon = polygon.map_err(|error| error.at_byte(range.start))?;
                Ok(Feature { polygon, system, properties })
            }),
        })
    })))
}

/// The bytes of each shape. An edited file has gaps between them, which only the index shows.
struct Records {
    shapes: Input,
    index: Option<Input>,
    /// The offset of the next entry, in the index if there is one.
    at: usize,
}

impl Iterator for Records {
    type Item = Result<Range<usize>>;

    fn next(&mut self) -> Option<Self::Item> {
        let (listing, at) = (self.index.as_ref().unwrap_or(&self.shapes), self.at);
        if at >= listing.len() {
            return None;
        }
        // Offsets and lengths count pairs of bytes.
        let bytes_at = |offset: usize| {
            let words = u32::from_be_bytes(*listing.bytes(offset..offset + 4).first_chunk()?);
            Some(2 * words as usize)
        };
        let start = if self.index.is_some() { bytes_at(at) } else { Some(at) };
        let start = start.map(|start| start + ENTRY_BYTES);
        let range = start.zip(bytes_at(at + 4)).map(|(start, length)| start..start + length);
        let range = range.filter(|range| range.end <= self.shapes.len());
        self.at = match &range {
            None => usize::MAX,
            Some(range) if self.index.is_none() => range.end,
            Some(_) => at + ENTRY_BYTES,
        };
        Some(range.ok_or_else(|| Error::malformed("the file is cut short or damaged")))
    }
}

fn parse(record: &[u8]) -> Result<Polygon> {
    fn rings<P>(rings: &[PolygonRing<P>], place: fn(&P) -> Point) -> Vec<(bool, Ring)> {
        let is_outer = |ring: &PolygonRing<P>| matches!(ring, PolygonRing::Outer(_));
        rings
            .iter()
            .map(|ring| (is_outer(ring), ring.points().iter().map(place).collect()))
            .collect()
    }
    let shape = Shape::read_from(&mut Cursor::new(record), record.len() as i32);
    Ok(in_parts(match shape.map_err(Error::malformed)? {
        Shape::Polygon(shape) => rings(shape.rings(), |at| [at.x, at.y]),
        Shape::PolygonM(shape) => rings(shape.rings(), |at| [at.x, at.y]),
        Shape::PolygonZ(shape) => rings(shape.rings(), |at| [at.x, at.y]),
        Shape::NullShape => return Err(no_geometry()),
        other => return Err(not_a_polygon(&other.shapetype().to_string())),
    }))
}

/// The format lists rings in any order, and marks the outer ones by their direction. Each hole
/// goes to the smallest outer ring around it.
fn in_parts(rings: Vec<(bool, Ring)>) -> Polygon {
    let (outers, holes): (Vec<_>, Vec<_>) = rings.into_iter().partition(|(is_outer, _)| *is_outer);
    if outers.len() <= 1 {
        return Polygon::new(outers.into_iter().chain(holes).map(|(_, ring)| ring).collect());
    }
    let mut parts: Vec<_> = outers.into_iter().map(|(_, ring)| Polygon::new(vec![ring])).collect();
    let bounds: Vec<_> = parts.iter().map(|part| part.bounds().unwrap_or_default()).collect();
    let extent = |&part: &usize| bounds[part][1][0] - bounds[part][0][0];
    for (_, hole) in holes {
        let Some(&[[x, y], [next_x, next_y]]) = hole.first_chunk() else { continue };
        // A hole may touch its outer ring at a corner, but not along an edge.
        let point = [x.midpoint(next_x), y.midpoint(next_y)];
        let is_around = |&part: &usize| {
            (0..2)
                .all(|axis| (bounds[part][0][axis]..=bounds[part][1][axis]).contains(&point[axis]))
                && encloses(&parts[part].parts[0][0], point)
        };
        let around = (0..parts.len()).filter(is_around);
        let owner = around.min_by(|one, other| extent(one).total_cmp(&extent(other)));
        parts[owner.unwrap_or(0)].parts[0].push(hole);
    }
    Polygon { parts: parts.into_iter().flat_map(|part| part.parts).collect() }
}

fn encloses(ring: &[Point], [x, y]: Point) -> bool {
    let is_crossed = |(a, b): &(&Point, &Point)| {
        (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
    };
    ring.iter().zip(ring.iter().cycle().skip(1)).filter(is_crossed).count() % 2 == 1
}
