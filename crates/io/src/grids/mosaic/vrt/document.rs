//! A VRT's XML: parsing it, the files that it names, and refusing what would change their values.

use std::path::{Path, PathBuf};

use gridmill_core::grid::Number;

use crate::bytes::Input;
use crate::grids::declared::number;
use crate::grids::xml::Element;
use crate::{Error, Result, text};

/// About 400,000 sources.
const MAX_BYTES: usize = 256 << 20;
const ROOT: &str = "VRTDataset";

/// What a source or a band may have that changes values, and so cannot be answered from the files.
const CHANGES_VALUES: [&str; 6] =
    ["LUT", "Exponent", "ColorTableComponent", "Kernel", "PixelFunctionType", "MaskBand"];

pub(super) fn recognises(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"<")
        && memchr::memmem::find(head, b"<VRTDataset").is_some()
}

pub(super) fn refused(what: impl std::fmt::Display) -> Error {
    Error::unsupported(format!(
        "a VRT with {what} is not supported; write it out with gdal_translate"
    ))
}

pub(super) fn parse(vrt: &Input) -> Result<Element> {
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

pub(super) fn sources_of(band: &Element) -> impl Iterator<Item = &Element> {
    band.children.iter().filter(|child| child.name().ends_with("Source"))
}

pub(super) fn path_of(source: &Element, vrt: &Path) -> Result<PathBuf> {
    let name = source.child("SourceFilename").ok_or_else(|| refused("a source that is no file"))?;
    let path = name.text.trim();
    if path.starts_with("/vsi") || path.contains("://") {
        return Err(refused(format_args!("a source on a network or in an archive, {path:?},")));
    }
    let is_relative = name.attribute("relativeToVRT").is_some_and(|flag| flag != "0");
    Ok(if is_relative { vrt.with_file_name("").join(path) } else { path.into() })
}

pub(super) fn source_files(vrt: &Input) -> Vec<PathBuf> {
    let root = recognises(&vrt.head()).then(|| parse(vrt).ok()).flatten().unwrap_or_default();
    root.all("VRTRasterBand")
        .flat_map(sources_of)
        .filter_map(|source| path_of(source, vrt.name()).ok())
        .collect()
}

pub(super) fn number_in(parent: &Element, name: &str) -> Result<Option<Number>> {
    parent.text_of(name).map(number).transpose().map_err(|error| error.at(name))
}

pub(super) fn refuse_changes(element: &Element) -> Result<()> {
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
