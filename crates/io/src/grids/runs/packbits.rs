//! PackBits, whose packets are runs already.

use super::bit_input::BitInput;
use super::stretch::{Repeat, Stretch, write_run};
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
    repeats: Vec<Repeat>,
}

impl Decompressor for PackBits {
    fn start(&mut self, source: Compressed) {
        self.input.restart(source);
        self.taken = 0;
        self.filled = 0;
    }

    fn take(&mut self, len: usize) -> Result<Stretch<'_>> {
        self.out.copy_within(self.taken..self.filled, 0);
        let mut filled = self.filled - self.taken;
        if self.out.len() < len + LONGEST_PACKET {
            self.out.resize(len + LONGEST_PACKET, 0);
        }
        self.repeats.clear();
        while filled < len {
            self.input.top_up()?;
            let packets = self.input.unread();
            let (used, count) = match *packets {
                [128, ..] => (1, 0),
                [last @ ..128, ref rest @ ..] => {
                    let count = rest.len().min(usize::from(last) + 1);
                    self.out[filled..filled + count].copy_from_slice(&rest[..count]);
                    (1 + count, count)
                }
                [header, byte, ref rest @ ..] => {
                    // A long run is the same packet over and over.
                    let each = 257 - usize::from(header);
                    let mut rest = rest.as_chunks().0.iter();
                    let (mut used, mut count) = (2, each);
                    while filled + count < len && rest.next() == Some(&[header, byte]) {
                        used += 2;
                        count += each;
                    }
                    write_run(&mut self.out, filled..filled + count, byte, &mut self.repeats);
                    (used, count)
                }
                _ => return Err(ends_early()),
            };
            self.input.position += 8 * used;
            filled += count;
        }
        self.taken = len;
        self.filled = filled;
        Ok(Stretch::new(&self.out, 0..len, &self.repeats))
    }
}
