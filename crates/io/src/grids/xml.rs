//! A small XML document as a tree.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::{Error, Result};

/// Elements inside one another.
const MAX_NESTING: usize = 64;

/// Names are without their namespace, and compare in any letter case, as GDAL has them.
#[derive(Default)]
pub(crate) struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    pub(crate) text: String,
    pub(crate) children: Vec<Element>,
}

impl Element {
    /// The root element. An error has its line.
    pub(crate) fn parse(xml: &str) -> Result<Self> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        Self::read(&mut reader).map_err(|error| {
            let read = &xml.as_bytes()[..xml.len().min(reader.buffer_position() as usize)];
            error.at_line(1 + memchr::memchr_iter(b'\n', read).count())
        })
    }

    fn opened(start: &BytesStart) -> Result<Self> {
        let name = start.name().0.rsplit(':').next().unwrap_or_default().to_owned();
        let mut element = Self { name, ..Self::default() };
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(Error::malformed)?;
            element.attributes.push((attribute.key.0.to_owned(), attribute.value.into_owned()));
        }
        Ok(element)
    }

    fn read(reader: &mut Reader<&[u8]>) -> Result<Self> {
        let mut open: Vec<Self> = Vec::new();
        loop {
            let text = match reader.read_event().map_err(Error::malformed)? {
                Event::Start(_) if open.len() == MAX_NESTING => {
                    return Err(Error::limit(format!("nested more than {MAX_NESTING} deep")));
                }
                Event::Start(start) => {
                    open.push(Self::opened(&start)?);
                    continue;
                }
                Event::End(_) => {
                    let ended = open.pop().unwrap_or_default();
                    let Some(parent) = open.last_mut() else { return Ok(ended) };
                    parent.children.push(ended);
                    continue;
                }
                Event::Eof => return Err(Error::malformed("the XML is cut short")),
                Event::Text(text) => text.into_inner().into_owned(),
                Event::CData(text) => text.into_inner().into_owned(),
                Event::GeneralRef(name) => {
                    unescape(&format!("&{};", name.into_inner())).unwrap_or_default().into_owned()
                }
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text += &text;
            }
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.trim())
    }

    /// Its children of this name.
    pub(crate) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.is(name))
    }

    pub(crate) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.is(name))
    }

    /// The text of its first child of this name, unless that is empty.
    pub(crate) fn text_of(&self, name: &str) -> Option<&str> {
        Some(self.child(name)?.text.trim()).filter(|text| !text.is_empty())
    }
}
