//! `.psq` (Piskvork, Gomocup): a header, a line `x,y,milliseconds` a move, and a trailer.

use std::io::Write;
use std::path::Path;

use gridmill_core::game::{Game, GameHeader, GameResult, Move, Notes, Rule};

use super::rec::timed_move;
use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{Encoder, GameFormat, GameRounds, Keeps, Layout, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{Flaw, GameFacts};
use crate::games::records;
use crate::games::text::{
    self, MAX_TITLE_LINES, after, expected, fields, integer, leading_number, offset,
};
use crate::games::words::rule_named_in;
use crate::games::writer::refuse_set_up;
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About::new("psq", &["psq"]),
    sign: Sign::Head(|head| {
        text::lines(head).take(MAX_TITLE_LINES).any(|line| board_shape(line).is_some())
    }),
    charset: Charset::Utf8,
    open,
    encoder: Some(Encoder {
        encode,
        read_back,
        keeps: Keeps::Players,
        layout: Layout::OneGameAFile(file_name),
    }),
};

/// Piskvork's usual board, on which it plays freestyle.
const FREESTYLE_SIZE: u8 = 20;
/// Stands for the league of a game that has no rule, so that none is assumed.
const NO_RULE: &str = "unstated";

/// By the last digit of a file name.
const RESULTS: [GameResult; 3] = [GameResult::Draw, GameResult::BLACK, GameResult::WHITE];

fn result_digit(outcome: Option<GameResult>) -> Option<usize> {
    RESULTS.iter().position(|&result| Some(result) == outcome)
}

/// A name for the game with this number that carries its result, as Gomocup's names do.
fn file_name(number: u64, recorded: Option<GameResult>) -> String {
    match result_digit(recorded) {
        Some(digit) => format!("{number:08}_0_1_{digit}.psq"),
        None => format!("{number:08}.psq"),
    }
}

/// The result in a name such as `3_12_7_1.psq`.
fn result_in_name(path: &Path) -> Option<GameResult> {
    let mut numbers = path.file_stem()?.as_encoded_bytes().split(|&byte| byte == b'_').map(integer);
    let result = [numbers.next()??, numbers.next()??, numbers.next()??, numbers.next()??][3];
    RESULTS.get(usize::try_from(result).ok()?).copied().filter(|_| numbers.next().is_none())
}

fn read_back(header: GameHeader, name: &Path) -> GameHeader {
    let recorded =
        result_in_name(name).or(header.recorded.filter(|&result| result == GameResult::Draw));
    let read = GameHeader { rule: header.rule, recorded, ..GameHeader::of_size(header.size) };
    // A game with neither rule nor result is written without a league.
    let is_freestyle = header.size == FREESTYLE_SIZE && header.recorded.is_none();
    if is_freestyle { read.assuming(Rule::Freestyle) } else { read }
}

fn encode(game: Game, out: &mut Vec<u8>) -> Result<()> {
    refuse_set_up(game, "a .psq file")?;
    if game.moves.contains(&Move::PASS) {
        return Err(Error::unsupported("a .psq file cannot hold a pass"));
    }
    let GameHeader { rule, size, recorded, .. } = game.header;
    writeln!(out, "Piskvorky {size}x{size}, 11:11, 0")?;
    for [y, x] in game.moves.iter().map(|played| played.one_based()) {
        writeln!(out, "{x},{y},0")?;
    }
    // A name that would read as something else is left out.
    let is_plain =
        |name: &&str| name.starts_with(char::is_alphabetic) && !name.contains(char::is_control);
    let names = game.notes.map(|notes| [notes.black.as_str(), notes.white.as_str()]);
    if let Some([black, white]) = names.filter(|names| names.iter().all(is_plain)) {
        writeln!(out, "{black}\n{white}")?;
    }
    writeln!(out, "-1")?;
    if rule.is_some() || recorded.is_some() {
        let result = result_digit(recorded).map_or(-1, |digit| digit as i32);
        let gives_rule = |event: &&str| rule.is_some() && rule_named_in(event.as_bytes()) == rule;
        let league =
            game.notes.map(|notes| notes.event.as_str()).filter(is_plain).filter(gives_rule);
        writeln!(out, "{result},{}", league.unwrap_or(rule.map_or(NO_RULE, Rule::name)))?;
    }
    Ok(())
}

/// The width and height in a line `Piskvorky 15x15, 11:11, 0`.
fn board_shape(line: &[u8]) -> Option<(i64, i64)> {
    let (width, rest) = leading_number(text::trim(after(line, "Piskvorky")?))?;
    Some((width, leading_number(after(rest, "x")?)?.0))
}

/// The next line if it is a move as Piskvork writes it, and what follows. One pass over such lines
/// is several times quicker than splitting them into fields.
fn plain_move(text: &[u8]) -> Option<([i64; 3], &[u8])> {
    let ([b'\r', b'\n', line @ ..] | [b'\n', line @ ..]) = text else { return None };
    let (x, rest) = leading_number(line)?;
    let (y, rest) = leading_number(rest.strip_prefix(b",")?)?;
    let (time, rest) = leading_number(rest.strip_prefix(b",")?)?;
    matches!(rest, [b'\r' | b'\n', ..]).then_some(([x, y, time], rest))
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    records::read_single(input, |text, part| {
        let read = read(text, input.name(), &mut part.moves);
        part.finish(text, text, read);
    })
}

fn read<'a>(text: &'a [u8], name: &Path, moves: &mut Vec<Move>) -> Result<GameFacts, Flaw<'a>> {
    let first_line =
        text::lines(text).take(MAX_TITLE_LINES).find_map(|line| Some((line, board_shape(line)?)));
    let Some((first_line, (width, height))) = first_line else {
        let first = text::lines(text).next().unwrap_or(text);
        return Err((expected("a header such as `Piskvorky 15x15`", first), first));
    };
    let mut header =
        GameHeader::of_size(text::board_size(width, height).map_err(|error| (error, first_line))?);

    let mut play = |[x, y, _]: [i64; 3]| moves.push(Move::from_one_based(y, x));
    let mut rest = &text[offset(text, first_line) + first_line.len()..];
    while let Some((numbers, after)) = plain_move(rest) {
        play(numbers);
        rest = after;
    }
    let mut trailer = Trailer::default();
    for line in text::lines(rest) {
        match (timed_move(line), trailer.first_line) {
            (Some(numbers), None) => play(numbers),
            (Some(_), Some(stray)) => return Err((expected("a move `x,y,time`", stray), stray)),
            (None, _) => trailer.read(line)?,
        }
    }
    let league = trailer.league.filter(|league| !league.eq_ignore_ascii_case(NO_RULE.as_bytes()));
    header.rule = league.and_then(rule_named_in);
    let states_no_rule = league != trailer.league;
    let mut last_fields =
        first_line.rsplit(|&byte| text::is_separator(byte)).filter(|field| !field.is_empty());
    let (beginner, levels) = (last_fields.next(), last_fields.next());
    // Gomocup's judge, whose header this is, once named the league only by its folder.
    if trailer.league.is_none()
        && levels == Some(b"11:11")
        && !trailer.names.contains(&None)
        && let Some(rule) = rule_of_folder(name)
    {
        header = header.assuming(rule);
    }
    if header.size == FREESTYLE_SIZE && !states_no_rule {
        header = header.assuming(Rule::Freestyle);
    }
    // The digit before the league names the engine that moved first after an opening of unknown
    // length, so only the file's name tells which colour won.
    header.recorded =
        result_in_name(name).or((trailer.result == Some(0)).then_some(GameResult::Draw));
    header.has_unread_result = header.recorded.is_none() && trailer.result > Some(0);

    let mut notes =
        Notes { event: league.map(text::string).unwrap_or_default(), ..Notes::default() };
    if let [Some(first), Some(second)] = trailer.names {
        // The header ends with the player, 0 or 1, who owns the first stone. The judge writes 0.
        let names = if beginner == Some(b"1") { [second, first] } else { [first, second] };
        [notes.black, notes.white] = names.map(text::string);
    }
    Ok(GameFacts::with_notes(header, notes))
}

fn rule_of_folder(file: &Path) -> Option<Rule> {
    rule_named_in(std::path::absolute(file).ok()?.parent()?.file_name()?.as_encoded_bytes())
}

/// What may follow the moves: two names, a status code and `result,league`.
#[derive(Default)]
struct Trailer<'a> {
    first_line: Option<&'a [u8]>,
    names: [Option<&'a [u8]>; 2],
    status: Option<i64>,
    result: Option<i64>,
    league: Option<&'a [u8]>,
}

impl<'a> Trailer<'a> {
    fn read(&mut self, line: &'a [u8]) -> Result<(), Flaw<'a>> {
        let first = fields(line).next().unwrap_or(line);
        let rest = text::trim(&line[first.len()..]);
        let is_mostly_numbers =
            fields(line).filter_map(integer).count() >= 2 && line.contains(&b',');
        match integer(first) {
            Some(status) if rest.is_empty() => self.status = Some(status),
            Some(result @ -1..=2) if self.first_line.is_some() || !is_mostly_numbers => {
                self.result = Some(result);
                self.league = Some(rest);
            }
            None if !is_mostly_numbers => {
                if let Some(free) = self.names.iter_mut().find(|name| name.is_none()) {
                    *free = Some(line);
                }
            }
            _ => return Err((expected("a move `x,y,time`", line), line)),
        }
        self.first_line.get_or_insert(line);
        Ok(())
    }
}
