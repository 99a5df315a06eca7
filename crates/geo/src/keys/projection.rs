//! A projection that GeoTIFF keys give by its parameters, in PROJ's terms.

use super::values::GeoKeys;

pub(super) const METHOD: u16 = 3075;
pub(super) const MERCATOR: u16 = 7;

/// One of PROJ's parameters, and the keys that may hold it.
#[derive(Clone, Copy)]
struct Parameter(&'static str, &'static [u16]);

// Writers put each parameter under the key for a natural origin, a false origin or a centre.
const LONGITUDES: &[u16] = &[3080, 3084, 3088];
const LATITUDES: &[u16] = &[3081, 3085, 3089];
const EASTINGS: &[u16] = &[3082, 3090, 3086];
const NORTHINGS: &[u16] = &[3083, 3091, 3087];

const LONGITUDE: Parameter = Parameter("lon_0", LONGITUDES);
const LATITUDE: Parameter = Parameter("lat_0", LATITUDES);
const FIRST_PARALLEL: Parameter = Parameter("lat_1", &[3078]);
const SECOND_PARALLEL: Parameter = Parameter("lat_2", &[3079]);
const TRUE_SCALE: Parameter = Parameter("lat_ts", &[3078]);
const SCALE: Parameter = Parameter("k_0", &[3092, 3093]);
const POLE_LONGITUDE: Parameter = Parameter("lon_0", &[3095, 3080, 3084, 3088]);
const AZIMUTH: &[u16] = &[3094];

const ORIGIN: &[Parameter] = &[LATITUDE, LONGITUDE];
const SCALED_ORIGIN: &[Parameter] = &[LATITUDE, LONGITUDE, SCALE];
const CONE: &[Parameter] = &[LATITUDE, LONGITUDE, FIRST_PARALLEL, SECOND_PARALLEL];
const OBLIQUE: &[Parameter] = &[
    LATITUDE,
    Parameter("lonc", LONGITUDES),
    Parameter("alpha", AZIMUTH),
    Parameter("gamma", &[3096]),
    SCALE,
];

/// What follows `+proj=`. The keys' angles are in units of `degrees`, and lengths of `metres`.
pub(super) fn describe(keys: &GeoKeys, degrees: f64, metres: f64) -> Option<String> {
    let (name, parameters) = method(keys, degrees)?;
    let mut text = name.to_owned();
    for Parameter(name, ids) in parameters {
        if let Some(value) = keys.number(ids) {
            // An azimuth is in degrees, whatever the unit of the other angles.
            let unit = if [SCALE.1, AZIMUTH].contains(ids) { 1.0 } else { degrees };
            text += &format!(" +{name}={}", value * unit);
        }
    }
    let [x, y] = [EASTINGS, NORTHINGS].map(|ids| keys.number(ids).unwrap_or(0.0) * metres);
    Some(format!("{text} +x_0={x} +y_0={y}"))
}

fn method(keys: &GeoKeys, degrees: f64) -> Option<(&'static str, &'static [Parameter])> {
    let latitude = keys.number(LATITUDES).unwrap_or(0.0) * degrees;
    let is_unscaled = keys.number(SCALE.1).is_none_or(|scale| scale == 1.0);
    let pole = if latitude < 0.0 { "stere +lat_0=-90" } else { "stere +lat_0=90" };
    Some(match keys.code(METHOD)? {
        1 => ("tmerc", SCALED_ORIGIN),
        3 => ("omerc +no_uoff", OBLIQUE),
        4 => ("labrd", &[LATITUDE, LONGITUDE, Parameter("azi", AZIMUTH), SCALE]),
        MERCATOR if keys.number(TRUE_SCALE.1).is_some() => ("merc", &[TRUE_SCALE, LONGITUDE]),
        MERCATOR if latitude == 0.0 => ("merc", &[LONGITUDE, SCALE]),
        MERCATOR if is_unscaled => ("merc", &[Parameter("lat_ts", LATITUDES), LONGITUDE]),
        // Here the false origin outranks the natural one.
        8 => (
            "lcc",
            &[
                Parameter("lat_0", &[3085, 3081, 3089]),
                Parameter("lon_0", &[3084, 3080, 3088]),
                FIRST_PARALLEL,
                SECOND_PARALLEL,
            ],
        ),
        9 => ("lcc", &[LATITUDE, LONGITUDE, Parameter("lat_1", LATITUDES), SCALE]),
        10 => ("laea", ORIGIN),
        11 => ("aea", CONE),
        12 => ("aeqd", ORIGIN),
        13 => ("eqdc", CONE),
        14 => ("stere", SCALED_ORIGIN),
        15 if is_unscaled => (pole, &[Parameter("lat_ts", LATITUDES), POLE_LONGITUDE]),
        15 if (latitude.abs() - 90.0).abs() < 1e-8 => (pole, &[POLE_LONGITUDE, SCALE]),
        16 => ("sterea", SCALED_ORIGIN),
        17 => ("eqc", &[TRUE_SCALE, LATITUDE, LONGITUDE]),
        18 => ("cass", ORIGIN),
        19 => ("gnom", ORIGIN),
        20 => ("mill +R_A", &[LONGITUDE]),
        21 => ("ortho", ORIGIN),
        22 => ("poly", ORIGIN),
        23 => ("robin", &[LONGITUDE]),
        24 => ("sinu", &[LONGITUDE]),
        25 => ("vandg +R_A", &[LONGITUDE]),
        26 => ("nzmg", ORIGIN),
        28 => ("cea", &[TRUE_SCALE, LONGITUDE]),
        9815 => ("omerc", OBLIQUE),
        _ => return None,
    })
}
