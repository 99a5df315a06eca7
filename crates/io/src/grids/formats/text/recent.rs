//! A mask has few distinct values, so most cells repeat the text of an earlier one.

/// The text of the last clear cell and of the last set one, each with its separator.
#[derive(Clone, Copy)]
pub(super) struct Recent([Spelling; 2]);

#[derive(Clone, Copy)]
struct Spelling {
    text: u64,
    mask: u64,
    len: usize,
}

impl Recent {
    /// Matches nothing, as no text under an empty mask is 1.
    pub(super) const NONE: Self = Self([Spelling { text: 1, mask: 0, len: 0 }; 2]);

    /// Notes that the first `len` bytes of `text` are one cell, if they fit a word.
    #[inline(always)]
    pub(super) fn remember(&mut self, text: &[u8], len: usize, set: bool) {
        if let (Some(&word), 1..=8) = (text.first_chunk(), len) {
            let mask = u64::MAX >> (64 - 8 * len);
            self.0[usize::from(set)] =
                Spelling { text: u64::from_le_bytes(word) & mask, mask, len };
        }
    }

    /// The length and the cell that `text` starts with, if it is one of the two.
    #[inline(always)]
    pub(super) fn recognise(&self, text: &[u8]) -> Option<(usize, bool)> {
        let word = u64::from_le_bytes(*text.first_chunk()?);
        let set = word & self.0[1].mask == self.0[1].text;
        let spelling = self.0[usize::from(set)];
        (word & spelling.mask == spelling.text).then_some((spelling.len, set))
    }
}
