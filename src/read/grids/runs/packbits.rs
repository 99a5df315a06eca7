//! PackBits, whose packets are runs already.

use super::bit_input::BitInput;
use super::{Compressed, Decompressor, ends_early};
use crate::Result;

const LONGEST_PACKET: usize = 128;

#[derive(Default)]
pub(crate) struct PackBits {
    input: BitInput,
    /// `out[taken..filled]` is what the last packet held beyond the bytes that were asked for.
    out: Vec<u8>,
    taken: usize,
    filled: usize,
}

impl Decompressor for PackBits {
    fn start(&mut self, source: Compressed) {
        self.input.restart(source);
        self.taken = 0;
        self.filled = 0;
    }

    fn take(&mut self, len: usize) -> Result<&[u8]> {
        self.out.copy_within(self.taken..self.filled, 0);
        let mut filled = self.filled - self.taken;
        if self.out.len() < len + LONGEST_PACKET {
            self.out.resize(len + LONGEST_PACKET, 0);
        }
        while filled < len {
            self.input.top_up()?;
            let out = &mut self.out[filled..filled + LONGEST_PACKET];
            let &[header] = self.input.bytes(1) else { return Err(ends_early()) };
            match usize::from(header) {
                128 => {}
                literals @ ..128 => {
                    let bytes = self.input.bytes(literals + 1);
                    out[..bytes.len()].copy_from_slice(bytes);
                    filled += bytes.len();
                }
                repeats => {
                    let &[byte] = self.input.bytes(1) else { return Err(ends_early()) };
                    out.fill(byte);
                    filled += 257 - repeats;
                }
            }
        }
        self.taken = len;
        self.filled = filled;
        Ok(&self.out[..len])
    }
}
