//! The header of NIfTI 1 and 2, which have the same fields at other places and widths.

use gridmill_core::grid::samples::{SampleKind, SampleType};

use crate::grids::axes::{Patch, VoxelPlace};
use crate::{Error, Result};

/// The offsets of the fields that are read.
struct Version {
    number: u8,
    /// The header's length, which is also its first field.
    len: usize,
    magic: usize,
    /// The bytes of a side's length, and of a float.
    widths: (usize, usize),
    datatype: usize,
    dim: usize,
    pixdim: usize,
    vox_offset: usize,
    /// `scl_slope`, and then `scl_inter`.
    scaling: usize,
    /// `xyzt_units` and its width.
    units: (usize, usize),
    /// `qform_code` and its width. `sform_code`, the quaternion, its offset and the three rows of
    /// the matrix follow.
    forms: (usize, usize),
}

#[rustfmt::skip]
const VERSIONS: [Version; 2] = [
    Version { number: 1, len: 348, magic: 344, widths: (2, 4), datatype: 70, dim: 40, pixdim: 76,
              vox_offset: 108, scaling: 112, units: (123, 1), forms: (252, 2) },
    Version { number: 2, len: 540, magic: 4, widths: (8, 8), datatype: 12, dim: 16, pixdim: 104,
              vox_offset: 168, scaling: 176, units: (500, 4), forms: (344, 4) },
];

/// The bytes after a header that say whether extensions follow.
const EXTENDER: usize = 4;

#[derive(Clone)]
pub(super) struct Header {
    bytes: Vec<u8>,
    version: &'static Version,
    big_endian: bool,
}

impl Header {
    /// `None` unless the file opens with a header.
    pub(super) fn new(head: &[u8]) -> Option<Self> {
        let (version, big_endian) = VERSIONS.iter().find_map(|version| {
            let stored = *head.first_chunk()?;
            let is_marked = matches!(head.get(version.magic..version.magic + 4)?,
                &[b'n', b'+' | b'i', digit, 0] if digit == b'0' + version.number);
            let lens = [u32::from_le_bytes(stored), u32::from_be_bytes(stored)];
            let order = lens.iter().position(|&len| is_marked && len as usize == version.len)?;
            Some((version, order == 1))
        })?;
        Some(Self { bytes: head.get(..version.len)?.to_vec(), version, big_endian })
    }

    pub(super) fn version(&self) -> u8 {
        self.version.number
    }

    /// Whether the cells are in a file of their own.
    pub(super) fn is_detached(&self) -> bool {
        self.bytes[self.version.magic + 1] == b'i'
    }

    fn field(&self, bytes: usize) -> SampleType {
        SampleType { kind: SampleKind::Unsigned, bytes, big_endian: self.big_endian }
    }

    fn integer(&self, at: usize, width: usize) -> i64 {
        let spare = 64 - 8 * width;
        (self.field(width).load(&self.bytes[at..]) << spare) as i64 >> spare
    }

    /// The float that is `index` places after the one at `at`.
    fn float(&self, at: usize, index: usize) -> f64 {
        let width = self.version.widths.1;
        let bits = self.field(width).load(&self.bytes[at + index * width..]);
        if width == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    fn set_integer(&mut self, at: usize, width: usize, value: usize) {
        self.field(width).store(value as u64, &mut self.bytes[at..]);
    }

    fn set_float(&mut self, at: usize, index: usize, value: f64) {
        let width = self.version.widths.1;
        let bits = if width == 4 { (value as f32).to_bits().into() } else { value.to_bits() };
        self.field(width).store(bits, &mut self.bytes[at + index * width..]);
    }

    /// The type of a sample, and the samples of a cell.
    pub(super) fn cell(&self) -> Result<(SampleType, usize)> {
        use SampleKind::{Float, Signed, Unsigned};
        let (kind, bytes, bands) = match self.integer(self.version.datatype, 2) {
            2 => (Unsigned, 1, 1),
            4 => (Signed, 2, 1),
            8 => (Signed, 4, 1),
            16 => (Float, 4, 1),
            64 => (Float, 8, 1),
            128 => (Unsigned, 1, 3),
            256 => (Signed, 1, 1),
            512 => (Unsigned, 2, 1),
            768 => (Unsigned, 4, 1),
            1024 => (Signed, 8, 1),
            1280 => (Unsigned, 8, 1),
            2304 => (Unsigned, 1, 4),
            32 | 1792 | 2048 => {
                return Err(Error::unsupported("complex numbers are not supported"));
            }
            code => {
                return Err(Error::unsupported(format!("NIfTI datatype {code} is not supported")));
            }
        };
        Ok((SampleType { kind, ..self.field(bytes) }, bands))
    }

    /// The sides in C order, which is the reverse of the header's, and at least three.
    pub(super) fn shape(&self) -> Result<Vec<u64>> {
        let Version { dim, widths: (width, _), .. } = *self.version;
        let side = |index: usize| u64::try_from(self.integer(dim + index * width, width)).ok();
        let rank = side(0).filter(|rank| (1..=7).contains(rank)).map(|rank| rank as usize);
        let padded = |rank| {
            (1..=usize::max(rank, 3))
                .rev()
                .map(move |index| if index > rank { Some(1) } else { side(index) })
        };
        let shape = rank.and_then(|rank| padded(rank).collect());
        shape.ok_or_else(|| Error::malformed("the header has no valid `dim`").at_byte(dim))
    }

    /// Where the cells start. In a single file, the format reads any place within the header as
    /// the first after it.
    pub(super) fn offset(&self) -> usize {
        let Version { number, vox_offset, len, .. } = *self.version;
        let stated = match number {
            1 => self.float(vox_offset, 0) as usize,
            _ => self.integer(vox_offset, 8).max(0) as usize,
        };
        if self.is_detached() { stated } else { stated.max(len + EXTENDER) }
    }

    /// The scale and the offset. A slope of 0 or NaN says that there are none.
    pub(super) fn scaling(&self) -> Result<Option<(f64, f64)>> {
        let [slope, intercept] = [0, 1].map(|index| self.float(self.version.scaling, index));
        if slope == 0.0 || !slope.is_finite() {
            return Ok(None);
        }
        if !intercept.is_finite() {
            return Err(Error::malformed("`scl_slope` is a number, and `scl_inter` is none"));
        }
        Ok(Some((slope, intercept)))
    }

    /// Whether the quaternion and the matrix are in use, and where the former starts.
    fn forms(&self) -> ([bool; 2], usize) {
        let (at, width) = self.version.forms;
        ([0, 1].map(|index| self.integer(at + index * width, width) > 0), at + 2 * width)
    }

    /// Scanners and their tools take an unstated unit as millimetres.
    fn unit(&self) -> &'static str {
        match self.integer(self.version.units.0, self.version.units.1) & 7 {
            1 => "m",
            3 => "um",
            _ => "mm",
        }
    }

    fn by_matrix(&self) -> Option<VoxelPlace> {
        let at = self.forms().1;
        let column = |index: usize| [0, 1, 2].map(|row| self.float(at, 6 + 4 * row + index));
        VoxelPlace::new(column(3), [2, 1, 0].map(column), self.unit())
    }

    fn by_quaternion(&self) -> Option<VoxelPlace> {
        let [b, c, d, x, y, z] = std::array::from_fn(|index| self.float(self.forms().1, index));
        let a = (1.0 - b * b - c * c - d * d).max(0.0).sqrt();
        let turned = [
            [2.0 * (b * d + a * c), 2.0 * (c * d - a * b), a * a + d * d - b * b - c * c],
            [2.0 * (b * c - a * d), a * a + c * c - b * b - d * d, 2.0 * (c * d + a * b)],
            [a * a + b * b - c * c - d * d, 2.0 * (b * c + a * d), 2.0 * (b * d - a * c)],
        ];
        let mut sides = self.sides();
        if self.float(self.version.pixdim, 0) < 0.0 {
            sides[0] = -sides[0];
        }
        let steps = [0, 1, 2].map(|axis| turned[axis].map(|part| part * sides[axis]));
        VoxelPlace::new([x, y, z], steps, self.unit())
    }

    fn sides(&self) -> [f64; 3] {
        let side = |index| self.float(self.version.pixdim, index).abs();
        [3, 2, 1].map(|index| if side(index) > 0.0 { side(index) } else { 1.0 })
    }

    /// By the matrix if that is in use, else by the quaternion, else by the cells' sides alone.
    pub(super) fn place(&self) -> Option<VoxelPlace> {
        match self.forms().0 {
            [_, true] => self.by_matrix(),
            [true, _] => self.by_quaternion(),
            _ => VoxelPlace::upright([0.0; 3], self.sides(), self.unit()),
        }
    }

    /// What opens a single file that holds a part of one of the volumes, at its place in the scan.
    pub(super) fn of_window(&self, Patch { window, volumes, .. }: Patch) -> Vec<u8> {
        let (corner, size) = (window.corner(), window.size());
        let Version { number, len, magic, dim, widths: (width, _), vox_offset, forms, .. } =
            *self.version;
        let mut cut = self.clone();
        cut.bytes[magic + 1] = b'+';
        let axes = 3 + usize::from(volumes > 1);
        for (index, side) in
            [axes, size[2], size[1], size[0], volumes, 1, 1, 1].into_iter().enumerate()
        {
            cut.set_integer(dim + index * width, width, side);
        }
        match number {
            1 => cut.set_float(vox_offset, 0, (len + EXTENDER) as f64),
            _ => cut.set_integer(vox_offset, 8, len + EXTENDER),
        }
        let (cell, ([has_quaternion, has_matrix], at)) =
            (corner.map(|index| index as f64), self.forms());
        if let Some(place) = self.by_quaternion().filter(|_| has_quaternion) {
            (3..).zip(place.point(cell)).for_each(|(index, value)| cut.set_float(at, index, value));
        }
        if let Some(place) = self.place().filter(|_| has_matrix || !has_quaternion) {
            let [slice, row, col] = place.steps();
            for (index, column) in [col, row, slice, place.point(cell)].into_iter().enumerate() {
                (0..3).for_each(|axis| cut.set_float(at, 6 + 4 * axis + index, column[axis]));
            }
            if !has_matrix {
                const ALIGNED_TO_ANOTHER_FILE: usize = 2;
                cut.set_integer(forms.0 + forms.1, forms.1, ALIGNED_TO_ANOTHER_FILE);
            }
        }
        [&cut.bytes[..], &[0; EXTENDER]].concat()
    }
}
