//! What a VRT's bands say of its pixels: their type, nodata, scaling and alpha.

use gridmill_core::grid::Number;
use gridmill_core::grid::samples::{Pixel, Scaling};

use super::document::{number_in, refused, sources_of};
use super::source::Source;
use crate::Result;
use crate::grids::image::{Image, SampleOrigin};
use crate::grids::mosaic::tiles::{Holes, overlaps};
use crate::grids::xml::Element;

fn is_alpha(band: &Element) -> bool {
    band.text_of("ColorInterp").is_some_and(|meaning| meaning.eq_ignore_ascii_case("alpha"))
}

/// Whether this is the band of `gdalbuildvrt -addalpha`, which is opaque wherever a source lies.
pub(super) fn only_marks_tiles(band: &Element) -> bool {
    let is_opaque = |source: &Element| {
        [source.text_of("ScaleRatio"), source.text_of("ScaleOffset")] == [Some("0"), Some("255")]
    };
    is_alpha(band) && sources_of(band).all(is_opaque)
}

/// Whether whole pixels can be taken from these sources. GDAL takes each band by itself, so where
/// one band of a pixel is a source's nodata, what lies below shows through in that band alone.
pub(super) fn has_whole_pixels(bands: &[&Element], sources: &[(Source, usize)]) -> bool {
    let bits = |value: Number| value.to_f64().to_bits();
    let holes = sources.iter().filter_map(|(source, _)| match source.holes {
        Holes::Value(value) => Some(bits(value)),
        _ => None,
    });
    let nodata = |band: &&Element| number_in(band, "NoDataValue").ok().flatten().map(bits);
    let (nodata, areas): (Vec<_>, Vec<_>) =
        (bands.iter().map(nodata).collect(), sources.iter().map(|it| &it.0.to).collect());
    bands.len() == 1
        || holes.clone().next().is_none()
        || holes.into_iter().all(|value| nodata.iter().all(|&own| own == Some(value)))
            && overlaps(&areas).iter().all(Vec::is_empty)
}

/// The pixel of these bands, whose samples lie in files like `source`.
pub(super) fn pixel_of(bands: &[&Element], source: &Image) -> Result<Pixel> {
    let mut pixel = Pixel::new(source.pixel.sample, bands.len());
    for (index, band) in bands.iter().enumerate() {
        let stated = band.attribute("dataType").unwrap_or("Byte");
        let is_same = match (stated, pixel.sample.name()) {
            ("Byte", own) => matches!(own, "uint8" | "bool"),
            (_, own) => stated.eq_ignore_ascii_case(own),
        };
        // Numbers from text have no type of their own.
        if !is_same && source.origin != SampleOrigin::Text {
            return Err(refused(format_args!(
                "a band of {stated} from a source of {}",
                pixel.sample.name()
            )));
        }
        pixel.nodata.push(
            number_in(band, "NoDataValue")?
                .filter(|_| band.text_of("HideNoDataValue").is_none_or(|flag| flag == "0")),
        );
        let [scale, offset] = [number_in(band, "Scale")?, number_in(band, "Offset")?]
            .map(|value| value.map(Number::to_f64));
        let scale = scale.filter(|scale| scale.is_normal()).unwrap_or(1.0);
        pixel.scalings.push(Scaling {
            scale,
            offset: offset.filter(|offset| offset.is_finite()).unwrap_or(0.0),
        });
        if is_alpha(band) {
            pixel.alpha.push(index);
        }
    }
    if pixel.scalings.iter().all(|&scaling| scaling == Scaling::NONE) {
        pixel.scalings.clear();
    }
    Ok(pixel)
}
