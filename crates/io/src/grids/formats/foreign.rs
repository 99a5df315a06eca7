//! Formats that people hold grids in and gridmill does not read, so that they are refused by name.

use crate::Error;

const SAVE_AS_ARRAY: &str = "save the array as .npy";
const TRANSLATE: &str = "convert it to GeoTIFF with gdal_translate";
const DRAW: &str = "draw the shapes into a PNG mask";
const UNPACK: &str = "unpack it first";

/// A name, the bytes at an offset that tell it, and what to do instead.
const SIGNATURES: &[(&str, usize, &[u8], &str)] = &[
    ("MATLAB", 0, b"MATLAB 5.0 MAT", SAVE_AS_ARRAY),
    ("MATLAB", 0, b"MATLAB 7.3 MAT", SAVE_AS_ARRAY),
    ("FITS", 0, b"SIMPLE  =", SAVE_AS_ARRAY),
    ("DICOM", 128, b"DICM\x02\0", SAVE_AS_ARRAY),
    ("MetaImage", 0, b"ObjectType = Image", SAVE_AS_ARRAY),
    ("HDF5", 0, b"\x89HDF", SAVE_AS_ARRAY),
    ("NetCDF", 0, b"CDF\x01", TRANSLATE),
    ("NetCDF", 0, b"CDF\x02", TRANSLATE),
    ("NetCDF", 0, b"CDF\x05", TRANSLATE),
    ("JPEG 2000", 4, b"jP  \r\n", TRANSLATE),
    ("ERDAS Imagine", 0, b"EHFA_HEADER_TAG", TRANSLATE),
    ("GeoPackage or SQLite", 0, b"SQLite format 3\0", TRANSLATE),
    ("zip or spreadsheet", 0, b"PK\x03\x04", "save a sheet as CSV"),
    ("xz", 0, b"\xfd7zXZ", UNPACK),
    ("bzip2", 4, b"1AY&SY", UNPACK),
];

/// A name, the keys that JSON of that kind has, and what to do instead.
const JSON_KEYS: &[(&str, &[&str], &str)] = &[
    ("Zarr metadata", &["zarr_format"], "name the folder"),
    ("labelme", &["shapes", "imagePath"], DRAW),
    ("labelme", &["shapes", "points"], DRAW),
    ("labelme", &["imageData"], DRAW),
    ("COCO", &["annotations"], DRAW),
    ("COCO", &["images", "file_name"], DRAW),
    ("COCO", &["image_id"], DRAW),
    ("COCO", &["supercategory"], DRAW),
    ("COCO", &["size", "counts"], DRAW),
];

/// The error for a file that opens with these bytes, if it is of such a format.
pub(in crate::grids) fn refusal(head: &[u8]) -> Option<Error> {
    let (name, advice) = by_signature(head).or_else(|| by_text(head))?;
    Some(Error::unsupported(format!("{name} files are not supported as grids; {advice}")))
}

fn by_signature(head: &[u8]) -> Option<(&'static str, &'static str)> {
    let has = |offset: usize, magic| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    let found = SIGNATURES.iter().find(|&&(_, offset, magic, _)| has(offset, magic));
    found.map(|&(name, _, _, advice)| (name, advice))
}

fn by_text(head: &[u8]) -> Option<(&'static str, &'static str)> {
    let has = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
    let mut marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    match (marks.next()?, marks.next()?) {
        (b'{', b'"') | (b'[', b'{') => {
            let has_all = |keys: &[&str]| keys.iter().all(|key| has(&format!("\"{key}\"")));
            let found = JSON_KEYS.iter().find(|(_, keys, _)| has_all(keys));
            found.map(|&(name, _, advice)| (name, advice))
        }
        _ => None,
    }
}
