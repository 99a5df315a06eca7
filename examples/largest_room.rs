//! Opens a robot's map, and gives its largest free rectangle in cells and in metres.
//!
//!     cargo run --example largest_room [MAP]

use gridmill::read::{GridOptions, Inputs};

fn main() -> gridmill::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("datasets/grids/office.yaml".into());
    let map = Inputs::new([path]).grid(0, &GridOptions::default())?;
    let room = gridmill::rect::largest(map.grid());
    // A large grid is solved where it lies, so its file must not have changed meanwhile.
    map.verify()?;

    let Some(room) = room else {
        println!("no cell is free");
        return Ok(());
    };
    println!("{}x{} cells at row {}, column {}", room.height, room.width, room.top, room.left);
    if let Some(georef) = map.georef() {
        let [left, top] = georef.corner(room.top, room.left);
        let [right, bottom] = georef.corner(room.top + room.height, room.left + room.width);
        println!("from ({left:.2}, {top:.2}) to ({right:.2}, {bottom:.2}) on the map");
    }
    Ok(())
}
