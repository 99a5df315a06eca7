//! RIF, the XML database of RenjuNet: tables of rules, players and tournaments, then the games.

use std::borrow::Cow;
use std::collections::HashMap;

use encoding_rs::Encoding;
use gridmill_core::game::{GameHeader, GameResult, Move, Notes, Rule};
use memchr::memmem::find;
use quick_xml::events::{BytesStart, Event};

use super::moves::read_moves;
use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::{Charset, labelled};
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{GameFacts, ParsedPart};
use crate::games::records::{self, MAX_RECORD_BYTES, Syntax};
use crate::games::text::{self, expected, offset};
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["xml"], ..About::new("rif", &["rif"]) },
    sign: Sign::Head(recognises),
    charset: Charset::Named(declared_encoding),
    open,
    encoder: None,
};

/// The tables may fill the whole opening, so any of them will do.
fn recognises(head: &[u8]) -> bool {
    let marks: [&[u8]; 4] = [b"bresult", b"<move>", b"<openings", b" surname="];
    let has_rules = || find(head, b"<rules").and(find(head, b" category=")).is_some();
    head.trim_ascii_start().starts_with(b"<")
        && find(head, b"<database").is_some()
        && (marks.iter().any(|mark| find(head, mark).is_some()) || has_rules())
}

/// The encoding in `<?xml version="1.0" encoding="windows-1251"?>`.
fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    let declaration = head.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = &declaration[..find(declaration, b"?>")?];
    let value = &declaration[find(declaration, b"encoding")?..];
    labelled(value.split(|byte| b"\"'".contains(byte)).nth(1)?)
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let mut length = records::PART_BYTES;
    loop {
        let opening = input.bytes(0..length);
        if let Some(start) = next_game(&opening, 0) {
            return records::read(input, start, Tables::read(&opening[..start]));
        }
        if length >= input.len() {
            return Err(Error::malformed("the file ends without a <game>").at_byte(input.len()));
        }
        if length >= MAX_RECORD_BYTES {
            return Err(Error::limit(format!(
                "the tables are past the limit of {} MiB",
                MAX_RECORD_BYTES >> 20
            )));
        }
        length *= 2;
    }
}

/// Where the first `<game>` at or after `at` opens. One in a comment or CDATA section is none.
fn next_game(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'<', &text[at..])?;
        at += match &text[at + 1..] {
            [b'g', b'a', b'm', b'e', b'>' | b'/' | ..=b' ', ..] => return Some(at),
            [b'!', b'-', b'-', ..] => find(&text[at..], b"-->")?,
            [b'!', b'[', ..] => find(&text[at..], b"]]>")?,
            _ => 1,
        };
    }
}

/// Names are typed by people, and the database does not always escape them.
fn lenient_reader(text: &str) -> quick_xml::Reader<&[u8]> {
    let mut reader = quick_xml::Reader::from_str(text);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;
    reader
}

/// The values of these attributes. Those that are missing are empty.
fn attributes<'a, const N: usize>(
    element: &'a BytesStart,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N]> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(Error::malformed)?;
        if let Some(place) = names.iter().position(|&name| name == attribute.key.0) {
            values[place] = attribute.value;
        }
    }
    Ok(values)
}

fn unescape(value: &str) -> String {
    quick_xml::escape::unescape(value).map_or_else(|_| value.to_owned(), Cow::into_owned)
}

/// By id.
#[derive(Default)]
struct Tables {
    rules: HashMap<String, Rule>,
    players: HashMap<String, String>,
    tournaments: HashMap<String, RifEvent>,
}

#[derive(Default)]
struct RifEvent {
    name: String,
    date: String,
    rule_id: String,
}

/// The first day, as far as it is known. The database writes zeros for what is not.
fn first_day(start: &str, year: &str, month: &str) -> String {
    let is_known = |part: &&str| part.bytes().any(|digit| digit != b'0');
    let month = format!("{month:0>2}");
    let from_start: Vec<_> = start.split('-').take_while(is_known).collect();
    let from_year: Vec<_> = [year, &month].into_iter().take_while(is_known).collect();
    if from_start.len() >= from_year.len() { from_start } else { from_year }.join("-")
}

impl Tables {
    /// A damaged row costs its name or date, not the games.
    fn read(text: &[u8]) -> Self {
        let mut tables = Self::default();
        let text = text::string(text);
        for (start, _) in text.match_indices('<') {
            let end = text[start + 1..].find('<').map_or(text.len(), |length| start + 1 + length);
            if let Ok(Event::Start(row) | Event::Empty(row)) =
                lenient_reader(&text[start..end]).read_event()
                && let Ok(values) = attributes(
                    &row,
                    ["id", "name", "surname", "category", "start", "year", "month", "rule"],
                )
            {
                tables.add(row.name().0, values.map(|value| unescape(&value)));
            }
        }
        tables
    }

    fn add(
        &mut self,
        table: &str,
        [id, name, surname, category, start, year, month, rule_id]: [String; 8],
    ) {
        // Every game gets a copy, so an absurdly long text is cut.
        let short = |text: &str| text.trim().chars().take(200).collect::<String>();
        match table {
            "rule" => {
                let is_gomoku = category == "2" || name.to_ascii_lowercase().contains("gomoku");
                self.rules.insert(id, if is_gomoku { Rule::Standard } else { Rule::Renju });
            }
            "player" => {
                self.players.insert(id, short(&format!("{name} {surname}")));
            }
            "tournament" => {
                let date = short(&first_day(start.trim(), year.trim(), month.trim()));
                self.tournaments.insert(id, RifEvent { name: short(&name), date, rule_id });
            }
            _ => {}
        }
    }

    fn read_game(&self, record: &str, moves: &mut Vec<Move>) -> Result<GameFacts> {
        let mut reader = lenient_reader(record);
        let opening = reader.read_event().map_err(Error::malformed)?;
        let (Event::Start(game) | Event::Empty(game)) = &opening else {
            return Err(expected("<game>", record.as_bytes()));
        };
        let [rule, result, black, white, tournament] =
            attributes(game, ["rule", "bresult", "black", "white", "tournament"])?;
        let tournament = self.tournaments.get(&*tournament);
        let rule_id = match tournament {
            Some(tournament) if rule.is_empty() => &tournament.rule_id,
            _ => &*rule,
        };
        let recorded = match result.trim().parse::<f64>() {
            Ok(1.0) => Some(GameResult::BLACK),
            Ok(0.0) => Some(GameResult::WHITE),
            Ok(0.5) => Some(GameResult::Draw),
            _ => None,
        };
        let mut is_open = matches!(opening, Event::Start(_));
        let (mut in_moves, mut is_annotated) = (false, false);
        while is_open {
            match reader.read_event().map_err(Error::malformed)? {
                Event::Start(element) => in_moves = element.name().0 == "move",
                Event::End(element) if element.name().0 == "game" => is_open = false,
                Event::End(_) => in_moves = false,
                Event::Text(list) if in_moves => {
                    read_moves(list.as_bytes(), moves).map_err(|(error, _)| error)?
                }
                Event::CData(list) if in_moves => {
                    read_moves(list.as_bytes(), moves).map_err(|(error, _)| error)?
                }
                Event::Text(info) => is_annotated |= !info.as_bytes().trim_ascii().is_empty(),
                Event::CData(_) => is_annotated = true,
                Event::Eof => return Err(Error::malformed("the <game> is not closed")),
                _ => {}
            }
        }
        let name = |id: &str| self.players.get(id).cloned().unwrap_or_default();
        let mut notes = Notes { black: name(&black), white: name(&white), ..Notes::default() };
        if let Some(tournament) = tournament {
            notes.date.clone_from(&tournament.date);
            notes.event.clone_from(&tournament.name);
        }
        let rule = self.rules.get(rule_id).copied();
        let header = GameHeader { rule, recorded, is_annotated, ..GameHeader::USUAL };
        Ok(GameFacts::with_notes(header.assuming(Rule::Renju), notes))
    }
}

impl Syntax for Tables {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        let mut at = 0;
        while at < least {
            at = next_game(text, at + 1)?;
        }
        Some(at)
    }

    fn resume(&self, text: &[u8]) -> Option<usize> {
        next_game(text, 0)
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        let mut record = &text[..0];
        let mut is_sound = true;
        while let start = offset(text, record) + record.len()
            && start < text.len()
        {
            record = &text[start..next_game(text, start + 1).unwrap_or(text.len())];
            let read = self.read_game(&text::string(record), &mut part.moves);
            is_sound = read.is_ok();
            part.finish(text, record, read.map_err(|error| (error, record)));
        }
        if part.is_last
            && is_sound
            && find(record, b"</games").or(find(record, b"</database")).is_none()
        {
            let end = text::trim(record);
            let error = Error::malformed("the file is cut short: <games> is not closed");
            part.fail(text, (error, &end[end.len()..]));
        }
    }
}
