//! The numbers of GeoTIFF's tags.

pub const PIXEL_SCALE: u16 = 33550;
pub const TIEPOINT: u16 = 33922;
pub const TRANSFORMATION: u16 = 34264;
pub const KEY_DIRECTORY: u16 = 34735;
pub const DOUBLE_PARAMS: u16 = 34736;
pub const ASCII_PARAMS: u16 = 34737;
