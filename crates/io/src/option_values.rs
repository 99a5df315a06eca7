//! How flags take the types of the readers. `options` lies below those, and does not know them.

use std::ffi::OsStr;

use crate::options::{FlagWord, Value};
use crate::{CellBox, FileFormat, Length, MapBox, Point, Raw, Result, TextEncoding};

crate::values! {
    Length: "Number";
    Raw: "Size";
    Point: "Point";
    CellBox: "CellBox";
    MapBox: "MapBox";
    TextEncoding: "str";
    FileFormat: by hand;
}

impl Value for FileFormat {
    const HINT: &'static str = "str";

    fn parse(text: &OsStr) -> Result<Self> {
        text.to_string_lossy().parse()
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn words() -> Vec<FlagWord> {
        let word = |format: Self| {
            let is_own = |name: &&str| *name != format.name() && name.parse() == Ok(format);
            let aliases = format.extensions().filter(is_own).collect();
            FlagWord { name: format.name().to_owned(), help: String::new(), aliases }
        };
        Self::all().map(word).collect()
    }
}
