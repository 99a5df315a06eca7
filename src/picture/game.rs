//! A game at its end or at one ply, ready to be drawn as SVG or text.

use gridmill_core::game::{Colour, Move, move_string};
use gridmill_core::solve::forced::{Finding, Kind, Prospect};
use gridmill_core::solve::referee::{Details, Position, Reason, Verdict};
use gridmill_io::GameRecord;
use gridmill_io::support::escape::printable;

use crate::Result;

/// The points that one line of a caption lists.
const POINTS_A_LINE: usize = 12;

pub(crate) struct GamePicture {
    pub(super) size: usize,
    /// In the order played, up to the deciding move.
    pub(super) stones: Vec<Stone>,
    /// The moves of a forced win, which have not been played, numbered from 1.
    pub(super) forced: Vec<Stone>,
    /// The move that the game went on with, where that win began with another.
    pub(super) instead: Option<Stone>,
    /// Empty points that would be a foul, apart from those of `forced`.
    pub(super) forbidden: Vec<(usize, usize)>,
    /// The points of the winning row, in order.
    pub(super) line: Vec<(usize, usize)>,
    /// The point of a forbidden or impossible move, if it is on the board.
    pub(super) foul: Option<(usize, usize)>,
    /// Lines of text without control characters.
    pub(super) caption: Vec<String>,
}

pub(super) struct Stone {
    pub(super) point: (usize, usize),
    pub(super) colour: Colour,
    /// 0 for a stone that was set up.
    pub(super) ply: usize,
}

impl Stone {
    /// What is written on it.
    pub(super) fn number(&self) -> String {
        if self.ply == 0 { String::new() } else { self.ply.to_string() }
    }
}

impl GamePicture {
    /// The game as it stood when it ended.
    pub(crate) fn of(record: &GameRecord) -> Result<Self> {
        let (game, rule, size) = (record.game(), record.rule(), record.size());
        let verdict = record.replay()?;
        let details = Details::after(game.moves, game.set_up, rule, size, verdict);
        let moves = game.moves.len() - game.set_up;
        let played =
            verdict.ply.map_or(moves, |ply| ply - usize::from(verdict.reason == Reason::Occupied));
        Ok(Self {
            line: details.line.iter().filter_map(|stone| stone.point()).collect(),
            foul: details.foul.and_then(|foul| foul.point_on(size)),
            ..Self::after(record, played, &ending(verdict, details.foul, moves))?
        })
    }

    /// An undecided position, with what the search found in it.
    pub(crate) fn of_position(record: &GameRecord, finding: &Finding) -> Result<Self> {
        let (rule, ply, attacker) = (record.rule(), finding.ply, finding.attacker);
        let mut picture =
            Self::after(record, ply, &format!("{attacker} to play after move {ply}"))?;
        let imagined = |(index, played): (usize, &Move)| {
            let colour = if index % 2 == 0 { attacker } else { attacker.opponent() };
            Some(Stone { point: played.point()?, colour, ply: index + 1 })
        };
        picture.forced = finding.line().iter().enumerate().filter_map(imagined).collect();
        let prospect = match finding.prospect {
            Prospect::Win { length, .. } if finding.kind == Kind::Threes => {
                format!("forced win by threes in {length}:")
            }
            Prospect::Win { length, .. } => format!("forced win in {length}:"),
            Prospect::NoWin if finding.kind == Kind::Threes => {
                "no forced win by fours, nor by threes within the depth".into()
            }
            Prospect::NoWin => "no forced win by fours".into(),
            _ => "the search for a forced win ran out of nodes".into(),
        };
        picture.caption_points(&prospect, finding.line());
        if let Some((played, &first)) = finding.played.zip(finding.line().first())
            && played != first
        {
            let outcome = match finding.kept {
                Some(true) => ", which also wins",
                Some(false) => ", which missed the win",
                None => "",
            };
            picture.caption.push(format!("played instead: {played}{outcome}"));
            let point = played.point_on(record.size());
            picture.instead = point.map(|point| Stone { point, colour: attacker, ply: 0 });
        }

        let bound = if rule.has_fouls(attacker) { attacker } else { attacker.opponent() };
        let moves = &record.moves()[..record.set_up() + ply];
        let position = Position::after_set_up(moves, record.set_up(), rule, record.size())?;
        let fouls: Vec<_> = position.forbidden_points(bound)?.iter().map(|foul| foul.0).collect();
        if !fouls.is_empty() {
            picture.caption_points(&format!("forbidden to {bound}:"), &fouls);
        }
        let uncovered = fouls.iter().filter(|foul| !finding.line().contains(foul));
        picture.forbidden = uncovered.filter_map(|foul| foul.point()).collect();
        Ok(picture)
    }

    /// The stones after so many moves, and a caption that opens with `state`.
    fn after(record: &GameRecord, plies: usize, state: &str) -> Result<Self> {
        let (rule, size, set_up) = (record.rule(), record.size(), record.set_up());
        let stone = |(index, played): (usize, &Move)| {
            Some(Stone {
                point: played.point_on(size)?,
                colour: Colour::of_move(index),
                ply: (index + 1).saturating_sub(set_up),
            })
        };
        let mut caption = vec![format!("{rule}, {size}x{size}: {state}")];
        let facts = [("black ", record.black()), ("white ", record.white()), ("", record.date())];
        let stated = facts.iter().filter(|(_, fact)| !fact.is_empty());
        let shown: Vec<_> =
            stated.map(|(label, fact)| format!("{label}{}", printable(fact))).collect();
        if !shown.is_empty() {
            caption.push(shown.join(", "));
        }
        if record.replay()?.ply.is_none() {
            caption.extend(record.recorded().map(|recorded| match recorded.winner() {
                Some(winner) => format!("recorded result: {winner} wins"),
                None => "recorded result: draw".into(),
            }));
        }
        Ok(Self {
            size,
            stones: record.moves()[..set_up + plies].iter().enumerate().filter_map(stone).collect(),
            forced: Vec::new(),
            instead: None,
            forbidden: Vec::new(),
            line: Vec::new(),
            foul: None,
            caption,
        })
    }

    fn caption_points(&mut self, title: &str, points: &[Move]) {
        let mut lines = points.chunks(POINTS_A_LINE).map(move_string);
        let first = lines.next().map_or_else(|| title.into(), |first| format!("{title} {first}"));
        self.caption.push(first);
        self.caption.extend(lines);
    }
}

fn ending(verdict: Verdict, foul: Option<Move>, moves: usize) -> String {
    let place = foul
        .filter(|foul| foul.point().is_some())
        .map(|foul| format!(" at {foul}"))
        .unwrap_or_default();
    match (verdict.ply, verdict.winner) {
        (Some(0), Some(winner)) => format!("{winner} has won in the set-up ({})", verdict.reason),
        (Some(ply), Some(winner)) => {
            format!("{winner} wins on move {ply} ({}{place})", verdict.reason)
        }
        (Some(ply), None) => format!("the board is full on move {ply}"),
        (None, _) => format!("unfinished after move {moves}"),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use gridmill_io::GameFile;

    const GAMES: &str = "(;SZ[5]PB[<a&b>\x1b\u{ffff}];B[aa];W[ab];B[ba];W[bb];B[ca];W[];B[da];W[db];B[ea];W[eb])\
                         (;SZ[5];B[cc];W[cc])";

    fn picture(item: u64) -> Result<GamePicture> {
        let file = GameFile::of_bytes(GAMES.as_bytes());
        GamePicture::of(&file.record(Path::new("a.sgf").into(), item, &Default::default())?)
    }

    #[test]
    fn text_numbers_the_stones_and_marks_the_line_or_foul() {
        let text = picture(0).unwrap().text(false);
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(lines[1], " 5 [X1][X3][X5][X7][X9]");
        assert_eq!(lines[2], " 4  O2  O4   .  O8   .");
        assert!(text.contains("black wins on move 9 (five)") && !text.contains('\x1b'));
        let text = picture(1).unwrap().text(false);
        assert!(text.contains("!X1!") && text.contains("black wins on move 2 (occupied at c3)"));
        assert!(picture(2).is_err());
    }

    #[test]
    fn svg_draws_each_stone_and_escapes_names() {
        let svg = picture(0).unwrap().svg();
        assert_eq!((svg.matches("<circle").count(), svg.matches("<line").count()), (8, 1));
        assert!(svg.contains("&lt;a&amp;b&gt;") && !svg.contains(['\x1b', '\u{ffff}']));
    }
}
