//! Makes font files from the tables of others, as the OpenType specification lays them out.

use std::collections::BTreeMap;

pub type Tables = BTreeMap<[u8; 4], Vec<u8>>;

/// The glyph of the letter I in DejaVu Sans. It has four points, of which the middle two are on the right.
const LETTER_I: usize = 44;

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

pub fn tables_of(font: &[u8]) -> Tables {
    let font = skrifa::FontRef::new(font).unwrap();
    let tags = font.table_directory().table_records().iter().map(|record| record.tag());
    tags.map(|tag| (tag.to_be_bytes(), font.table_data(tag).unwrap().as_bytes().into())).collect()
}

/// Writes a font that will lie `start` bytes into its file.
pub fn font(tables: &Tables, start: usize) -> Vec<u8> {
    let (mut directory, mut data) = (words(&[1, 0, tables.len() as u16, 0, 0, 0]), Vec::new());
    for (tag, table) in tables {
        let offset = start + 12 + 16 * tables.len() + data.len();
        directory.extend([*tag, [0; 4], (offset as u32).to_be_bytes(), (table.len() as u32).to_be_bytes()].concat());
        data.extend(table);
        data.resize(data.len().next_multiple_of(4), 0);
    }
    [directory, data].concat()
}

pub fn collection(fonts: [&[u8]; 2]) -> Vec<u8> {
    let first = font(&tables_of(fonts[0]), 20);
    let second = font(&tables_of(fonts[1]), 20 + first.len());
    let offsets = [20, 20 + first.len() as u32].map(u32::to_be_bytes).concat();
    [b"ttcf".into(), words(&[1, 0, 0, 2]), offsets, first, second].concat()
}

/// DejaVu Sans with an axis `wght` from 400 to 900, along which the I grows from 202 units wide to 402. Its instance
/// "Heavy" lies at 900.
pub fn variable() -> Vec<u8> {
    let mut tables = tables_of(dejavu::sans::regular());
    let axis = [b"wght".into(), words(&[400, 0, 400, 0, 900, 0, 0, 256])].concat();
    tables.insert(*b"fvar", [words(&[1, 0, 16, 2, 1, 20, 1, 8]), axis, words(&[256, 0, 900, 0])].concat());
    let name: Vec<u16> = "Heavy".encode_utf16().collect();
    tables.insert(*b"name", words(&[&[0, 1, 18, 3, 1, 0x409, 256, 10, 0], &name[..]].concat()));

    // All points; then eight x as words, four of them for the phantom points; then eight zeros for y.
    let deltas = [vec![0, 0x47], words(&[0, 200, 200, 0, 0, 0, 0, 0]), vec![0x87, 0]].concat();
    let glyph = [words(&[1, 10, deltas.len() as u16, 0xa000, 0x4000]), deltas].concat();
    let count = u16::from_be_bytes([tables[b"maxp"][4], tables[b"maxp"][5]]);
    let offsets: Vec<u16> =
        (0..=count.into()).map(|id| if id > LETTER_I { glyph.len() as u16 / 2 } else { 0 }).collect();
    let start = 20 + 2 * offsets.len() as u16;
    tables.insert(*b"gvar", [words(&[1, 0, 1, 0, 0, start, count, 0, 0, start]), words(&offsets), glyph].concat());
    font(&tables, 0)
}
