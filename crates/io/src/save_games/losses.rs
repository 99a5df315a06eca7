//! What a format does not keep of a game. A loss that changes an answer needs `--force`.

use std::path::Path;

use gridmill_core::game::{Game, GameHeader, Notes, Rule, check_decoded};
use gridmill_core::solve::referee::{Verdict, replay_after};

use crate::games::{Encoder, GameOptions, Keeps, Layout};
use crate::{Error, Result};

/// A fact that is lost or changed, of which the user hears once.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loss {
    /// `--rule` replaces the rule that the record states.
    Relabelled {
        stated: Rule,
        written: Rule,
    },
    /// The output will not be read back under this rule.
    Rule(Rule),
    Size(u8),
    Result,
    Annotations,
    Notes,
}

impl Loss {
    /// Adds it unless one of its kind is there, and tells whether it did.
    pub(super) fn add_once(self, losses: &mut Vec<Self>) -> bool {
        let kind = std::mem::discriminant(&self);
        let is_new = !losses.iter().any(|known| std::mem::discriminant(known) == kind);
        losses.extend(is_new.then_some(self));
        is_new
    }

    pub(super) fn warning(self) -> String {
        let lost = match self {
            Self::Relabelled { stated, written } => {
                return format!(
                    "--rule relabels games that state {stated} as {written}, which may change their verdicts"
                );
            }
            Self::Rule(rule) => format!("the rule, and must be read with --rule {rule}"),
            Self::Size(size) => format!("the board size, and must be read with --size {size}"),
            Self::Result => "the recorded result".into(),
            Self::Annotations => "variations and comments".into(),
            Self::Notes => "all of the players, date and event".into(),
        };
        format!("the output does not keep {lost}")
    }
}

/// Where and how games are written.
pub struct GameTarget<'a> {
    pub encoder: &'static Encoder,
    /// The file's name without a suffix of compression. A folder with a file for each game has none.
    pub name: Option<&'a Path>,
    pub options: &'a GameOptions,
    /// Whether games are written in spite of a loss.
    pub force: bool,
    /// Whether games that repeat an earlier one are dropped.
    pub unique: bool,
    /// Whether a bad game is left out, rather than the end of the writing.
    pub keep_going: bool,
}

impl GameTarget<'_> {
    /// The game as it is to be written, or `None` if it is no training data for want of a result.
    /// Adds what is lost of it to `losses`.
    pub(super) fn fit<'g>(
        &self,
        read: Game<'g>,
        losses: &mut Vec<Loss>,
    ) -> Result<Option<Game<'g>>> {
        let (rule, size) = self.options.terms(read);
        let mut header = GameHeader {
            rule: self.options.rule.or(read.header.rule),
            ..read.header.with_size(size as u8)
        };
        let is_training = self.encoder.keeps == Keeps::TrainingData;
        // The output may give a rule to a game that has none. The one assumed must then be harmless.
        let gains_rule =
            header.rule.is_none() && (is_training || self.read_back(header).rule.is_some());
        if !self.force {
            self.options.check_size_of(read)?;
            if gains_rule || header.may_be_renju {
                self.options.checked_terms(read)?;
            }
        }
        if gains_rule {
            header.rule = Some(rule);
        }
        let mut game = Game { header, ..read };
        if is_training {
            game.header.recorded = verdict(game, rule)?.checked_result(header)?;
            if game.header.recorded.is_none() {
                return Ok(None);
            }
        }
        self.for_each_loss(read.header, game, |loss, changes_answer| {
            if changes_answer && !self.force {
                let warning = loss.warning();
                return Err(Error::usage(format!(
                    "{warning}; choose another format, or give --force"
                )));
            }
            loss.add_once(losses);
            Ok(())
        })?;
        Ok(Some(game))
    }

    fn read_back(&self, header: GameHeader) -> GameHeader {
        match (self.name, self.encoder.layout) {
            (None, Layout::OneGameAFile(name_of)) => {
                (self.encoder.read_back)(header, name_of(0, header.recorded).as_ref())
            }
            (name, _) => (self.encoder.read_back)(header, name.unwrap_or("".as_ref())),
        }
    }

    /// Tells `lose` of each loss from a game that was read with the header `read`, and whether the
    /// input and the output would then give different answers.
    fn for_each_loss(
        &self,
        read: GameHeader,
        game: Game,
        mut lose: impl FnMut(Loss, bool) -> Result<()>,
    ) -> Result<()> {
        let (header, back) = (game.header, self.read_back(game.header));
        let (rule, rule_back) = (header.rule.unwrap_or_default(), back.rule.unwrap_or_default());
        if let Some(stated) = read.rule.filter(|&stated| stated != rule && !read.rule_is_assumed) {
            lose(Loss::Relabelled { stated, written: rule }, false)?;
        }
        // A rule or size that only a flag gave needs that flag for the input and the output alike.
        if rule_back != rule {
            lose(Loss::Rule(rule), rule_back != read.rule.unwrap_or_default())?;
        } else if back.rule.is_none()
            && read.rule.is_some()
            && verdict(game, rule)? != verdict(game, Rule::Freestyle)?
        {
            lose(Loss::Rule(rule), true)?;
        }
        if back.size != header.size {
            lose(Loss::Size(header.size), back.size != read.size)?;
        } else if (Game { header: back, ..game }).stone_beyond_usual_size().is_some() {
            lose(Loss::Size(header.size), !read.may_be_larger)?;
        }
        if back.recorded != header.recorded {
            let by_moves = verdict(game, rule)?.result_or(None);
            let differs = |recorded: Option<_>| recorded.is_some() && recorded != by_moves;
            lose(Loss::Result, differs(back.recorded) || differs(header.recorded))?;
        }
        let no_notes = Notes::default();
        let notes @ Notes { black, white, date, event, sgf_tree } = game.notes.unwrap_or(&no_notes);
        let keeps = self.encoder.keeps;
        if header.is_annotated && (keeps != Keeps::Everything || sgf_tree.is_empty()) {
            lose(Loss::Annotations, keeps != Keeps::TrainingData)?;
        }
        match keeps {
            Keeps::Players | Keeps::Everything if !self.force => notes.check_decoded()?,
            Keeps::Moves if [black, white, date, event].iter().any(|text| !text.is_empty()) => {
                lose(Loss::Notes, false)?
            }
            _ => {}
        }
        match keeps {
            Keeps::Everything if !self.force => check_decoded(sgf_tree),
            Keeps::Players if !date.is_empty() => lose(Loss::Notes, false),
            _ => Ok(()),
        }
    }
}

fn verdict(game: Game, rule: Rule) -> Result<Verdict> {
    replay_after(game.moves, game.set_up, rule, game.header.size.into())
}
