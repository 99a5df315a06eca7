//! GeoJSON: a collection, a lone feature or geometry, or any number of those one after another.

mod parse;
mod scan;

use std::ops::Range;

use gridmill_geo::CoordinateSystem;
use memchr::memmem;

use super::feature::{
    Feature, Features, MAX_FEATURE_BYTES, OutlineFormat, PendingFeature, could_be_degrees,
};
use crate::Result;
use crate::bytes::Input;
use crate::format::About;
use scan::{Piece, Scanner};

pub(super) static FORMAT: OutlineFormat = OutlineFormat {
    about: About {
        shared_extensions: &["geojson", "geojsonl", "geojsons", "json", "jsonl", "ndjson"],
        ..About::new("geojson", &[])
    },
    recognises,
    read,
};

fn recognises(_: &Input, head: &[u8]) -> bool {
    let has = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let types = [r#""Feature""#, r#""FeatureCollection""#, r#""coordinates""#];
    matches!(head.trim_ascii_start().first().copied(), Some(b'{' | b'[' | scan::RECORD_SEPARATOR))
        && has(r#""type""#)
        && types.into_iter().any(has)
}

/// A copy, since the parser takes strings from it and mapped bytes may change.
fn text_of(input: &Input, range: Range<usize>) -> Vec<u8> {
    input.bytes(range.start..range.end.min(range.start + MAX_FEATURE_BYTES)).into_owned()
}

/// The `crs` may follow the features, and without one all of them decide, so this is a pass of its
/// own. It ends at the `crs`, which most files put first.
fn system_of(input: &Input) -> Result<CoordinateSystem> {
    let mut is_degrees = true;
    // A fault in the text is reported by the second pass, in its place among the features.
    for piece in Scanner::new(input).map_while(Result::ok) {
        match piece {
            Piece::Crs(range) => {
                if let Some(system) = parse::system(&text_of(input, range))? {
                    return Ok(system);
                }
            }
            Piece::Feature(range) if is_degrees => {
                let parsed = parse::geometry(&text_of(input, range));
                is_degrees = parsed.ok().is_none_or(|(polygon, _)| could_be_degrees(&polygon));
            }
            Piece::Feature(_) => {}
        }
    }
    Ok(CoordinateSystem::assumed(is_degrees))
}

fn read(input: &Input, keep: &[String]) -> Result<Features> {
    let system = system_of(input)?;
    let (input, keep) = (input.clone(), std::sync::Arc::<[String]>::from(keep));
    Ok(Box::new(Scanner::new(&input).filter_map(move |piece| {
        let range = match piece {
            Ok(Piece::Feature(range)) => range,
            Ok(Piece::Crs(_)) => return None,
            Err(error) => return Some(PendingFeature::failed(error)),
        };
        let (input, keep, system) = (input.clone(), keep.clone(), system.clone());
        Some(PendingFeature::new(range.len(), move || {
            let text = text_of(&input, range.clone());
            let located = |error: crate::Error| error.at_byte(range.start);
            let (polygon, own) = parse::geometry(&text).map_err(located)?;
            let properties = parse::properties(&text, &keep).map_err(located)?;
            Ok(Feature { polygon, system: own.unwrap_or(system), properties })
        }))
    })))
}
