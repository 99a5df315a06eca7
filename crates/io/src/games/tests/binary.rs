use super::*;

/// Renju on 15x15, won by the side to move after `h8`.
fn binpack_game(records: &[u16], total: u32) -> Vec<u8> {
    let first = 15 | 4 << 5 | 2 << 8 | total << 12 | 1 << 22;
    let mut bytes = [first, (records.len() as u32) << 14].map(u32::to_le_bytes).concat();
    bytes.extend((7u16 * 32 + 7).to_le_bytes());
    bytes.extend(records.iter().flat_map(|&record| u32::from(record).to_le_bytes()));
    bytes
}

fn record(x: u16, y: u16, flags: u16) -> u16 {
    (x * 32 + y) << 6 | flags
}

#[test]
fn binpack_plays_the_first_of_each_set_of_alternatives() {
    let game =
        binpack_game(&[record(0, 1, 1), record(5, 5, 2), record(0, 0, 11), record(14, 2, 3)], 4);
    assert_eq!(read("a.binpack", &game), ["renju 15 white: h8 a2 pass o3"]);
    assert_eq!(format_of("a.dat", &game), None);
}

#[test]
fn damage_costs_one_row_and_reading_goes_on() {
    // Freestyle on 20x20, lost by the side to move, with colours in bit 10.
    let position =
        [2 << 2 | 20 << 11, (19 * 32) << 3, 33, 1024 + 66].map(u16::to_le_bytes).concat();
    for (name, sound, expected) in [
        ("a.bin", position, "freestyle 20 white: b2 c3 t1"),
        ("a.binpack", binpack_game(&[record(0, 1, 3)], 2), "renju 15 white: h8 a2"),
    ] {
        let many = sound.repeat(100_000);
        let found = read(name, [&many[..], &[0; 777], &many, &sound[..5]].concat());
        assert!(found[100_000].starts_with(&format!("byte {}: not a sound", many.len())));
        assert!(found[200_001].ends_with("the file ends within it"));
        assert_eq!(found.iter().filter(|game| *game == expected).count(), found.len() - 2);
    }
}

#[test]
fn pos_has_a_byte_for_each_move() {
    assert_eq!(read("a.POS", [2, 112, 16 + 15]), ["- 15 -: h8 c2"]);
    assert_eq!(read("a.pos", [2, 112, 225]), ["byte 2: 225 is no point of a 15x15 board"]);
    assert_eq!(
        read("a.pos", [2, 112]),
        ["byte 2: a .pos file with a count of 2 has 3 bytes, but this has 2"]
    );
}

const RENLIB: &[u8] = b"\xffRenLib\xff\x03\x04\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";

#[test]
fn renlib_has_a_game_for_each_leaf() {
    let nodes: [&[u8]; 7] = [
        b"\x00\x00",
        b"\x78\x08title\x08body\0\0",
        b"\x68\xa0ol\xe4 ",
        b"\x01\xc1\x00\x01A\0",
        b"\x00\x00",
        b"\xef\x40",
        b"\x69\x42",
    ];
    let file = [RENLIB, &nodes.concat()].concat();
    let expected = ["- 15 -: h8 h9 a15", "- 15 -: h8 h9 pass o1", "- 15 -: h8"];
    assert_eq!(read("a", &file), expected);
    assert_eq!(read("old.lib", &file[22..]), expected);
    assert_eq!(
        read("a", &file[..file.len() - 1])[2],
        "byte 53: the file is cut short within the tree"
    );
    assert_eq!(
        read("a.lib", b"\x78\x00\x70\xc0\x79\x40"),
        ["byte 2: a move lies off the board", "- 15 -: h8 i8"]
    );
    assert_eq!(
        read("a.lib", b"\x78\x00".repeat(2000)),
        ["byte 2048: a line is past the limit of 1024 nodes"]
    );
    assert_eq!(format_of("a.lib", "!<arch>\n"), None);
}
