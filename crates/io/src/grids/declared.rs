//! What GDAL records in XML about a raster: in an `.aux.xml`, or in a TIFF's GDAL_METADATA tag.

use std::collections::BTreeMap;

use gridmill_core::grid::Number;
use gridmill_core::grid::samples::{Pixel, Scaling};
use gridmill_geo::CoordinateSystem;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::spelling::header_number;
use crate::text::excerpt;
use crate::{Error, Result};

/// Elements inside one another.
const MAX_NESTING: usize = 64;
/// GDAL's flag for a mask that all bands share.
pub(super) const MASK_FOR_ALL_BANDS: u32 = 2;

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
    /// In a `.msk`, how the mask of each band of the raster is kept.
    pub(super) mask_flags: BTreeMap<usize, u32>,
}

/// An open element, with the attributes that matter.
#[derive(Default)]
struct Element {
    name: String,
    band: Option<usize>,
    /// What an item of metadata is: its role, or else its key.
    key: String,
    has_domain: bool,
    text: String,
}

impl Element {
    fn new(start: &BytesStart) -> Result<Self> {
        let mut element = Self { name: start.name().0.to_ascii_lowercase(), ..Self::default() };
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(Error::malformed)?;
            let index = attribute.value.trim().parse::<usize>().ok();
            match attribute.key.0 {
                "band" => element.band = index.and_then(|band| band.checked_sub(1)),
                "sample" => element.band = index,
                "role" => element.key = attribute.value.into_owned(),
                "name" | "key" if element.key.is_empty() => {
                    element.key = attribute.value.into_owned();
                }
                "domain" => element.has_domain = !attribute.value.is_empty(),
                _ => {}
            }
        }
        Ok(element)
    }
}

impl Declared {
    pub(super) fn parse(xml: &str) -> Result<Self> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        Self::read(&mut reader).map_err(|error| {
            let read = &xml.as_bytes()[..xml.len().min(reader.buffer_position() as usize)];
            error.at_line(1 + memchr::memchr_iter(b'\n', read).count())
        })
    }

    fn read(reader: &mut Reader<&[u8]>) -> Result<Self> {
        let mut declared = Self::default();
        let mut open: Vec<Element> = Vec::new();
        loop {
            let text = match reader.read_event().map_err(Error::malformed)? {
                Event::Start(_) if open.len() == MAX_NESTING => {
                    return Err(Error::limit(format!("nested more than {MAX_NESTING} deep")));
                }
                Event::Start(start) => {
                    open.push(Element::new(&start)?);
                    continue;
                }
                Event::End(_) => {
                    declared.take(&open)?;
                    open.pop();
                    if open.is_empty() {
                        return Ok(declared);
                    }
                    continue;
                }
                Event::Eof => return Err(Error::malformed("the XML is cut short")),
                Event::Text(text) => text.into_inner().into_owned(),
                Event::CData(text) => text.into_inner().into_owned(),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", name.into_inner());
                    quick_xml::escape::unescape(&reference).unwrap_or_default().into_owned()
                }
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text += &text;
            }
        }
    }

    /// Notes the meaning of the innermost of the `open` elements, which has just ended.
    fn take(&mut self, open: &[Element]) -> Result<()> {
        let [_root, inner @ ..] = open else { return Ok(()) };
        let Some(element) = inner.last().filter(|last| !last.text.trim().is_empty()) else {
            return Ok(());
        };
        let text = &*element.text;
        let path: Vec<_> = inner.iter().map(|element| &*element.name).collect();
        let is_metadata =
            matches!(path[..], ["item"] | ["metadata", "mdi"]) && !inner[0].has_domain;
        match (&path[..], inner[0].band) {
            (["srs"], _) => self.crs = CoordinateSystem::parse(text).ok(),
            (["metadata", "geodataxform", "spatialreference", "wkt"], _) if self.crs.is_none() => {
                self.crs = CoordinateSystem::parse(text).ok();
            }
            (["geotransform"], _) => {
                let numbers = text.split(',').map(|part| number(part).map(Number::to_f64));
                let six = numbers.collect::<Result<Vec<_>>>()?.try_into();
                let wrong = |_| Error::malformed("GeoTransform needs six numbers");
                self.transform = Some(six.map_err(wrong)?);
            }
            (["pamrasterband", "nodatavalue"], Some(band)) => {
                self.nodata.insert(band, number(text)?);
            }
            (["pamrasterband", property], Some(band)) => self.take_scaling(property, band, text)?,
            (["item"], Some(band)) => self.take_scaling(&element.key, band, text)?,
            _ if is_metadata => self.take_metadata(&element.key, text)?,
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

/// The text of a GDAL_METADATA tag with the pixel's scales and nodata colour, if it has any.
pub(super) fn gdal_metadata(pixel: &Pixel) -> Option<String> {
    let colour =
        nodata_colour(pixel).map(|values| format!(r#"<Item name="NODATA_VALUES">{values}</Item>"#));
    let scalings = pixel.scalings.iter().enumerate().flat_map(|(band, scaling)| {
        [("offset", scaling.offset), ("scale", scaling.scale)].map(|(role, value)| {
            let name = role.to_uppercase();
            format!(r#"<Item name="{name}" sample="{band}" role="{role}">{value:?}</Item>"#)
        })
    });
    let items: String = colour.into_iter().chain(scalings).collect();
    (!items.is_empty()).then(|| format!("<GDALMetadata>{items}</GDALMetadata>"))
}

fn number(text: &str) -> Result<Number> {
    let wrong = || Error::malformed(format!("'{}' is not a number", excerpt(text.as_bytes())));
    header_number(text).ok_or_else(wrong)
}
