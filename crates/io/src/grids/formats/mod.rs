//! A module for each grid format. Each declares a `Codec`, and has a line in `registry.rs`.

pub(super) mod bmp;
pub(super) mod esri;
pub(super) mod foreign;
pub(super) mod gif;
pub(super) mod jpeg;
pub(super) mod movingai;
pub(super) mod netpbm;
pub(super) mod nifti;
pub(super) mod npy;
pub(super) mod npz;
pub(super) mod nrrd;
pub(super) mod png;
pub(super) mod raw;
pub(super) mod text;
pub(super) mod tiff;
pub(super) mod webp;
pub(super) mod zarr;
