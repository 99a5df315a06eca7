//! Rules and results, as records put them in words.

use gridmill_core::game::{Colour, GameHeader, GameResult, Rule, check_decoded};

use super::text::after;
use crate::text::excerpt;
use crate::{Error, Result};

/// The rule that a league, a rule set or a renju opening rule is named after.
pub(super) fn rule_named_in(text: &[u8]) -> Option<Rule> {
    if let Some(&rule) = Rule::ALL.iter().find(|rule| rule.name().as_bytes() == text) {
        return Some(rule);
    }
    const WORDS: &[(&str, Rule)] = &[
        ("renju", Rule::Renju),
        ("連珠", Rule::Renju),
        ("连珠", Rule::Renju),
        ("렌주", Rule::Renju),
        ("caro-overline", Rule::CaroOverline),
        ("caro", Rule::Caro),
        ("standard", Rule::Standard),
        ("freestyle", Rule::Freestyle),
        ("free-style", Rule::Freestyle),
        ("fastgame", Rule::Freestyle),
        ("omok", Rule::Omok),
        ("rif", Rule::Renju),
        ("sakata", Rule::Renju),
        ("soosyrv", Rule::Renju),
        ("taraguchi", Rule::Renju),
        ("tarannikov", Rule::Renju),
        ("yamaguchi", Rule::Renju),
    ];
    // Only at the start of a word: "gomoku" holds "omok".
    let starts = (0..text.len()).filter(|&at| at == 0 || !text[at - 1].is_ascii_alphabetic());
    let is_named = |word| starts.clone().any(|at| after(&text[at..], word).is_some());
    WORDS.iter().find(|(word, _)| is_named(word)).map(|&(_, rule)| rule)
}

/// The rule in a field that is meant to hold one. Fails if the rule is not known.
pub(super) fn stated_rule(text: &[u8]) -> Result<Option<Rule>> {
    /// These leave open whether a row of six wins.
    const VAGUE: [&str; 4] = ["gomoku", "gobang", "swap", "五子棋"];
    let rule = rule_named_in(text);
    if rule.is_some() || is_blank(text) || VAGUE.iter().any(|word| after(text, word).is_some()) {
        return Ok(rule);
    }
    Err(unknown_rule(text))
}

pub(super) fn unknown_rule(text: &[u8]) -> Error {
    Error::unsupported(format!("the rule `{}` is not known; give --rule", excerpt(text)))
}

fn is_blank(text: &[u8]) -> bool {
    const BLANKS: [&str; 11] =
        ["", "?", "*", "-", "none", "null", "na", "nan", "unknown", "void", "未知"];
    BLANKS.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text))
}

/// Puts the text of a field for the result into a header. Fails if it did not decode.
pub(super) fn read_result(text: &str, header: &mut GameHeader) -> Result<()> {
    header.recorded = result_named_in(text);
    header.has_unread_result = header.recorded.is_none() && !is_blank(text.trim().as_bytes());
    if header.has_unread_result { check_decoded(text) } else { Ok(()) }
}

/// The result in `B+R`, `W`, `black`, `White wins`, `draw`, `黑胜` and the like. A score such as
/// `1-0` names no colour, and programs disagree on it.
pub(super) fn result_named_in(text: &str) -> Option<GameResult> {
    match text {
        "B" | "B+" | "B+R" | "black" => return Some(GameResult::BLACK),
        "W" | "W+" | "W+R" | "white" => return Some(GameResult::WHITE),
        _ => {}
    }
    const DRAWS: [&str; 6] = ["d", "draw", "jigo", "tie", "1/2-1/2", "0.5-0.5"];
    if !text.is_ascii()
        && let Some(result) = east_asian_result(text)
    {
        return Some(result);
    }
    let text = text.trim().to_ascii_lowercase();
    let (side, manner) = text.split_once(['+', ' ', '_']).unwrap_or((&text, ""));
    let is_win = manner.is_empty()
        || text[side.len()..].starts_with('+')
        || manner.starts_with("win")
        || manner.starts_with("won");
    match side {
        // RenLib takes `B+Draw` for a draw.
        _ if DRAWS.contains(&side) || manner == "draw" => Some(GameResult::Draw),
        "b" | "black" if is_win => Some(GameResult::BLACK),
        "w" | "white" if is_win => Some(GameResult::WHITE),
        _ => None,
    }
}

/// Chinese, Japanese and Korean name a side, and then say that it won or lost.
fn east_asian_result(text: &str) -> Option<GameResult> {
    const SIDES: [(Colour, &[&str]); 2] = [
        (Colour::Black, &["黑", "黒", "흑", "先手"]),
        (Colour::White, &["白", "백", "后手", "後手"]),
    ];
    const WINS: [char; 5] = ['胜', '勝', '赢', '贏', '승'];
    const LOSSES: [char; 7] = ['负', '負', '败', '敗', '输', '輸', '패'];
    const DRAWS: [&str; 6] = ["和", "平", "満局", "引分", "引き分け", "무승부"];

    let side_before = |verbs: &[char]| {
        let subject = &text[..text.find(verbs)?];
        let mentions = SIDES.iter().filter_map(|(colour, names)| {
            Some((names.iter().filter_map(|name| subject.rfind(name)).max()?, *colour))
        });
        mentions.max_by_key(|(at, _)| *at).map(|(_, colour)| colour)
    };
    let winner = side_before(&WINS).or_else(|| side_before(&LOSSES).map(Colour::opponent));
    let is_draw = DRAWS.iter().any(|word| text.contains(word));
    winner.map(GameResult::Win).or(is_draw.then_some(GameResult::Draw))
}

/// The result that binary formats give as 0, 1 or 2: the side to move lost, drew or won.
pub(super) fn result_for_mover(code: u32, stones: usize) -> Option<GameResult> {
    let mover = Colour::of_move(stones);
    match code {
        0 => Some(GameResult::Win(mover.opponent())),
        1 => Some(GameResult::Draw),
        2 => Some(GameResult::Win(mover)),
        _ => None,
    }
}

/// The code of `result_for_mover`.
pub(super) fn code_for_mover(result: GameResult, stones: usize) -> u32 {
    result.winner().map_or(1, |winner| 2 * u32::from(winner == Colour::of_move(stones)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_read_in_several_languages() {
        for (expected, texts) in [
            (
                Some(GameResult::BLACK),
                "B,b+,B+Resign,Black wins,黑胜,黑中盘胜,白超时负,先手胜,黒勝ち,흑승,B+时间",
            ),
            (Some(GameResult::WHITE), "W+1,white,白勝,黑禁手 白胜,黑方认输,后手胜"),
            (Some(GameResult::Draw), "D,Draw,B+Draw,1/2-1/2,和棋,平局,満局,무승부"),
            (None, ",?,Void,1-0,black resigns,未知,胜"),
        ] {
            for text in texts.split(',') {
                assert_eq!(result_named_in(text), expected, "{text}");
            }
        }
    }
}
