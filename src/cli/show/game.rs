//! What `gridmill show` draws of a game.

use std::path::Path;
use std::sync::Arc;

use gridmill_io::bytes::extension;
use gridmill_io::output::Output;
use gridmill_io::{GameFile, GameRecord};

use crate::batch::{Control, ForcedOptions, Job};
use crate::options::Field;
use crate::picture::game::GamePicture;
use crate::{Error, Result};

/// What is to be drawn of a game.
pub(super) struct GameDrawing {
    options: ForcedOptions,
    ply: Option<usize>,
    /// Whether the job is `forced`, which without a ply takes the last undecided position.
    is_forced: bool,
}

impl GameDrawing {
    pub(super) fn new(job: Job, ply: Option<usize>) -> Result<Self> {
        job.validate()?;
        let (options, is_forced) = match job {
            Job::Forced(options) => (options, true),
            Job::Omok(omok) => (ForcedOptions { games: omok.games, ..Default::default() }, false),
            _ => return Err(Error::usage("this job draws a grid, not a game")),
        };
        Ok(Self { options, ply, is_forced })
    }

    /// Reads one game of a file.
    pub(super) fn record(&self, file: GameFile, path: Arc<Path>, item: u64) -> Result<GameRecord> {
        file.record(path, item, &self.options.games)
    }

    pub(super) fn draw(
        &self,
        record: &GameRecord,
        output_name: &Path,
        output: &Output,
        control: &Control,
    ) -> Result<Vec<u8>> {
        let is_coloured = output.is_terminal() && std::env::var_os("NO_COLOR").is_none();
        match extension(output_name).as_str() {
            "svg" => Ok(self.picture(record, control)?.svg().into()),
            "" | "txt" => Ok(self.picture(record, control)?.text(is_coloured).into()),
            _ => Err(Error::usage("a game is drawn as .svg or .txt")),
        }
    }

    fn picture(&self, record: &GameRecord, control: &Control) -> Result<GamePicture> {
        if self.ply.is_none() && !self.is_forced {
            return GamePicture::of(record);
        }
        let search =
            self.options.search(record.moves(), record.set_up(), record.rule(), record.size())?;
        let search = search.stop_on(control.cancel_flag());
        let last = record.replay()?.ply.unwrap_or(record.moves().len() - record.set_up());
        let ply = self.ply.or(search.plies().last()).unwrap_or(last);
        if search.plies().contains(&ply) {
            let finding = search.at(ply)?;
            // Only a listing tells whether the move played kept the win.
            let listed = if finding.length() > 0 { search.list(ply..ply + 1)?.pop() } else { None };
            GamePicture::of_position(record, &listed.unwrap_or(finding))
        } else if ply == last {
            GamePicture::of(record)
        } else {
            Err(Error::usage(format!("there is no ply {ply}: the game ends at ply {last}")))
        }
    }
}
