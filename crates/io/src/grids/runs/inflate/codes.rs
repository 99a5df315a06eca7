//! The Huffman codes of a Deflate block (RFC 1951, sections 3.2.2 to 3.2.7).

use crate::grids::runs::bit_input::BitInput;
use crate::{Error, Result};

const LONGEST_CODE: usize = 15;
const END_OF_BLOCK: usize = 256;
const MOST_SYMBOLS: usize = 288;
/// The order in which a block's header lists the lengths of its code for code lengths.
const HEADER_ORDER: [usize; 19] =
    [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// What a code stands for. From the top: 16 bits of value, 4 flags, 4 bits for the length of the
/// code, and 8 for that of the code and its extra bits together. For literals the value is one
/// or two bytes, and the 4 bits are their number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Symbol(u32);

impl Symbol {
    const LITERAL: u32 = 1 << 12;
    const NUMBER: u32 = 1 << 13;
    const END: u32 = 1 << 14;
    /// No code, or in a table one that is longer than the index.
    const UNKNOWN: Self = Self(0);

    fn literal(value: usize) -> Self {
        Self((value as u32) << 16 | Self::LITERAL | 1 << 8)
    }

    fn number_from(base: usize, extra_bits: usize) -> Self {
        Self((base as u32) << 16 | Self::NUMBER | extra_bits as u32)
    }

    fn literal_or_length(index: usize) -> Self {
        match index {
            ..END_OF_BLOCK => Self::literal(index),
            END_OF_BLOCK => Self(Self::END),
            257..265 => Self::number_from(index - 254, 0),
            265..285 => {
                let extra_bits = (index - 261) / 4;
                Self::number_from(3 + ((4 + (index - 261) % 4) << extra_bits), extra_bits)
            }
            285 => Self::number_from(258, 0),
            _ => Self::UNKNOWN,
        }
    }

    fn distance(index: usize) -> Self {
        match index {
            ..4 => Self::number_from(index + 1, 0),
            4..30 => Self::number_from(1 + ((2 + index % 2) << (index / 2 - 1)), index / 2 - 1),
            _ => Self::UNKNOWN,
        }
    }

    fn coded_in(self, bits: usize) -> Self {
        Self(self.0 + bits as u32 * if self.is_literal() { 1 } else { 0x101 })
    }

    /// The single literals `self` and `next` as one.
    fn followed_by(self, next: Self) -> Self {
        Self(self.0.wrapping_add(next.0 >> 16 << 24) + (next.0 & 0xfff))
    }

    #[inline(always)]
    pub(super) fn is_literal(self) -> bool {
        self.0 & Self::LITERAL != 0
    }

    /// Whether it is a length or a distance.
    #[inline(always)]
    pub(super) fn is_number(self) -> bool {
        self.0 & Self::NUMBER != 0
    }

    #[inline(always)]
    pub(super) fn is_end(self) -> bool {
        self.0 & Self::END != 0
    }

    /// The bits that it takes in the stream, the extra ones too.
    #[inline(always)]
    pub(super) fn bits(self) -> usize {
        (self.0 & 0x3f) as usize
    }

    #[inline(always)]
    pub(super) fn literals(self) -> [u8; 2] {
        ((self.0 >> 16) as u16).to_le_bytes()
    }

    #[inline(always)]
    pub(super) fn literal_count(self) -> usize {
        (self.0 >> 8 & 3) as usize
    }

    /// The length or distance, given the word that starts with its code.
    #[inline(always)]
    pub(super) fn number(self, word: u64) -> usize {
        let extra = (word & ((1 << self.bits()) - 1)) >> (self.0 >> 8 & 0xf);
        (self.0 >> 16) as usize + extra as usize
    }
}

/// A canonical Huffman code, with a table of `SIZE` entries for its short codes.
pub(super) struct Code<const SIZE: usize> {
    table: [Symbol; SIZE],
    /// The symbols in the order of their codes.
    sorted: [Symbol; MOST_SYMBOLS],
    /// How many codes have each length.
    counts: [u16; LONGEST_CODE + 1],
}

impl<const SIZE: usize> Code<SIZE> {
    const INDEX_BITS: usize = SIZE.ilog2() as usize;

    fn new() -> Self {
        Self {
            table: [Symbol::UNKNOWN; SIZE],
            sorted: [Symbol::UNKNOWN; MOST_SYMBOLS],
            counts: [0; LONGEST_CODE + 1],
        }
    }

    /// Every string of bits must start with just one code, unless there is no more than one code.
    fn assign(&mut self, lengths: &[u8], meaning: impl Fn(usize) -> Symbol) -> Result<()> {
        let used = || lengths.iter().enumerate().filter(|&(_, &length)| length > 0);
        self.counts.fill(0);
        used().for_each(|(_, &length)| self.counts[usize::from(length)] += 1);
        let mut next_place = [0; LONGEST_CODE + 2];
        let mut covered = 0;
        for (length, count) in self.counts.map(usize::from).into_iter().enumerate() {
            next_place[length + 1] = next_place[length] + count;
            covered += count << (LONGEST_CODE - length);
        }
        let total = next_place[LONGEST_CODE + 1];
        let is_single = total == 1 && self.counts[1] == 1;
        if covered != 1 << LONGEST_CODE && total > 0 && !is_single {
            return Err(Error::malformed("a block's code lengths make no Huffman code"));
        }
        for (index, &length) in used() {
            let place = &mut next_place[usize::from(length)];
            self.sorted[*place] = meaning(index).coded_in(length.into());
            *place += 1;
        }
        // Pairs repay their making only in a long block, whose end is rare and has a long code.
        self.fill_table(lengths.get(END_OF_BLOCK).is_some_and(|&length| length >= 11));
        Ok(())
    }

    /// Doubles the table for each length, so that a code fills every entry that starts with it.
    /// With `pairs`, two literals in a row count as one code of their joint length.
    fn fill_table(&mut self, pairs: bool) {
        // The index of each symbol in `sorted`, and the literals among those of each length.
        let mut indices = [0; MOST_SYMBOLS];
        let mut literals = [const { 0..0 }; LONGEST_CODE + 1];
        let mut code = 0u16;
        let mut first = 0;
        self.table[0] = Symbol::UNKNOWN;
        for length in 1..=Self::INDEX_BITS {
            let half = 1 << (length - 1);
            self.table.copy_within(..half, half);
            code <<= 1;
            let places = first..first + usize::from(self.counts[length]);
            for place in places.clone() {
                indices[place] = code.reverse_bits() >> (16 - length);
                self.table[usize::from(indices[place])] = self.sorted[place];
                code += 1;
            }
            if pairs {
                let count =
                    self.sorted[places.clone()].partition_point(|symbol| symbol.is_literal());
                literals[length] = first..first + count;
                for head_length in 1..length {
                    for head in literals[head_length].clone() {
                        for tail in literals[length - head_length].clone() {
                            let index = usize::from(indices[head] | indices[tail] << head_length);
                            self.table[index] = self.sorted[head].followed_by(self.sorted[tail]);
                        }
                    }
                }
            }
            first = places.end;
        }
    }

    /// The symbol that starts `word`, if its code is short. Else it is of no kind.
    #[inline(always)]
    pub(super) fn short(&self, word: u64) -> Symbol {
        self.table[word as usize % SIZE]
    }

    /// The symbol that starts `word`, found bit by bit. It is of no kind if there is none.
    #[cold]
    pub(super) fn any(&self, word: u64) -> Symbol {
        // How far the bits so far lie past the first code of their length.
        let mut rank = 0;
        let mut shorter = 0;
        for (bit, &count) in self.counts[1..].iter().enumerate() {
            let count = usize::from(count);
            rank = 2 * rank + (word >> bit & 1) as usize;
            if rank < count {
                return self.sorted[shorter + rank];
            }
            rank -= count;
            shorter += count;
        }
        Symbol::UNKNOWN
    }
}

/// The two codes of a block.
pub(super) struct BlockCodes {
    /// For literals, lengths and the end of the block.
    pub(super) main: Code<4096>,
    pub(super) distances: Code<512>,
}

impl BlockCodes {
    pub(super) fn new() -> Self {
        Self { main: Code::new(), distances: Code::new() }
    }

    pub(super) fn use_fixed(&mut self) -> Result<()> {
        let mut lengths = [8; MOST_SYMBOLS];
        lengths[144..256].fill(9);
        lengths[256..280].fill(7);
        self.assign(&lengths, &[5; 32])
    }

    /// Reads the codes that a dynamic block starts with.
    pub(super) fn read(&mut self, input: &mut BitInput) -> Result<()> {
        let main_count = 257 + input.bits(5);
        let distance_count = 1 + input.bits(5);
        let header_count = 4 + input.bits(4);
        if main_count > 286 || distance_count > 30 {
            return Err(Error::malformed("a block has too many codes"));
        }
        let mut header_lengths = [0; HEADER_ORDER.len()];
        for &index in &HEADER_ORDER[..header_count] {
            header_lengths[index] = input.bits(3) as u8;
        }
        let mut header_code = Code::<128>::new();
        header_code.assign(&header_lengths, Symbol::literal)?;

        let mut lengths = [0; 286 + 30];
        let lengths = &mut lengths[..main_count + distance_count];
        let damaged = || Error::malformed("a block's list of code lengths is damaged");
        let mut known = 0;
        while known < lengths.len() {
            let symbol = header_code.short(input.word());
            input.position += symbol.bits();
            let (length, count) = match symbol.literals()[0] {
                _ if !symbol.is_literal() => return Err(damaged()),
                16 => (*lengths[..known].last().ok_or_else(damaged)?, 3 + input.bits(2)),
                17 => (0, 3 + input.bits(3)),
                18 => (0, 11 + input.bits(7)),
                length => (length, 1),
            };
            lengths.get_mut(known..known + count).ok_or_else(damaged)?.fill(length);
            known += count;
        }
        if lengths[END_OF_BLOCK] == 0 {
            return Err(Error::malformed("a block has no code for its end"));
        }
        self.assign(&lengths[..main_count], &lengths[main_count..])
    }

    fn assign(&mut self, main: &[u8], distances: &[u8]) -> Result<()> {
        self.main.assign(main, Symbol::literal_or_length)?;
        self.distances.assign(distances, Symbol::distance)
    }
}
