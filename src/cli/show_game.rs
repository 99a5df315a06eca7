//! What `gridmill show` draws of a game.

use std::path::Path;

use gridmill_core::solve::forced::{DEFAULT_NODES, GameSearch};
use gridmill_io::GameRecord;
use gridmill_io::bytes::extension;
use gridmill_io::output::Output;

use crate::batch::Control;
use crate::picture::game::GamePicture;
use crate::{Error, Result};

#[derive(Clone, clap::Args)]
pub(super) struct GameArgs {
    /// Draw a game after so many moves, with the forced win and the forbidden points
    #[arg(long, value_name = "N")]
    ply: Option<usize>,
    /// Give up on the forced win after searching this many positions [default: as in forced]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Whether the job is `forced`, which without a ply takes the last undecided position.
    #[arg(skip)]
    is_forced: bool,
    #[arg(skip)]
    control: Control,
}

impl GameArgs {
    /// These flags with what the rest of the command says.
    pub(super) fn in_run(&self, is_forced: bool, control: &Control) -> Self {
        Self { is_forced, control: control.clone(), ..self.clone() }
    }

    /// Whether a flag is given that only a game can take.
    pub(super) fn needs_game(&self) -> bool {
        self.ply.is_some() || self.nodes.is_some()
    }

    pub(super) fn draw(
        &self,
        record: &GameRecord,
        output_name: &Path,
        output: &Output,
    ) -> Result<Vec<u8>> {
        let is_coloured = output.is_terminal() && std::env::var_os("NO_COLOR").is_none();
        match extension(output_name).as_str() {
            "svg" => Ok(self.picture(record)?.svg().into()),
            "" | "txt" => Ok(self.picture(record)?.text(is_coloured).into()),
            _ => Err(Error::usage("a game is drawn as .svg or .txt")),
        }
    }

    fn picture(&self, record: &GameRecord) -> Result<GamePicture> {
        if self.ply.is_none() && !self.is_forced {
            return GamePicture::of(record);
        }
        let nodes = self.nodes.unwrap_or(DEFAULT_NODES);
        let search =
            GameSearch::new(record.moves(), record.set_up(), record.rule(), record.size(), nodes)?
                .stop_on(self.control.cancel_flag());
        let last = record.replay()?.ply.unwrap_or(record.moves().len() - record.set_up());
        let ply = self.ply.or(search.plies().last()).unwrap_or(last);
        if search.plies().contains(&ply) {
            GamePicture::of_position(record, &search.at(ply)?)
        } else if ply == last {
            GamePicture::of(record)
        } else {
            Err(Error::usage(format!("there is no ply {ply}: the game ends at ply {last}")))
        }
    }
}
