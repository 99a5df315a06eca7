//! What a format does not keep of the games that are written in it.

use gridmill_core::game::{Game, GameHeader, Rule};
use gridmill_io::games::Encoder;

/// A fact that is lost or changed, of which the user hears once.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loss {
    /// `--rule` replaces the rule that the record states.
    Relabelled {
        stated: Rule,
        written: Rule,
    },
    /// The output will be read back under another rule than this.
    Rule(Rule),
    Size(u8),
    Names,
}

impl Loss {
    /// All that is lost when a game that was read with the header `read` is written.
    pub(super) fn all_of(
        read: GameHeader,
        written: Game,
        encoder: &Encoder,
    ) -> impl Iterator<Item = Self> {
        let header = written.header;
        let stated = read.rule.filter(|_| !read.rule_is_assumed);
        let relabelled = stated.zip(header.rule).filter(|(stated, written)| stated != written);
        let rule = header.rule.unwrap_or_default();
        let has_names =
            written.notes.is_some_and(|notes| !notes.black.is_empty() || !notes.white.is_empty());
        let losses = [
            relabelled.map(|(stated, written)| Self::Relabelled { stated, written }),
            ((encoder.stored_rule)(header).unwrap_or_default() != rule).then_some(Self::Rule(rule)),
            encoder
                .assumed_size
                .filter(|&assumed| assumed != header.size)
                .map(|_| Self::Size(header.size)),
            (has_names && !encoder.keeps_notes).then_some(Self::Names),
        ];
        losses.into_iter().flatten()
    }

    pub(super) fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    pub(super) fn warning(self) -> String {
        match self {
            Self::Relabelled { stated, written } => {
                format!(
                    "--rule relabels games that state {stated} as {written}, which may change their verdicts"
                )
            }
            Self::Rule(rule) => {
                format!("the output does not keep the rule; read it with --rule {rule}")
            }
            Self::Size(size) => {
                format!("the output does not keep the board size; read it with --size {size}")
            }
            Self::Names => "the output does not keep the players' names; SGF does".into(),
        }
    }
}
