//! The library's zstd decoder, kept from chunk to chunk: making one costs more than a mask's tile.

use gridmill_core::support::storage::sized;

use crate::Result;
use crate::grids::runs::{Compressed, Decompressor, Stretch, ends_early};
use zstd::stream::raw::{DParameter, Decoder, Operation};

pub(super) struct Zstd {
    decoder: Decoder<'static>,
    source: Compressed,
    /// Whether the chunk's one frame has ended, and passed its checksum if it has one.
    has_ended: bool,
    buffer: Vec<u8>,
}

impl Zstd {
    pub(super) fn new() -> Result<Self> {
        let source = Box::new(std::io::empty());
        Ok(Self { decoder: Decoder::new()?, source, has_ended: false, buffer: Vec::new() })
    }

    /// Drops any unfinished frame, and bounds the history that the next may keep.
    pub(super) fn reset(&mut self, window_bytes: usize) -> Result<()> {
        self.decoder.reinit()?;
        Ok(self.decoder.set_parameter(DParameter::WindowLogMax(window_bytes.ilog2()))?)
    }

    /// Decodes `len` bytes into the buffer, or fewer if the frame ends. Returns how many.
    fn decode(&mut self, len: usize) -> Result<usize> {
        let out = sized(&mut self.buffer, len);
        let mut filled = 0;
        while filled < len && !self.has_ended {
            let step = self.decoder.run_on_buffers(self.source.fill_buf()?, &mut out[filled..])?;
            self.source.consume(step.bytes_read);
            filled += step.bytes_written;
            self.has_ended = step.remaining == 0;
            if step.bytes_read + step.bytes_written == 0 && !self.has_ended {
                return Err(ends_early());
            }
        }
        Ok(filled)
    }
}

impl Decompressor for Zstd {
    fn start(&mut self, source: Compressed) {
        self.source = source;
        self.has_ended = false;
    }

    fn take(&mut self, len: usize) -> Result<Stretch<'_>> {
        if self.decode(len)? < len { Err(ends_early()) } else { Ok(self.buffer[..len].into()) }
    }

    fn finish(&mut self, padding: usize) -> Result<()> {
        let mut skipped = 0;
        while skipped <= padding && !self.has_ended {
            skipped += self.decode(4 << 10)?;
        }
        Ok(())
    }
}
