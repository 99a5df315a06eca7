//! A game as it stood when it ended, ready to be drawn as SVG or text.

use crate::Result;
use crate::game::{Colour, Move};
use crate::read::GameRecord;
use crate::solve::referee::{Details, Reason, Verdict};
use crate::support::escape::printable;

pub(crate) struct GamePicture {
    pub(super) size: usize,
    /// In the order played, up to the deciding move.
    pub(super) stones: Vec<Stone>,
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

impl GamePicture {
    pub(crate) fn of(record: &GameRecord) -> Result<Self> {
        let (game, rule, size) = (record.game(), record.rule(), record.size());
        let verdict = record.replay()?;
        let details = Details::after(game.moves, game.set_up, rule, size, verdict);
        let played = verdict.ply.map_or(game.moves.len(), |ply| {
            game.set_up + ply - usize::from(verdict.reason == Reason::Occupied)
        });
        let stone = |(index, played): (usize, &Move)| {
            Some(Stone {
                point: played.point_on(size)?,
                colour: Colour::of_move(index),
                ply: (index + 1).saturating_sub(game.set_up),
            })
        };
        let mut caption = vec![format!(
            "{rule}, {size}x{size}: {}",
            ending(verdict, details.foul, game.moves.len() - game.set_up)
        )];
        if let Some(notes) = game.notes {
            let facts = [("black ", &notes.black), ("white ", &notes.white), ("", &notes.date)];
            let stated = facts.iter().filter(|(_, fact)| !fact.is_empty());
            let shown: Vec<_> =
                stated.map(|(label, fact)| format!("{label}{}", printable(fact))).collect();
            caption.extend((!shown.is_empty()).then(|| shown.join(", ")));
        }
        Ok(Self {
            size,
            stones: game.moves[..played].iter().enumerate().filter_map(stone).collect(),
            line: details.line.iter().filter_map(|stone| stone.point()).collect(),
            foul: details.foul.and_then(|foul| foul.point_on(size)),
            caption,
        })
    }
}

fn ending(verdict: Verdict, foul: Option<Move>, moves: usize) -> String {
    let place = foul
        .filter(|foul| foul.point().is_some())
        .map(|foul| format!(" at {foul}"))
        .unwrap_or_default();
    match (verdict.ply, verdict.winner) {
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
    use crate::read::GameFile;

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
        assert_eq!(lines[1], " 1 [X1][X3][X5][X7][X9]");
        assert_eq!(lines[2], " 2  O2  O4   .  O8   .");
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
