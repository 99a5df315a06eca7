//! A grid's place on its map as the tags of a GeoTIFF, whose numbers are in [`crate::tag`].

use crate::georef::Georef;
use crate::keys::GeoKeys;

/// The values of GeoTIFF's tags. Those of a tag that is absent are empty.
#[derive(Default)]
pub struct GeoTags {
    pub pixel_scale: Vec<f64>,
    pub tiepoint: Vec<f64>,
    pub transformation: Vec<f64>,
    pub keys: GeoKeys,
}

impl GeoTags {
    /// The tags of a grid. They have no keys if the system is unnamed, or keys cannot hold it.
    pub fn of(georef: &Georef) -> Self {
        let system = georef.system();
        let keys = system.geo_keys().map(GeoKeys::with_pixel_as_area);
        let keys = keys.or_else(|| GeoKeys::citing(system.gdal_text()?)).unwrap_or_default();
        let [x, x_per_col, x_per_row, y, y_per_col, y_per_row] = georef.transform();
        if georef.is_upright() && x_per_col > 0.0 && y_per_row < 0.0 {
            let pixel_scale = vec![x_per_col, -y_per_row, 0.0];
            let tiepoint = vec![0.0, 0.0, 0.0, x, y, 0.0];
            return Self { pixel_scale, tiepoint, keys, ..Self::default() };
        }
        let matrix = [
            [x_per_col, x_per_row, 0.0, x],
            [y_per_col, y_per_row, 0.0, y],
            [0.0; 4],
            [0.0, 0.0, 0.0, 1.0],
        ];
        Self { transformation: matrix.concat(), keys, ..Self::default() }
    }

    /// In the order of [`Georef::transform`]. Control points alone give none.
    pub fn transform(&self) -> Option<[f64; 6]> {
        let [x, x_per_col, x_per_row, y, y_per_col, y_per_row] =
            match (&self.pixel_scale[..], &self.tiepoint[..], &self.transformation[..]) {
                (&[width, height, ..], &[col, row, _, x, y, ..], _)
                    if width != 0.0 && height != 0.0 =>
                {
                    // Like GDAL, take a negative height for a writer's slip: north is still up.
                    let height = height.abs();
                    [x - col * width, width, 0.0, y + row * height, 0.0, -height]
                }
                (_, _, m) if m.len() == 16 => [m[3], m[0], m[1], m[7], m[4], m[5]],
                _ => return None,
            };
        let inset = if self.keys.pixel_is_point() { 0.5 } else { 0.0 };
        let (x, y) = (x - inset * (x_per_col + x_per_row), y - inset * (y_per_col + y_per_row));
        Some([x, x_per_col, x_per_row, y, y_per_col, y_per_row])
    }
}
