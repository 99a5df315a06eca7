//! Plays each game of some files move by move, and tells when black first had a forbidden point.
//!
//!     cargo run --example step_through_games [PATH]

use gridmill::game::Colour;
use gridmill::read::{GameOptions, GameRecord, Inputs};

fn main() -> gridmill::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("datasets/games".into());
    for game in Inputs::new([path]).games(&GameOptions::default())? {
        match game {
            Ok(game) => describe(&game)?,
            // One bad record does not end the others.
            Err(error) => eprintln!("{error}"),
        }
    }
    Ok(())
}

fn describe(game: &GameRecord) -> gridmill::Result<()> {
    print!("{} {} ({}): ", game.path().display(), game.item(), game.rule());
    let mut position = game.start()?;
    let mut has_had_one = false;
    for (ply, &played) in (1..).zip(&game.moves()[game.set_up()..]) {
        position.play(played)?;
        if position.is_decided() {
            break;
        }
        let forbidden = position.forbidden_points(Colour::Black)?;
        if let Some((point, foul)) = forbidden.first().filter(|_| !has_had_one) {
            print!("{point} is a {foul} after move {ply}; ");
            has_had_one = true;
        }
    }
    println!("{}", position.verdict().reason);
    Ok(())
}
