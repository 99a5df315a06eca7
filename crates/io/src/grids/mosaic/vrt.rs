//! GDAL's virtual rasters: XML that lays parts of other files side by side.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridmill_core::grid::samples::{Pixel, Scaling};
use gridmill_core::grid::{Area, Number};
use gridmill_core::support::limits::check_shape;
use gridmill_geo::{CoordinateSystem, Georef};

use super::separate::SeparateBands;
use super::tiles::{Holes, Mosaic, OpenImage, Tile, open_tile, overlaps};
use crate::bytes::Input;
use crate::format::{About, SideFiles};
use crate::grids::bands;
use crate::grids::codec::{Codec, compressed};
use crate::grids::declared::{number, transform};
use crate::grids::image::{Image, Images, SampleOrigin};
use crate::grids::layout::FileLayout;
use crate::grids::tones::Tones;
use crate::grids::xml::Element;
use crate::{Error, Result, text};

/// About 400,000 sources.
const MAX_BYTES: usize = 256 << 20;
/// GDAL computes offsets from map positions, so they are whole only to within rounding.
const WHOLE: f64 = 0.01;
const ROOT: &str = "VRTDataset";

/// What a source or a band may have that changes values, and so cannot be answered from the files.
const CHANGES_VALUES: [&str; 6] =
    ["LUT", "Exponent", "ColorTableComponent", "Kernel", "PixelFunctionType", "MaskBand"];

pub(in crate::grids) const fn codec(open: fn(&Input, &FileLayout) -> Result<Images>) -> Codec {
    let about =
        About { side_files: SideFiles::MadeOf(source_files), ..compressed("vrt", &["vrt"]) };
    Codec::new(about, recognises, open)
}

fn recognises(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"<")
        && memchr::memmem::find(head, b"<VRTDataset").is_some()
}

fn refused(what: impl std::fmt::Display) -> Error {
    Error::unsupported(format!(
        "a VRT with {what} is not supported; write it out with gdal_translate"
    ))
}

fn parse(vrt: &Input) -> Result<Element> {
    if vrt.len() > MAX_BYTES {
        return Err(Error::limit(format!("the VRT is past the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let root = Element::parse(&text::string(&vrt.bytes(0..vrt.len())))?;
    if root.is(ROOT) {
        Ok(root)
    } else {
        Err(Error::malformed("the file is not in the format vrt"))
    }
}

fn sources_of(band: &Element) -> impl Iterator<Item = &Element> {
    band.children.iter().filter(|child| child.name().ends_with("Source"))
}

fn path_of(source: &Element, vrt: &Path) -> Result<PathBuf> {
    let name = source.child("SourceFilename").ok_or_else(|| refused("a source that is no file"))?;
    let path = name.text.trim();
    if path.starts_with("/vsi") || path.contains("://") {
        return Err(refused(format_args!("a source on a network or in an archive, {path:?},")));
    }
    let is_relative = name.attribute("relativeToVRT").is_some_and(|flag| flag != "0");
    Ok(if is_relative { vrt.with_file_name("").join(path) } else { path.into() })
}

fn source_files(vrt: &Input) -> Vec<PathBuf> {
    let root = recognises(&vrt.head()).then(|| parse(vrt).ok()).flatten().unwrap_or_default();
    root.all("VRTRasterBand")
        .flat_map(sources_of)
        .filter_map(|source| path_of(source, vrt.name()).ok())
        .collect()
}

fn number_in(parent: &Element, name: &str) -> Result<Option<Number>> {
    parent.text_of(name).map(number).transpose().map_err(|error| error.at(name))
}

fn refuse_changes(element: &Element) -> Result<()> {
    if let Some(class) =
        element.attribute("subClass").filter(|&class| class != "VRTSourcedRasterBand")
    {
        let what = match class {
            "VRTDerivedRasterBand" => "a pixel function",
            "VRTWarpedDataset" | "VRTWarpedRasterBand" => "warping, which needs resampling,",
            other => other,
        };
        return Err(refused(what));
    }
    let is_not = |name, neutral: f64| {
        number_in(element, name).map(|it| it.is_some_and(|it| it.to_f64() != neutral))
    };
    if is_not("ScaleRatio", 1.0)? || is_not("ScaleOffset", 0.0)? {
        return Err(refused("a source that is rescaled"));
    }
    CHANGES_VALUES
        .iter()
        .find(|name| element.child(name).is_some())
        .map_or(Ok(()), |name| Err(refused(format_args!("<{name}>"))))
}

/// A rectangle's top, left, height and width.
fn rectangle(source: &Element, name: &str) -> Result<Option<[i64; 4]>> {
    let Some(element) = source.child(name) else { return Ok(None) };
    let mut sides = [0; 4];
    for (side, key) in sides.iter_mut().zip(["yOff", "xOff", "ySize", "xSize"]) {
        let value = number(element.attribute(key).unwrap_or_default())
            .map_err(|error| error.at(name))?
            .to_f64();
        let is_whole = (value - value.round()).abs() <= WHOLE && value.abs() < 1e12;
        *side = is_whole
            .then_some(value.round() as i64)
            .ok_or_else(|| refused("a source that is off its lattice, and so needs resampling,"))?;
    }
    Ok(Some(sides))
}

/// A source as the XML has it, cut to the raster.
#[derive(PartialEq)]
struct Source {
    path: PathBuf,
    from: Area,
    to: Area,
    holes: Holes,
}

struct Vrt<'a> {
    input: &'a Input,
    shape: [usize; 2],
    open_image: OpenImage,
}

impl Vrt<'_> {
    /// Opens a source, or only one band of it.
    fn opener(&self, path: &Path, band: Option<usize>) -> impl Fn() -> Result<Image> + use<> {
        let (vrt, path, open_image) = (self.input.clone(), path.to_owned(), self.open_image);
        let open = move |path: &Path| {
            let file = open_tile(&vrt, path)?;
            if recognises(&file.head()) {
                return Err(refused("another VRT as a source"));
            }
            let image = open_image(&file)?;
            match band.filter(|&band| (band, image.pixel.bands) != (0, 1)) {
                Some(band) => bands::split(image)?
                    .nth(band)
                    .ok_or_else(|| Error::malformed(format!("it has no band {}", band + 1)))?,
                None => Ok(image),
            }
        };
        move || open(&path).map_err(|error| error.in_file(&path))
    }

    /// The source with the band that is taken from it. `None` if it lies outside the raster.
    fn source(&self, element: &Element) -> Result<Option<(Source, usize)>> {
        if !["SimpleSource", "ComplexSource", "AveragedSource"].iter().any(|name| element.is(name))
        {
            return Err(refused(format_args!("<{}>", element.name())));
        }
        refuse_changes(element)?;
        let path = path_of(element, self.input.name())?;
        let band = element
            .text_of("SourceBand")
            .unwrap_or("1")
            .parse::<usize>()
            .ok()
            .and_then(|band| band.checked_sub(1));
        let band = band.ok_or_else(|| refused("a source that is no plain band"))?;
        let stated = |key| {
            element
                .child("SourceProperties")?
                .attribute(key)?
                .parse::<u32>()
                .ok()
                .map(|side| side as usize)
        };
        let shape = match (stated("RasterYSize"), stated("RasterXSize")) {
            (Some(rows), Some(cols)) => [rows, cols],
            _ => self.opener(&path, None)().map(|image| [image.rows, image.cols])?,
        };
        let whole = [0, 0, shape[0] as i64, shape[1] as i64];
        let (from, to) = match (rectangle(element, "SrcRect")?, rectangle(element, "DstRect")?) {
            (None, None) => (whole, whole),
            (Some(from), Some(to)) if from[2..] == to[2..] => (from, to),
            _ => return Err(refused("a source at another resolution, which needs resampling,")),
        };
        let [rows, cols] = [0, 1].map(|axis| {
            let skipped = 0.max(-from[axis]).max(-to[axis]);
            let end = from[axis + 2]
                .min(shape[axis] as i64 - from[axis])
                .min(self.shape[axis] as i64 - to[axis]);
            (skipped < end).then(|| {
                [from[axis], to[axis]]
                    .map(|start| (start + skipped) as usize..(start + end) as usize)
            })
        });
        let holes = match number_in(element, "NODATA")? {
            _ if element.is("SimpleSource") => Holes::None,
            Some(value) => Holes::Value(value),
            None if element
                .text_of("UseMaskBand")
                .is_some_and(|flag| flag.eq_ignore_ascii_case("true")) =>
            {
                Holes::Own
            }
            None => Holes::None,
        };
        Ok(rows.zip(cols).map(|([from_rows, rows], [from_cols, cols])| {
            (
                Source {
                    path,
                    from: Area { rows: from_rows, cols: from_cols },
                    to: Area { rows, cols },
                    holes,
                },
                band,
            )
        }))
    }

    /// The image of some `bands` that all take these sources: each source whole, or one band.
    fn mosaic(
        &self,
        bands: &[&Element],
        sources: &[(Source, usize)],
        is_whole: bool,
    ) -> Result<Image> {
        let opener = |(source, band): &(Source, usize)| {
            self.opener(&source.path, (!is_whole).then_some(*band))
        };
        let like = opener(
            sources.first().ok_or_else(|| Error::malformed("a band of the VRT has no source"))?,
        )()?;
        let pixel = pixel_of(bands, &like)?;
        let mut numbers = HashMap::new();
        let tile = |entry: &(Source, usize)| {
            let (Source { path, from, to, holes }, band) = entry;
            let (next, text) = (numbers.len(), |value: Option<Number>| {
                value.map(|value| value.to_f64().to_string())
            });
            let value = text(if let Holes::Value(value) = holes { Some(*value) } else { None });
            let has_clear_holes = *holes == Holes::None
                || value.is_some()
                    && (0..pixel.bands).all(|band| text(pixel.nodata_of(band)) == value);
            let source =
                *numbers.entry((path.clone(), *band, value, *holes == Holes::Own)).or_insert(next);
            Tile {
                source,
                open: Arc::new(opener(entry)),
                from: from.clone(),
                to: to.clone(),
                holes: *holes,
                has_clear_holes,
            }
        };
        let tiles = Arc::new(sources.iter().map(tile).collect());
        let mut image = Mosaic { tiles, pixel, shape: self.shape, input: self.input.clone() }
            .into_image(&like, "vrt".into());
        if let Some(table) = bands[0].child("ColorTable") {
            let level = |entry: &Element, key| {
                entry.attribute(key).and_then(|level| level.parse().ok()).unwrap_or(0)
            };
            image.tones = Tones::of_palette(
                &table
                    .all("Entry")
                    .map(|entry| ["c1", "c2", "c3"].map(|key| level(entry, key)))
                    .collect::<Vec<_>>(),
            );
        }
        Ok(image)
    }
}

fn is_alpha(band: &Element) -> bool {
    band.text_of("ColorInterp").is_some_and(|meaning| meaning.eq_ignore_ascii_case("alpha"))
}

/// Whether this is the band of `gdalbuildvrt -addalpha`, which is opaque wherever a source lies.
fn only_marks_tiles(band: &Element) -> bool {
    let is_opaque = |source: &Element| {
        [source.text_of("ScaleRatio"), source.text_of("ScaleOffset")] == [Some("0"), Some("255")]
    };
    is_alpha(band) && sources_of(band).all(is_opaque)
}

/// Whether whole pixels can be taken from these sources. GDAL takes each band by itself, so where
/// one band of a pixel is a source's nodata, what lies below shows through in that band alone.
fn has_whole_pixels(bands: &[&Element], sources: &[(Source, usize)]) -> bool {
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
fn pixel_of(bands: &[&Element], source: &Image) -> Result<Pixel> {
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

pub(in crate::grids) fn open(input: &Input, open_image: OpenImage) -> Result<Images> {
    let root = parse(input)?;
    refuse_changes(&root)?;
    let side =
        |key| root.attribute(key).and_then(|side| side.parse().ok()).filter(|&side| side > 0);
    let (rows, cols) = side("rasterYSize")
        .zip(side("rasterXSize"))
        .ok_or_else(|| Error::malformed("the VRT states no size"))?;
    let vrt = Vrt { input, shape: check_shape(rows, cols)?.into(), open_image };
    let mut bands: Vec<_> = root.all("VRTRasterBand").collect();
    // What no tile covers is nodata without such a band.
    bands.pop_if(|last| only_marks_tiles(last));
    let of_band = |band: &&Element| {
        refuse_changes(band)?;
        sources_of(band).filter_map(|source| vrt.source(source).transpose()).collect()
    };
    let sources = bands.iter().map(of_band).collect::<Result<Vec<Vec<_>>>>()?;
    let first = sources.first().ok_or_else(|| Error::malformed("the VRT has no band"))?;

    // Usually each band takes the band of its own number from the same files.
    let is_in_step = sources.iter().enumerate().all(|(index, own)| {
        own.len() == first.len()
            && own.iter().zip(first).all(|(own, first)| own.0 == first.0 && own.1 == index)
    });
    let has_same_bands = |source: &(Source, usize)| {
        vrt.opener(&source.0.path, None)().map(|image| image.pixel.bands == bands.len())
    };
    let is_in_step = is_in_step && first.first().map(has_same_bands).transpose()? == Some(true);
    let mut image = if is_in_step && has_whole_pixels(&bands, first) {
        vrt.mosaic(&bands, first, true)?
    } else {
        let of_band = |(band, sources): (&&Element, &Vec<_>)| vrt.mosaic(&[band], sources, false);
        let mut separate = bands.iter().zip(&sources).map(of_band).collect::<Result<Vec<_>>>()?;
        let like = separate[0].clone();
        let masks: Vec<_> = separate.iter().filter_map(|band| band.valid.clone()).collect();
        let mut image = match separate.len() {
            1 => separate.remove(0),
            _ => Image {
                pixel: pixel_of(&bands, &like)?,
                decoder: Arc::new(SeparateBands(separate)),
                ..like
            },
        };
        image.valid = if is_in_step {
            vrt.mosaic(&bands, first, true)?.valid
        } else {
            // A band that no tile covers would pass for zero, so a cell counts only if all are.
            let masks = masks.into_iter();
            masks.reduce(|one, other| Arc::new(move |window| one(window)?.within(&other(window)?)))
        };
        image
    };
    let system = root.text_of("SRS").and_then(|text| CoordinateSystem::parse(text).ok());
    let transform = root.text_of("GeoTransform").map(transform).transpose()?;
    image.georef = transform.and_then(|transform| {
        Georef::new(transform, system.unwrap_or_else(CoordinateSystem::unnamed))
    });
    Ok(image.alone())
}
