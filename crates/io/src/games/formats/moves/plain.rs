//! The vector reader for a line of only points such as `h8` and `j10`, and spaces or commas.
//!
//! A point's letter becomes its column and its first digit its row, and every other byte is
//! squeezed out. What is left is the moves, with the two bytes of each the wrong way round.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64, u16x32};
use gridmill_core::game::Move;

const BLOCK: usize = 64;
/// A longer line is left to the careful reader.
const ROOM_BYTES: usize = 1024;

/// Space for the moves of one line.
pub(super) struct Room([u8; ROOM_BYTES]);

impl Room {
    pub(super) fn new() -> Self {
        Self([0; ROOM_BYTES])
    }
}

/// The moves of the line that `text` opens with, and the text from its line break on. `None` if it
/// has no move or anything unusual, or ends within a block of the end of the text.
#[inline]
pub(super) fn read_line<'t, 'r>(
    level: Level,
    text: &'t [u8],
    room: &'r mut Room,
) -> Option<(&'r [Move], &'t [u8])> {
    let (length, filled) = dispatch!(level, simd => squeeze(simd, text, &mut room.0))?;
    let rest = &text[length..];
    // An odd count means a letter without a row.
    let is_whole = matches!(rest, [b'\n' | b'\r', ..]) && filled > 0 && filled % 2 == 0;
    is_whole.then(|| (bytemuck::cast_slice(&room.0[..filled]), rest))
}

/// Reads up to the first byte that is out of place. Returns its offset, and the bytes written.
#[inline(always)]
fn squeeze<S: Simd>(simd: S, text: &[u8], room: &mut [u8; ROOM_BYTES]) -> Option<(usize, usize)> {
    let (mut start, mut filled) = (0, 0);
    // Whether the block before ended with a letter, and whether with a first digit.
    let (mut after_letter, mut after_first) = (0, 0);
    loop {
        let window: &[u8; BLOCK + 1] = text.get(start..)?.first_chunk()?;
        let here = u8x64::from_slice(simd, &window[..BLOCK]);
        let col = (here | 0x20) - b'a';
        let is_letter = col.simd_lt(26);
        let digit = here - b'0';
        let next_digit = u8x64::from_slice(simd, &window[1..]) - b'0';
        let twice = digit + digit;
        let fourfold = twice + twice;
        let row = next_digit.simd_le(9).select(fourfold + fourfold + twice + next_digit, digit);

        let (letters, digits) = (is_letter.to_bitmask(), digit.simd_le(9).to_bitmask());
        let gaps = (here.simd_eq(b' ') | here.simd_eq(b',')).to_bitmask();
        // Where the first digit of a row must stand, and where a second does.
        let firsts = letters << 1 | after_letter;
        let seconds = (firsts << 1 | after_first) & digits;
        let out_of_place = !(firsts & digits | !firsts & (letters | seconds | gaps));
        let before_it = out_of_place.wrapping_sub(1) & !out_of_place;

        let kept = (letters | firsts) & before_it;
        let squeezed = is_letter.select(col + 1, row).compress(mask8x64::from_bitmask(simd, kept));
        squeezed.store_slice(room.get_mut(filled..filled + BLOCK)?);
        filled += kept.count_ones() as usize;
        if out_of_place != 0 {
            for block in room[..filled.next_multiple_of(BLOCK)].chunks_exact_mut(BLOCK) {
                let pairs: u16x32<S> = u8x64::from_slice(simd, block).bitcast();
                let turned: u8x64<S> = ((pairs << 8) | (pairs >> 8)).bitcast();
                turned.store_slice(block);
            }
            return Some((start + out_of_place.trailing_zeros() as usize, filled));
        }
        (after_letter, after_first) = (letters >> 63, firsts >> 63);
        start += BLOCK;
    }
}

#[cfg(test)]
mod tests {
    use gridmill_core::game::parse_moves;
    use gridmill_core::support::random::Random;
    use gridmill_core::support::simd;

    use super::*;

    #[test]
    fn every_level_agrees_with_the_careful_reader_or_declines() {
        let mut random = Random::new(5);
        let mut room = Room::new();
        for _ in 0..2000 {
            let mut line = String::new();
            for _ in 0..=random.below(90) {
                let letter = [b'a', b'A'][random.below(8) / 7] + random.below(26) as u8;
                let gap = ["", " ", " ", ", "][random.below(4)];
                line += &format!("{}{}{gap}", char::from(letter), random.below(24));
            }
            let is_damaged = random.chance(0.5);
            if is_damaged {
                line.insert(random.below(line.len() + 1), b"a1 -.{@`"[random.below(8)].into());
            }
            let text = format!("{line}\n{}", "h8".repeat(BLOCK));
            for (name, level) in simd::levels() {
                match read_line(level, text.as_bytes(), &mut room) {
                    Some((moves, rest)) => {
                        assert_eq!(Ok(moves), parse_moves(&line).as_deref(), "{name}: {line}");
                        assert_eq!(rest, &text.as_bytes()[line.len()..]);
                    }
                    None => assert!(is_damaged, "{name}: {line}"),
                }
            }
        }
    }
}
