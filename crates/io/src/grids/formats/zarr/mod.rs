//! Zarr 2 and 3, and OME-Zarr: a folder of JSON and chunks.
//!
//! The `zarrs` crate would bring over a hundred others and C libraries for what is three small
//! parsers here, whose decompressors the other formats need anyway.

mod blosc;
mod chunks;
mod codec;
mod group;
mod layer;
mod metadata;

use std::sync::Arc;

use gridmill_core::grid::Number;
use gridmill_core::grid::samples::{Pixel, Scaling};

use crate::bytes::Input;
use crate::format::About;
use crate::grids::axes::checked_shape;
use crate::grids::codec::{Codec, compressed};
use crate::grids::image::{Image, Images};
use crate::grids::layout::FileLayout;
use crate::support::escape::path_label;
use crate::{Error, Result};
use chunks::Chunks;
use group::Node;
use layer::Layer;
use metadata::{Metadata, number};

pub(in crate::grids) const CODEC: Codec = Codec::new(
    About { folder_markers: &group::MARKERS, ..compressed("zarr", &[]) },
    |_| false,
    open,
);

fn open(store: &Input, layout: &FileLayout) -> Result<Images> {
    let (store, arrays) = (store.clone(), group::arrays(store, layout.array.as_deref())?);
    Ok(Box::new(arrays.into_iter().flat_map(move |node| {
        let root = store.name().with_file_name("");
        let name = path_label(node.folder.strip_prefix(root).unwrap_or(&node.folder)).into_owned();
        let context = (!name.is_empty()).then(|| format!("array {name}"));
        layers(&store, &node, &name, context.clone()).unwrap_or_else(|error| {
            Box::new(std::iter::once(Err(context.into_iter().fold(error, Error::at))))
        })
    })))
}

/// The value that xarray takes for no data. In Zarr 2 that is the fill value, and in Zarr 3 an
/// attribute, where a float is its eight bytes in Base64.
fn nodata(node: &Node, array: &Metadata) -> Option<Number> {
    let stated = &node.attributes["_FillValue"];
    let from_base64 = || {
        let digits = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let mut text = stated.as_str().filter(|text| text.len() == 12)?.strip_suffix('=')?.bytes();
        let bits = text.try_fold(0u128, |bits, digit| {
            Some(bits << 6 | memchr::memchr(digit, digits)? as u128)
        })?;
        Some(f64::from_bits(((bits >> 2) as u64).swap_bytes()).into())
    };
    let is_labelled =
        array.version == 2 && node.attributes["_ARRAY_DIMENSIONS"].is_array() && !node.is_ome();
    let of_fill = || number(&node.json["fill_value"]).filter(|_| is_labelled);
    from_base64().or_else(|| number(stated)).or_else(of_fill)
}

/// An image for each set of slices that lie in the same chunks, so that each is decoded once.
fn layers(store: &Input, node: &Node, name: &str, context: Option<String>) -> Result<Images> {
    let array = Metadata::parse(&node.json)?;
    let shape = checked_shape(&array.shape)?;
    let [scale, offset] = ["scale_factor", "add_offset"].map(|key| node.attributes[key].as_f64());
    let scaling = Scaling {
        scale: scale.filter(|&scale| scale != 0.0).unwrap_or(1.0),
        offset: offset.unwrap_or(0.0),
    };
    let pixel = Pixel {
        nodata: vec![nodata(node, &array)],
        scalings: Vec::from_iter((scaling != Scaling::NONE).then_some(scaling)),
        ..Pixel::new(array.sample, 1)
    };
    let (stacking, version) = (Some(node.stacking(&shape)), array.version);
    let format = if name.is_empty() {
        format!("zarr {version}")
    } else {
        format!("zarr {version} ({name})")
    };
    let chunks = Arc::new(Chunks::new(store.clone(), node.folder.clone(), array, shape)?);
    let (count, mut done) = (chunks.shape.iter().rev().skip(2).product::<usize>(), 0);
    Ok(Box::new(std::iter::from_fn(move || {
        let layer = (done < count).then(|| Layer::starting_at(&chunks, done))?;
        let slices = layer.slices;
        done += slices;
        let image = Image::new(
            &chunks.store,
            format.clone(),
            layer.shape(),
            pixel.clone(),
            Arc::new(layer),
        );
        Some(Ok(Image { slices, stacking: stacking.clone(), context: context.clone(), ..image }))
    })))
}
