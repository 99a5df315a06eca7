//! Tags to the bytes of a directory.

/// The values of a tag.
pub(super) enum Values {
    Text(Vec<u8>),
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Offsets(Vec<u64>),
    Doubles(Vec<f64>),
    /// A numerator and a denominator.
    Rational([u32; 2]),
}

/// The bytes of an offset or a count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Width {
    Classic = 4,
    Big = 8,
}

impl Width {
    fn bytes_of(self, number: u64) -> Vec<u8> {
        number.to_le_bytes()[..self as usize].to_vec()
    }

    /// The code of the values' type, their number, and their bytes.
    fn encode(self, values: &Values) -> (u16, usize, Vec<u8>) {
        fn each<T: Copy, B: IntoIterator<Item = u8>>(
            code: u16,
            values: &[T],
            bytes_of: impl Fn(T) -> B,
        ) -> (u16, usize, Vec<u8>) {
            (code, values.len(), values.iter().copied().flat_map(bytes_of).collect())
        }
        match values {
            Values::Text(text) => each(2, text, u8::to_le_bytes),
            Values::Shorts(numbers) => each(3, numbers, u16::to_le_bytes),
            Values::Longs(numbers) => each(4, numbers, u32::to_le_bytes),
            Values::Rational(pair) => (5, 1, pair.map(u32::to_le_bytes).concat()),
            Values::Doubles(numbers) => each(12, numbers, f64::to_le_bytes),
            Values::Offsets(offsets) if self == Self::Big => each(16, offsets, u64::to_le_bytes),
            Values::Offsets(offsets) => each(4, offsets, |offset| (offset as u32).to_le_bytes()),
        }
    }

    pub(super) fn push_directory(self, head: &mut Vec<u8>, tags: &[&(u16, Values)], is_last: bool) {
        let field = self as usize;
        head.extend(&(tags.len() as u64).to_le_bytes()[..if self == Self::Big { 8 } else { 2 }]);
        let outside_start = head.len() + tags.len() * (4 + 2 * field) + field;
        let mut outside = Vec::new();
        for (number, values) in tags {
            let (code, count, mut bytes) = self.encode(values);
            head.extend([number.to_le_bytes(), code.to_le_bytes()].as_flattened());
            head.extend(self.bytes_of(count as u64));
            if bytes.len() <= field {
                bytes.resize(field, 0);
                head.extend(bytes);
            } else {
                head.extend(self.bytes_of((outside_start + outside.len()) as u64));
                // Every offset must be even.
                bytes.resize(bytes.len().next_multiple_of(2), 0);
                outside.extend(bytes);
            }
        }
        let next = if is_last { 0 } else { outside_start + outside.len() };
        head.extend(self.bytes_of(next as u64));
        head.extend(outside);
    }
}
