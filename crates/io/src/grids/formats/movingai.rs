//! Maps of the Moving AI pathfinding benchmarks: a few header lines, then a character a cell.

use gridmill_core::grid::samples::{Classifier, Pixel, SampleType};
use gridmill_core::grid::{CellRule, CellTest, Number};

use crate::bytes::Input;
use crate::format::About;
use crate::grids::bits::BitRule;
use crate::grids::canvas::check_decoded;
use crate::grids::cautions::about_bit_rule;
use crate::grids::lines::{at_line, lines, new_row, pack_lines, quoted};
use crate::grids::{GridFormat, GridItem, GridItems, GridOptions, PendingGrid};
use crate::{Error, Result};

const PASSABLE: [u8; 3] = *b".GS";

pub(super) static FORMAT: GridFormat = GridFormat {
    about: About { shared_extensions: &["map"], ..About::new("movingai", &[]) },
    recognises,
    read,
    vet: |start| header(start).map(drop),
};

fn recognises(head: &[u8]) -> bool {
    let start = head.trim_ascii_start();
    if !start.first().is_some_and(|first| b"thw".contains(&first.to_ascii_lowercase())) {
        return false;
    }
    let keys = lines(start).filter_map(|(_, line)| words(line).next()).take(4);
    let has = |name: &[u8]| keys.clone().any(|key| key.eq_ignore_ascii_case(name));
    // The line with the type is missing from some published maps.
    has(b"height") && (has(b"type") || (has(b"width") && has(b"map")))
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// The rows, the columns and where the cells start.
fn header(input: &Input) -> Result<(usize, usize, usize)> {
    let head = input.head();
    let (mut height, mut width) = (None, None);
    for (offset, line) in lines(&head) {
        let mut words = words(line);
        let Some(key) = words.next() else { continue };
        let number =
            words.next().and_then(|word| String::from_utf8(word.to_vec()).ok()?.parse().ok());
        match (&key.to_ascii_lowercase()[..], number, height.zip(width)) {
            (b"type", ..) => {}
            (b"height", Some(1..), _) => height = number,
            (b"width", Some(1..), _) => width = number,
            (b"map", _, Some((height, width))) => {
                let (rows, cols) = check_decoded(height, width)?;
                return Ok((rows, cols, offset + line.len()));
            }
            _ => {
                let wrong = format!(
                    "the format movingai needs height, width and map, not {}",
                    quoted(line)
                );
                return Err(at_line(Error::malformed(wrong), input, offset));
            }
        }
    }
    Err(at_line(Error::malformed("the format movingai needs a line 'map'"), input, head.len()))
}

fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let (rows, cols, start) = header(input)?;
    let input = input.clone();
    let bit_rule = BitRule::new(&options.cells)?;
    let keeps_labels = options.keeps_labels;
    let warnings = about_bit_rule(&options.cells);
    let rule = match &options.cells {
        rule if *rule == CellRule::default() => "passable (. G S)".into(),
        rule => rule.describe(1) + ", where passable is 1",
    };
    let passable = CellTest::OneOf(PASSABLE.map(|cell| Number::Integer(cell.into())).into());
    let classifier = Classifier::new(&Pixel::new(SampleType::BYTE, 1), &passable.into())?;
    let load = move || {
        let (canvas, found) = pack_lines(&input, start, cols.div_ceil(8), |line, packed| {
            match line.trim_ascii() {
                [] => {}
                cells if cells.len() == cols => classifier.pack(cells, new_row(packed, cols)),
                cells => {
                    let found = cells.len();
                    return Err(Error::malformed(format!(
                        "{found} cells, but the width is {cols}"
                    )));
                }
            }
            Ok(())
        })?;
        if found != rows {
            let wrong = Error::malformed(format!("{found} rows, but the height is {rows}"));
            return Err(at_line(wrong, &input, input.len() - 1));
        }
        let grid = bit_rule.view(canvas.into_grid(&input, rows, cols)?, keeps_labels);
        Ok(GridItem { warnings, ..GridItem::new(grid, "movingai", "character", rule) })
    };
    Ok(PendingGrid::new((rows * cols) as u64, load).alone())
}
