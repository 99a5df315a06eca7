use std::collections::HashSet;

use gridmill_core::solve::forced;
use gridmill_core::solve::referee::{Details, reference};

use super::*;

#[test]
fn games_without_a_rule_end_as_planned_and_in_every_way() {
    let (mut endings, mut directions, mut overlines) = (HashSet::new(), HashSet::new(), 0);
    for index in 0..3000 {
        let size = 5 + index as usize % 28;
        let Planned { moves, verdict, .. } = Terms { size: size as u8, rule: None }.game(7, index);
        assert_eq!(reference::replay(&moves, Rule::Standard, size), Ok(verdict), "{moves:?}");
        endings.insert((verdict.winner, verdict.reason));
        overlines += usize::from(reference::replay(&moves, Rule::Freestyle, size) != Ok(verdict));
        if let [first, second, ..] =
            Details::after(&moves, 0, Rule::Standard, size, verdict).line[..]
        {
            let ([row, col], [next_row, next_col]) = (first.one_based(), second.one_based());
            directions.insert((row.cmp(&next_row), col.cmp(&next_col)));
        }
    }
    assert_eq!((endings.len(), directions.len()), (4, 4));
    assert!(overlines > 100);
}

#[test]
fn games_under_a_rule_have_its_fouls_and_the_planted_wins() {
    for &rule in Rule::ALL {
        let (mut reasons, mut lengths) = (HashSet::new(), HashSet::new());
        for index in 0..400 {
            let size = [15, 15, 5, 9, 32][index as usize % 5];
            let game = Terms { size: size as u8, rule: Some(rule) }.game(3, index);
            assert_eq!(
                reference::replay(&game.moves, rule, size),
                Ok(game.verdict),
                "{rule} {:?}",
                game.moves
            );
            reasons.insert(game.verdict.reason);
            if let Some(length) = game.forced_length.filter(|_| size < 32) {
                let found = forced::reference::length(&game.moves, rule, size);
                assert_eq!(found, Ok(Some(length)), "{rule} {size} {:?}", game.moves);
                lengths.insert(length);
            }
        }
        let fouls = [Reason::DoubleThree, Reason::DoubleFour, Reason::Overline];
        let expected = [rule.has_fouls(Colour::Black), rule == Rule::Renju, rule == Rule::Renju];
        assert_eq!(fouls.map(|foul| reasons.contains(&foul)), expected, "{rule}");
        assert_eq!(lengths.len(), ladder::MOST_LINKS + 2, "{rule}");
    }
}
