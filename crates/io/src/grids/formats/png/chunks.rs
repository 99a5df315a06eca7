//! The chunks of a PNG file: what the first ones say, and the stream in the IDAT chunks.

use std::io::{self, BufRead, Read};

use crate::bytes::{Input, Reader};
use crate::grids::canvas::{check_decoded, check_row};
use crate::support::fuzzable;
use crate::{Error, Result};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The longest chunk whose contents matter: a full palette.
const LONGEST_KEPT: usize = 768;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Colour {
    Grey,
    GreyAlpha,
    Rgb,
    Rgba,
    Palette,
}

impl Colour {
    pub(super) fn bands(self) -> usize {
        match self {
            Self::Grey | Self::Palette => 1,
            Self::GreyAlpha => 2,
            Self::Rgb => 3,
            Self::Rgba => 4,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Grey => "grey",
            Self::GreyAlpha => "grey and alpha",
            Self::Rgb => "RGB",
            Self::Rgba => "RGBA",
            Self::Palette => "palette",
        }
    }
}

/// The IHDR chunk.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) rows: usize,
    pub(super) cols: usize,
    /// Bits of one sample.
    pub(super) depth: usize,
    pub(super) colour: Colour,
    pub(super) is_interlaced: bool,
}

impl Header {
    fn parse(data: &[u8]) -> Result<Self> {
        let &[_, _, _, _, _, _, _, _, depth, colour, compression, filter, interlace] = data else {
            return Err(Error::malformed("the IHDR chunk is not 13 bytes long"));
        };
        let (width, height) = (number(data), number(&data[4..]));
        if width == 0 || height == 0 {
            return Err(Error::malformed("the width or the height is zero"));
        }
        let colour = match (colour, depth) {
            (0, 1 | 2 | 4 | 8 | 16) => Colour::Grey,
            (2, 8 | 16) => Colour::Rgb,
            (3, 1 | 2 | 4 | 8) => Colour::Palette,
            (4, 8 | 16) => Colour::GreyAlpha,
            (6, 8 | 16) => Colour::Rgba,
            _ => {
                let message = format!("there is no colour type {colour} of {depth} bits");
                return Err(Error::malformed(message));
            }
        };
        if compression != 0 || filter != 0 || interlace > 1 {
            return Err(Error::malformed("the compression, filter or interlace method is unknown"));
        }
        let (rows, cols) = check_decoded(height.into(), width.into())?;
        let header =
            Self { rows, cols, depth: depth.into(), colour, is_interlaced: interlace == 1 };
        check_row(header.row_bytes(cols) as u64)?;
        Ok(header)
    }

    /// Bytes of a row of so many pixels, without the number of its filter.
    pub(super) fn row_bytes(&self, cols: usize) -> usize {
        (cols * self.depth * self.colour.bands()).div_ceil(8)
    }
}

/// What the chunks between the header and the pixels say.
#[derive(Default)]
pub(super) struct Extras {
    /// The red, green and blue of each index.
    pub(super) palette: Vec<[u8; 3]>,
    /// The opacity of each index, or the colour that is transparent in two bytes a band.
    pub(super) transparency: Vec<u8>,
    /// Those of its animation, and 0 for a still.
    pub(super) frames: usize,
}

/// A place in one chunk. As a reader it yields the data of the IDAT chunks from there on.
pub(super) struct Chunks {
    reader: Reader,
    name: [u8; 4],
    /// Where the chunk starts, and how much of its data is still to come.
    offset: usize,
    left: usize,
    crc: crc32fast::Hasher,
}

impl Chunks {
    /// Reads up to the end of the header.
    pub(super) fn open(input: &Input) -> Result<(Self, Header)> {
        if *input.bytes(0..SIGNATURE.len()) != *SIGNATURE {
            return Err(Error::malformed("the file does not start with the png signature"));
        }
        let in_header = |error: Error| error.at("PNG header");
        let mut chunks = Self::resume(input, SIGNATURE.len()).map_err(in_header)?;
        let header = chunks.read_header().map_err(in_header)?;
        Ok((chunks, header))
    }

    /// Stands before the data of the chunk that starts at `offset`.
    pub(super) fn resume(input: &Input, offset: usize) -> Result<Self> {
        let mut reader = input.reader();
        reader.consume(offset);
        let mut chunks = Self { reader, name: [0; 4], offset, left: 0, crc: Default::default() };
        chunks.begin_chunk().map(|()| chunks)
    }

    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    fn read_header(&mut self) -> Result<Header> {
        if &self.name != b"IHDR" {
            return Err(self.fault("comes before IHDR"));
        }
        let data = self.contents()?;
        self.verify()?;
        Header::parse(&data)
    }

    /// Reads up to the pixels. Optional chunks that are faulty or out of place are passed over,
    /// as other decoders do, except that damage to tRNS would change the cells.
    pub(super) fn read_extras(&mut self, header: &Header) -> Result<Extras> {
        let mut extras = Extras::default();
        loop {
            self.begin_chunk()?;
            let (name, len) = (self.name, self.left);
            if &name == b"IDAT" {
                return Ok(extras);
            }
            let data = self.contents()?;
            let is_critical = name[0] & 0x20 == 0;
            if is_critical || &name == b"tRNS" {
                self.verify()?;
            } else if !self.crc_holds()? {
                continue;
            }
            match &name {
                b"PLTE" if extras.palette.is_empty() && (3..=LONGEST_KEPT).contains(&len) => {
                    extras.palette = data.as_chunks().0.to_vec();
                }
                b"tRNS" if extras.transparency.is_empty() && len <= 256 => {
                    let is_usable = match header.colour {
                        Colour::Grey | Colour::Rgb => len >= 2 * header.colour.bands(),
                        Colour::Palette => !extras.palette.is_empty(),
                        Colour::GreyAlpha | Colour::Rgba => false,
                    };
                    if is_usable {
                        extras.transparency = data;
                    }
                }
                b"acTL" if len == 8 => extras.frames = number(&data) as usize,
                b"fcTL" if len == 26 => {
                    let size = [&data[8..], &data[4..]].map(|bytes| number(bytes) as usize);
                    if size != [header.rows, header.cols] {
                        return Err(self.fault("gives the first frame another size than the image"));
                    }
                }
                b"IEND" => return Err(self.fault("comes before any IDAT chunk")),
                b"IHDR" | b"PLTE" | b"fcTL" => {
                    return Err(self.fault("is repeated or has a wrong length"));
                }
                _ if is_critical => return Err(self.fault("is critical, and unknown")),
                _ => {}
            }
        }
    }

    fn begin_chunk(&mut self) -> Result<()> {
        self.offset = self.reader.position();
        self.left = u32::from_be_bytes(self.four_bytes()?) as usize;
        self.name = self.four_bytes()?;
        self.crc.reset();
        self.crc.update(&self.name);
        Ok(())
    }

    fn four_bytes(&mut self) -> Result<[u8; 4]> {
        let mut bytes = [0; 4];
        match self.reader.read_exact(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(self.cut_short()),
            read => Ok(read.map(|()| bytes)?),
        }
    }

    /// Reads some of the chunk's data, of which there must be more.
    fn read_data(&mut self, out: &mut [u8]) -> Result<usize> {
        let wanted = out.len().min(self.left);
        let count = self.reader.read(&mut out[..wanted])?;
        if count == 0 {
            return Err(self.cut_short());
        }
        self.crc.update(&out[..count]);
        self.left -= count;
        Ok(count)
    }

    /// Reads the chunk's data, and returns the start of it.
    fn contents(&mut self) -> Result<Vec<u8>> {
        let mut kept = Vec::new();
        let mut block = [0; LONGEST_KEPT];
        while self.left > 0 {
            let count = self.read_data(&mut block)?;
            kept.extend_from_slice(&block[..count.min(LONGEST_KEPT - kept.len())]);
        }
        Ok(kept)
    }

    fn crc_holds(&mut self) -> Result<bool> {
        let stored = u32::from_be_bytes(self.four_bytes()?);
        Ok(fuzzable::checksum_holds(self.crc.clone().finalize(), stored))
    }

    fn verify(&mut self) -> Result<()> {
        if self.crc_holds()? { Ok(()) } else { Err(self.fault("does not match its CRC")) }
    }

    fn fault(&self, what: &str) -> Error {
        let name = self.name.escape_ascii();
        Error::malformed(format!("the {name} chunk {what}")).at_byte(self.offset)
    }

    fn cut_short(&self) -> Error {
        Error::malformed("the file is cut short").at_byte(self.reader.position())
    }
}

impl Read for Chunks {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while &self.name == b"IDAT" && !out.is_empty() {
            if self.left > 0 {
                return Ok(self.read_data(out)?);
            }
            self.verify()?;
            self.begin_chunk()?;
        }
        Ok(0)
    }
}

/// The big-endian number that starts `bytes`.
fn number(bytes: &[u8]) -> u32 {
    u32::from_be_bytes(*bytes.first_chunk().expect("four bytes"))
}
