//! What the JSON of a Zarr 2 or Zarr 3 array says of its cells and chunks.

use gridmill_core::grid::Number;
use gridmill_core::grid::samples::{SampleKind, SampleType};
use serde_json::Value;

use super::codec::Codec;
use crate::{Error, Result};

const MAX_CHUNK_BYTES: usize = 1 << 30;
const MAX_CHUNKS_A_SHARD: usize = 1 << 22;

#[derive(Clone, Debug)]
pub(super) struct Metadata {
    pub(super) version: u8,
    pub(super) shape: Vec<u64>,
    pub(super) sample: SampleType,
    /// The shape of what is decoded at once. In a shard, that is an inner chunk.
    pub(super) chunk: Vec<usize>,
    /// The axes of a chunk as it is stored, the slowest first.
    pub(super) order: Vec<usize>,
    pub(super) codecs: Vec<Codec>,
    pub(super) shard: Option<Shard>,
    /// The bits of the value that an absent chunk holds. Zarr 2 may leave that undefined.
    pub(super) fill: Option<u64>,
    /// What comes before a file's numbers in its name, and what between them.
    pub(super) naming: (String, char),
}

/// A file of several chunks, with an index of each one's offset and length.
#[derive(Clone, Debug)]
pub(super) struct Shard {
    /// The chunks along each axis.
    pub(super) chunks: Vec<usize>,
    pub(super) index_entry: SampleType,
    pub(super) index_codecs: Vec<Codec>,
    pub(super) is_index_first: bool,
}

fn invalid(key: &str) -> Error {
    Error::malformed(format!("the array has no valid `{key}`"))
}

fn sides(list: &Value, key: &str) -> Result<Vec<usize>> {
    let side = |side: &Value| side.as_u64()?.try_into().ok();
    list.as_array().and_then(|list| list.iter().map(side).collect()).ok_or_else(|| invalid(key))
}

/// The name of a codec or the like, which may stand alone, and its settings.
fn named(part: &Value) -> (&str, &Value) {
    (part.as_str().or(part["name"].as_str()).unwrap_or_default(), &part["configuration"])
}

pub(super) fn number(value: &Value) -> Option<Number> {
    match value {
        Value::Bool(set) => Some(i64::from(*set).into()),
        Value::Number(number) => number.to_string().parse().ok(),
        Value::String(word) => word.parse().ok(),
        _ => None,
    }
}

fn fill_bits(json: &Value, sample: SampleType) -> Result<Option<u64>> {
    let stated = &json["fill_value"];
    let bits = match stated.as_str().and_then(|text| text.strip_prefix("0x")) {
        _ if stated.is_null() => return Ok(None),
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => number(stated).and_then(|number| sample.encode(number)),
    };
    bits.map(Some).ok_or_else(|| invalid("fill_value"))
}

fn product(sides: &[usize]) -> usize {
    sides.iter().fold(1, |product, &side| product.saturating_mul(side))
}

impl Metadata {
    pub(super) fn parse(json: &Value) -> Result<Self> {
        let array = match json["zarr_format"].as_u64() {
            Some(2) => Self::version_2(json)?,
            Some(3) => Self::version_3(json)?,
            _ => return Err(Error::unsupported("only Zarr 2 and 3 are supported")),
        };
        if array.chunk.len() != array.shape.len() || array.chunk.contains(&0) {
            return Err(invalid("chunks"));
        }
        if product(&array.chunk) > MAX_CHUNK_BYTES / array.sample.bytes {
            let gib = MAX_CHUNK_BYTES >> 30;
            return Err(Error::limit(format!("a chunk is past the limit of {gib} GiB")));
        }
        Ok(Self { fill: fill_bits(json, array.sample)?, ..array })
    }

    fn plain(json: &Value, version: u8, sample: SampleType, chunk: Vec<usize>) -> Result<Self> {
        Ok(Self {
            version,
            shape: sides(&json["shape"], "shape")?.into_iter().map(|side| side as u64).collect(),
            sample,
            order: (0..chunk.len()).collect(),
            chunk,
            codecs: Vec::new(),
            shard: None,
            fill: None,
            naming: (String::new(), '.'),
        })
    }

    fn version_2(json: &Value) -> Result<Self> {
        let dtype = json["dtype"].as_str().unwrap_or("V");
        let mut array = Self::plain(
            json,
            2,
            SampleType::from_numpy(dtype)?,
            sides(&json["chunks"], "chunks")?,
        )?;
        match json["order"].as_str() {
            Some("C") => {}
            Some("F") => array.order.reverse(),
            _ => return Err(invalid("order")),
        }
        let steps = json["filters"].as_array().into_iter().flatten().chain([&json["compressor"]]);
        let codec = |step: &Value| Codec::named(step["id"].as_str().unwrap_or_default());
        array.codecs = steps.filter(|step| !step.is_null()).map(codec).collect::<Result<_>>()?;
        if json["dimension_separator"] == "/" {
            array.naming.1 = '/';
        }
        Ok(array)
    }

    fn version_3(json: &Value) -> Result<Self> {
        let (dtype, _) = named(&json["data_type"]);
        let kinds = [SampleKind::Bool, SampleKind::Unsigned, SampleKind::Signed, SampleKind::Float];
        let mut types = kinds
            .into_iter()
            .flat_map(|kind| [1, 2, 4, 8].map(|bytes| SampleType::native(kind, bytes)));
        let unknown = |what: &str, name: &str| {
            Error::unsupported(format!("the Zarr {what} {name:?} is not supported"))
        };
        let sample = types
            .find(|sample| sample.name() == dtype && dtype != "float8")
            .ok_or_else(|| unknown("data type", dtype))?;
        let chunk = match named(&json["chunk_grid"]) {
            ("regular", grid) => sides(&grid["chunk_shape"], "chunk_shape")?,
            (other, _) => return Err(unknown("chunk grid", other)),
        };
        if let Some(transformer) = json["storage_transformers"].get(0) {
            return Err(unknown("storage transformer", named(transformer).0));
        }
        let mut array = Self::plain(json, 3, sample, chunk)?;
        let (encoding, settings) = named(&json["chunk_key_encoding"]);
        let separator = settings["separator"].as_str().and_then(|text| text.parse().ok());
        array.naming = match encoding {
            "default" => (format!("c{}", separator.unwrap_or('/')), separator.unwrap_or('/')),
            "v2" => (String::new(), separator.unwrap_or('.')),
            other => return Err(unknown("chunk key encoding", other)),
        };
        let codecs = json["codecs"].as_array().ok_or_else(|| invalid("codecs"))?;
        match &codecs[..] {
            [only] if named(only).0 == "sharding_indexed" => array.shard_by(named(only).1)?,
            _ => array.add_codecs(&json["codecs"])?,
        }
        Ok(array)
    }

    fn add_codecs(&mut self, codecs: &Value) -> Result<()> {
        for codec in codecs.as_array().ok_or_else(|| invalid("codecs"))? {
            match named(codec) {
                ("bytes", settings) => self.sample.big_endian = settings["endian"] == "big",
                ("transpose", settings) => {
                    let order = sides(&settings["order"], "order")?;
                    let rank = self.order.len();
                    if order.len() != rank || !(0..rank).all(|axis| order.contains(&axis)) {
                        return Err(invalid("order"));
                    }
                    self.order = order.into_iter().map(|axis| self.order[axis]).collect();
                }
                ("sharding_indexed", _) => {
                    return Err(Error::unsupported(
                        "Zarr shards inside another codec are not supported",
                    ));
                }
                (name, _) => self.codecs.push(Codec::named(name)?),
            }
        }
        Ok(())
    }

    fn shard_by(&mut self, settings: &Value) -> Result<()> {
        let inner = sides(&settings["chunk_shape"], "chunk_shape")?;
        let count = |(&outer, &inner): (&usize, &usize)| {
            outer.checked_div(inner).filter(|&count| count > 0 && count * inner == outer)
        };
        let chunks: Option<Vec<_>> = self.chunk.iter().zip(&inner).map(count).collect();
        let chunks = chunks
            .filter(|_| inner.len() == self.chunk.len())
            .ok_or_else(|| invalid("chunk_shape"))?;
        if product(&chunks) > MAX_CHUNKS_A_SHARD {
            return Err(Error::limit(format!(
                "a shard is past the limit of {MAX_CHUNKS_A_SHARD} chunks"
            )));
        }
        let mut index =
            Self { sample: SampleType::native(SampleKind::Unsigned, 8), ..self.clone() };
        index.add_codecs(&settings["index_codecs"])?;
        if index.order != self.order || index.codecs.iter().any(|&codec| codec != Codec::Crc32c) {
            return Err(invalid("index_codecs"));
        }
        let is_index_first = settings["index_location"] == "start";
        self.shard = Some(Shard {
            chunks,
            index_entry: index.sample,
            index_codecs: index.codecs,
            is_index_first,
        });
        self.chunk = inner;
        self.add_codecs(&settings["codecs"])
    }

    pub(super) fn chunk_bytes(&self) -> usize {
        product(&self.chunk) * self.sample.bytes
    }

    /// The bytes from one cell of a decoded chunk to the next, along each axis.
    pub(super) fn strides(&self) -> Vec<usize> {
        let (mut strides, mut stride) = (vec![0; self.chunk.len()], self.sample.bytes);
        for &axis in self.order.iter().rev() {
            strides[axis] = stride;
            stride *= self.chunk[axis];
        }
        strides
    }
}
