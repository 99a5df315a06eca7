//! Whole numbers and our own words in CSV and TSV, which are most of what a table holds.
//!
//! Pushing each onto a `Vec` reloads its length from memory after every store. A group of such
//! fields is therefore given its room at once, and written with the position in a register.

/// The most bytes that one such field takes with its delimiter, and a spare word to store past it.
pub(super) const FIELD_ROOM: usize = 21;
pub(super) const SLACK: usize = 8;

/// The digits of each number below 100. One digit is followed by any byte.
const TINY_NUMBERS: [[u8; 2]; 100] = {
    let (mut all, mut number) = ([[0; 2]; 100], 0);
    while number < 100 {
        let [tens, ones] = [b'0' + number / 10, b'0' + number % 10];
        all[number as usize] = if number < 10 { [ones, 0] } else { [tens, ones] };
        number += 1;
    }
    all
};

/// Room for a group of fields, each of which is followed by the delimiter.
pub struct ShortFields<'a> {
    pub(super) room: &'a mut [u8],
    pub(super) used: usize,
    pub(super) delimiter: u8,
}

impl ShortFields<'_> {
    #[inline(always)]
    pub(super) fn int(&mut self, number: i64) {
        match u32::try_from(number) {
            Ok(tiny @ ..100) => {
                self.room[self.used..][..2].copy_from_slice(&TINY_NUMBERS[tiny as usize]);
                self.used += 1 + usize::from(tiny >= 10);
                self.null();
            }
            Ok(small @ ..100_000_000) => {
                let (digits, length) = digits_of(small);
                self.room[self.used..][..8].copy_from_slice(&digits.to_le_bytes());
                self.used += length;
                self.null();
            }
            _ if number == -1 => self.word("-1"),
            _ => self.word(itoa::Buffer::new().format(number)),
        }
    }

    /// Copies two overlapping pieces, since a call to `memcpy` costs more than a word does.
    #[inline(always)]
    pub(super) fn word(&mut self, word: &str) {
        #[inline(always)]
        fn ends<const PIECE: usize>(out: &mut [u8], bytes: &[u8]) {
            out[..PIECE].copy_from_slice(&bytes[..PIECE]);
            out[bytes.len() - PIECE..].copy_from_slice(&bytes[bytes.len() - PIECE..]);
        }
        debug_assert!(word.len() < FIELD_ROOM);
        let out = &mut self.room[self.used..][..word.len()];
        match word.len() {
            4..=8 => ends::<4>(out, word.as_bytes()),
            9..=16 => ends::<8>(out, word.as_bytes()),
            _ => out.copy_from_slice(word.as_bytes()),
        }
        self.used += word.len();
        self.null();
    }

    #[inline(always)]
    pub(super) fn null(&mut self) {
        self.room[self.used] = self.delimiter;
        self.used += 1;
    }
}

/// The digits of a number below 10^8, the first in the low byte, and how many they are.
///
/// The number is split into two halves of four digits, four of two and eight of one, with all the
/// lanes of a step divided by one multiplication.
#[inline(always)]
fn digits_of(number: u32) -> (u64, usize) {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    // 10,486 / 2^20 and 103 / 2^10 divide exactly by 100 below 10,000, and by 10 below 100.
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    let ones = tens | (twos - 10 * tens) << 8;
    // The last digit stays even if it is zero.
    let leading_zeros = (ones | 1 << 56).trailing_zeros() / 8;
    ((ones + 0x3030_3030_3030_3030) >> (8 * leading_zeros), 8 - leading_zeros as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let powers = (0..19).flat_map(|power| [-1, 0, 1].map(|off| 10i64.pow(power) + off));
        let both_halves = (0..10_000).flat_map(|half| [half, half * 10_000 + 9_999 - half]);
        for number in powers.chain(both_halves).chain([-1, -2, i64::MIN, i64::MAX]) {
            let mut room = [0; FIELD_ROOM + SLACK];
            let mut fields = ShortFields { room: &mut room, used: 0, delimiter: b',' };
            fields.int(number);
            let used = fields.used;
            assert_eq!(room[..used], *format!("{number},").as_bytes());
        }
    }
}
