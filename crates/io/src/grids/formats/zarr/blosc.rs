//! Blosc 1: blocks that are each shuffled, perhaps split by byte, and compressed.

use std::io::Read;

use crate::{Error, Result};

const HEADER: usize = 16;
const BYTE_SHUFFLED: u8 = 0x01;
const UNCOMPRESSED: u8 = 0x02;
const BIT_SHUFFLED: u8 = 0x04;
const UNSPLIT: u8 = 0x10;
/// A whole block is split into one stream for each byte of a value, if values have at most so
/// many bytes and the block has at least so many values.
const SPLIT: (usize, usize) = (16, 128);

fn damaged() -> Error {
    Error::malformed("the Blosc data is damaged")
}

fn number_at(stored: &[u8], at: usize) -> Result<usize> {
    let bytes = stored.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(damaged)?;
    Ok(u32::from_le_bytes(*bytes) as usize)
}

/// Fails if the data would be longer than `most`.
pub(super) fn decode(stored: &[u8], most: usize) -> Result<Vec<u8>> {
    let &[version, _, flags, value_bytes, ..] = stored else { return Err(damaged()) };
    if version > 2 {
        return Err(Error::unsupported("Blosc 2 is not supported"));
    }
    let (len, block_len, value_bytes) =
        (number_at(stored, 4)?, number_at(stored, 8)?, value_bytes.into());
    if len > most || block_len == 0 || value_bytes == 0 || number_at(stored, 12)? != stored.len() {
        return Err(damaged());
    }
    if flags & UNCOMPRESSED != 0 {
        return Ok(stored.get(HEADER..HEADER + len).ok_or_else(damaged)?.to_vec());
    }
    let unshuffle = match () {
        _ if flags & BYTE_SHUFFLED != 0 && value_bytes > 1 => Some(unshuffle_bytes as Unshuffle),
        _ if flags & BIT_SHUFFLED != 0 => Some(unshuffle_bits as Unshuffle),
        _ => None,
    };
    let may_split =
        flags & UNSPLIT == 0 && value_bytes <= SPLIT.0 && block_len / value_bytes >= SPLIT.1;
    let (mut out, mut shuffled) = (vec![0; len], Vec::new());
    for (index, block) in out.chunks_mut(block_len).enumerate() {
        let streams = if may_split && block.len() == block_len { value_bytes } else { 1 };
        let (mut at, stream_len) = (number_at(stored, HEADER + 4 * index)?, block.len() / streams);
        for stream in block.chunks_mut(stream_len) {
            let packed = stored.get(at + 4..at + 4 + number_at(stored, at)?).ok_or_else(damaged)?;
            at += 4 + packed.len();
            expand(flags >> 5, packed, stream)?;
        }
        if let Some(unshuffle) = unshuffle {
            block.clone_into(&mut shuffled);
            unshuffle(&shuffled, value_bytes, block);
        }
    }
    Ok(out)
}

fn expand(compressor: u8, packed: &[u8], out: &mut [u8]) -> Result<()> {
    let written = match compressor {
        // What compression would not shorten is stored as it is.
        _ if packed.len() == out.len() => {
            out.copy_from_slice(packed);
            Some(out.len())
        }
        0 => blosclz(packed, out),
        1 => lz4_flex::block::decompress_into(packed, out).ok(),
        3 => {
            // Reading on to the end checks the checksum.
            let mut stream = flate2::bufread::ZlibDecoder::new(packed);
            stream
                .read_exact(out)
                .and_then(|()| stream.read(&mut [0]))
                .ok()
                .map(|more| out.len() + more)
        }
        4 => zstd::bulk::decompress_to_buffer(packed, out).ok(),
        2 => return Err(Error::unsupported("Snappy in Blosc is not supported")),
        _ => None,
    };
    if written == Some(out.len()) { Ok(()) } else { Err(damaged()) }
}

/// Blosc's own LZ77. A token's top three bits are 0 for literals, and else start a match's length.
fn blosclz(packed: &[u8], out: &mut [u8]) -> Option<usize> {
    /// A distance this long says that two more bytes of it follow.
    const FAR: usize = 0x1fff;
    let mut bytes = packed.iter().map(|&byte| usize::from(byte));
    // The first token is of literals, and its top bits mark the format.
    let (mut token, mut end) = (Some(bytes.next()? & 31), 0);
    while let Some(current) = token {
        if current < 32 {
            for cell in out.get_mut(end..=end + current)? {
                *cell = bytes.next()? as u8;
            }
            end += current + 1;
        } else {
            let (mut len, mut goes_on) = ((current >> 5) + 2, current >> 5 == 7);
            while goes_on {
                let more = bytes.next()?;
                (len, goes_on) = (len + more, more == 255);
            }
            let mut distance = (current & 31) << 8 | bytes.next()?;
            if distance == FAR {
                distance += bytes.next()? << 8 | bytes.next()?;
            }
            let (from, stop) = (end.checked_sub(distance + 1)?, end + len);
            out.get(..stop)?;
            // A match may overlap itself, so each copy takes only what is written by then.
            while end < stop {
                let count = (end - from).min(stop - end);
                out.copy_within(from..from + count, end);
                end += count;
            }
        }
        token = bytes.next();
    }
    Some(end)
}

/// Puts the values of a block back together. What the shuffle left alone is in `out` already.
type Unshuffle = fn(&[u8], usize, &mut [u8]);

/// The block has the first byte of every value, then the second, and so on.
fn unshuffle_bytes(shuffled: &[u8], value_bytes: usize, out: &mut [u8]) {
    let count = shuffled.len() / value_bytes;
    for (place, bytes) in shuffled.chunks_exact(count.max(1)).take(value_bytes).enumerate() {
        out.chunks_exact_mut(value_bytes).zip(bytes).for_each(|(value, &byte)| value[place] = byte);
    }
}

/// The block has the lowest bit of every value, then the next, and so on. One whose values are no
/// multiple of eight is not shuffled.
fn unshuffle_bits(shuffled: &[u8], value_bytes: usize, out: &mut [u8]) {
    let count = shuffled.len() / value_bytes;
    if count == 0 || !count.is_multiple_of(8) {
        return;
    }
    for (place, planes) in shuffled.chunks_exact(count).take(value_bytes).enumerate() {
        for (group, values) in out.chunks_exact_mut(8 * value_bytes).enumerate() {
            let mut bits =
                u64::from_le_bytes(std::array::from_fn(|bit| planes[bit * count / 8 + group]));
            // Transposes 8 x 8 bits, by exchanging the off-diagonal quarters of ever larger blocks.
            for (shift, mask) in
                [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)]
            {
                let difference = (bits ^ bits >> shift) & mask;
                bits ^= difference | difference << shift;
            }
            for (value, byte) in values.chunks_exact_mut(value_bytes).zip(bits.to_le_bytes()) {
                value[place] = byte;
            }
        }
    }
}
