//! The `path` and `item` columns of a table.

use std::collections::HashMap;
use std::path::Path;

use super::{ItemsByPath, without_dot};
use crate::columns::WantedColumns;
use crate::text::excerpt;
use crate::{Error, Result};

pub(super) fn read(table: &Path) -> Result<ItemsByPath> {
    let mut found = HashMap::<String, Vec<u64>>::new();
    WantedColumns { names: ["path", "item"], required: 2 }.read(table, &mut |[path, item]| {
        let (path, item) = (without_dot(path), item_number(item)?);
        match found.get_mut(path) {
            Some(items) => items.push(item),
            None if path.is_empty() => return Err(Error::malformed("the `path` is empty")),
            None => _ = found.insert(path.to_owned(), vec![item]),
        }
        Ok(())
    })?;
    let sorted = |(path, mut items): (String, Vec<u64>)| {
        items.sort_unstable();
        (path, items.into())
    };
    Ok(found.into_iter().map(sorted).collect())
}

/// A column that once held a missing value has become floats, as in `3.0`, `3,0` or `1e+05`.
fn item_number(text: &str) -> Result<u64> {
    let digits = text.trim();
    let number = digits.strip_suffix(",0").unwrap_or(digits).parse::<f64>().ok();
    let whole = number.filter(|&number| number >= 0.0 && number.fract() == 0.0);
    whole.map(|number| number as u64).ok_or_else(|| {
        let found = excerpt(text.as_bytes());
        Error::malformed(format!("expected a whole number from 0 as `item`, found `{found}`"))
    })
}
