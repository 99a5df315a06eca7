//! What GDAL records in XML about a raster: in an `.aux.xml`, or in a TIFF's GDAL_METADATA tag.

use std::collections::BTreeMap;

use gridmill_core::grid::Number;
use gridmill_core::grid::samples::{Pixel, Scaling};
use gridmill_geo::CoordinateSystem;

use super::spelling::header_number;
use super::xml::Element;
use crate::text::excerpt;
use crate::{Error, Result};

/// GDAL's flag for a mask that all bands share.
pub(super) const MASK_FOR_ALL_BANDS: u32 = 2;
const NOTE_ROLES: [&str; 3] = ["description", "colorinterp", "unittype"];

/// Bands are counted from 0.
#[derive(Clone, Default)]
pub(super) struct Declared {
    nodata: BTreeMap<usize, Number>,
    /// The colour that means no data, a value for each band.
    nodata_colour: Vec<Number>,
    scales: BTreeMap<usize, f64>,
    offsets: BTreeMap<usize, f64>,
    pub(super) transform: Option<[f64; 6]>,
    pub(super) crs: Option<CoordinateSystem>,
    /// The items that name a band, its colour or its unit, as XML for a copy to repeat.
    pub(super) band_notes: String,
    /// In a `.msk`, how the mask of each band of the raster is kept.
    pub(super) mask_flags: BTreeMap<usize, u32>,
}

impl Declared {
    pub(super) fn parse(xml: &str) -> Result<Self> {
        let mut declared = Self::default();
        Element::parse(xml)?.children.iter().try_for_each(|child| declared.take(child))?;
        Ok(declared)
    }

    /// Notes the meaning of a child of the root.
    fn take(&mut self, element: &Element) -> Result<()> {
        let has_text = |element: &&Element| !element.text.trim().is_empty();
        let number_of =
            |name| element.attribute(name).and_then(|number| number.parse::<usize>().ok());
        let is_metadata = element.attribute("domain").is_none_or(str::is_empty);
        match (
            &*element.name().to_ascii_lowercase(),
            Some(element).filter(has_text).map(|it| &*it.text),
        ) {
            ("srs", Some(text)) => self.crs = CoordinateSystem::parse(text).ok(),
            ("geotransform", Some(text)) => self.transform = Some(transform(text)?),
            ("item", Some(text)) => match number_of("sample") {
                Some(band) if NOTE_ROLES.contains(&key_of(element)) => {
                    self.band_notes +=
                        &band_item(key_of(element), band, &quick_xml::escape::escape(text));
                }
                Some(band) => self.take_scaling(key_of(element), band, text)?,
                None if is_metadata => self.take_metadata(key_of(element), text)?,
                None => {}
            },
            ("pamrasterband", _) => {
                let Some(band) = number_of("band").and_then(|band| band.checked_sub(1)) else {
                    return Ok(());
                };
                for property in element.children.iter().filter(has_text) {
                    if property.is("NoDataValue") {
                        self.nodata.insert(band, number(&property.text)?);
                    }
                    self.take_scaling(&property.name().to_ascii_lowercase(), band, &property.text)?;
                }
            }
            ("metadata", _) => {
                let of_esri =
                    || element.child("GeodataXform")?.child("SpatialReference")?.text_of("WKT");
                self.crs = self.crs.take().or_else(|| CoordinateSystem::parse(of_esri()?).ok());
                for item in element.all("MDI").filter(has_text).filter(|_| is_metadata) {
                    self.take_metadata(key_of(item), &item.text)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn take_scaling(&mut self, property: &str, band: usize, text: &str) -> Result<()> {
        let by_band = match property {
            "scale" => &mut self.scales,
            "offset" => &mut self.offsets,
            _ => return Ok(()),
        };
        by_band.insert(band, number(text)?.to_f64());
        Ok(())
    }

    fn take_metadata(&mut self, key: &str, text: &str) -> Result<()> {
        if key == "NODATA_VALUES" {
            self.nodata_colour = text.split_whitespace().map(number).collect::<Result<_>>()?;
        }
        if let Some(Ok(band @ 1..)) =
            key.strip_prefix("INTERNAL_MASK_FLAGS_").map(str::parse::<usize>)
        {
            self.mask_flags.insert(band - 1, number(text)?.to_f64() as u32);
        }
        Ok(())
    }

    /// Puts the declared scales and offsets in place of the pixel's own.
    pub(super) fn scale(&self, pixel: &mut Pixel) {
        if self.scales.is_empty() && self.offsets.is_empty() {
            return;
        }
        let of_band = |band| {
            let own = pixel.scaling_of(band).unwrap_or(Scaling::NONE);
            let scale = self.scales.get(&band).filter(|scale| scale.is_normal());
            let offset = self.offsets.get(&band).filter(|offset| offset.is_finite());
            Scaling { scale: *scale.unwrap_or(&own.scale), offset: *offset.unwrap_or(&own.offset) }
        };
        pixel.scalings = (0..pixel.bands).map(of_band).collect();
        if pixel.scalings.iter().all(|&scaling| scaling == Scaling::NONE) {
            pixel.scalings.clear();
        }
    }

    /// Puts the declared nodata in place of the pixel's own. A colour outranks single values.
    pub(super) fn set_nodata(&self, pixel: &mut Pixel) {
        match self.nodata_colour[..] {
            [value] if pixel.bands == 1 => pixel.nodata = vec![Some(value)],
            _ if self.nodata_colour.len() == pixel.bands => {
                pixel.key = self.nodata_colour.clone();
                pixel.nodata.clear();
            }
            _ if !pixel.key.is_empty() => {}
            _ => {
                let of = |band| self.nodata.get(&band).copied().or(pixel.nodata_of(band));
                pixel.nodata = (0..pixel.bands).map(of).collect();
            }
        }
    }
}

/// The value of the item NODATA_VALUES, if the pixel has a colour that means no data.
pub(super) fn nodata_colour(pixel: &Pixel) -> Option<String> {
    let values: Vec<_> = pixel.key.iter().map(Number::to_string).collect();
    (!values.is_empty()).then(|| values.join(" "))
}

/// The text of a GDAL_METADATA tag with the pixel's scales and nodata colour and these notes.
pub(super) fn gdal_metadata(pixel: &Pixel, band_notes: &str) -> Option<String> {
    let colour =
        nodata_colour(pixel).map(|values| format!(r#"<Item name="NODATA_VALUES">{values}</Item>"#));
    let scalings = pixel.scalings.iter().enumerate().flat_map(|(band, scaling)| {
        [("offset", scaling.offset), ("scale", scaling.scale)]
            .map(|(role, value)| band_item(role, band, &format!("{value:?}")))
    });
    let items = colour.into_iter().chain(scalings).collect::<String>() + band_notes;
    (!items.is_empty()).then(|| format!("<GDALMetadata>{items}</GDALMetadata>"))
}

/// What an item of metadata is: its role, or else its key.
fn key_of(item: &Element) -> &str {
    ["role", "name", "key"].into_iter().find_map(|name| item.attribute(name)).unwrap_or_default()
}

pub(super) fn transform(text: &str) -> Result<[f64; 6]> {
    let numbers = text.split(',').map(|part| number(part).map(Number::to_f64));
    let six = numbers.collect::<Result<Vec<_>>>()?.try_into();
    six.map_err(|_| Error::malformed("GeoTransform needs six numbers"))
}

fn band_item(role: &str, band: usize, text: &str) -> String {
    format!(r#"<Item name="{}" sample="{band}" role="{role}">{text}</Item>"#, role.to_uppercase())
}

pub(super) fn number(text: &str) -> Result<Number> {
    let wrong = || Error::malformed(format!("'{}' is not a number", excerpt(text.as_bytes())));
    header_number(text).ok_or_else(wrong)
}
