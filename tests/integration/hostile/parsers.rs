//! Mangles real texts for the two parsers of our own: that of phrases, and that of constraints.

use super::{Dice, PANIC, search};
use crate::common::{entries, files_with_extension, in_repository};
use simrun::Interpreter;

const SPLINTERS: &str = r#"( ) [ ] { } #{ ${ ` " ' /* */ // \ . .. ..= .5 , ; : :: = += /= / < == => | || ! ? ?. - # é € 𝄞 “ 1e999 0x 1_ 9223372036854775808
    let fn if switch break in this global import as yes no help interaction func vol(1) image vertex( pixel(1, mass limit speed link under on
    body scalar vector constraint space relative unit outer cross dot -> inf eps .position .angularVel .z"#;

fn corpus() -> Vec<String> {
    let folders = entries(&in_repository("tests/scenes"))
        .into_iter()
        .chain(["scripts", "stdlib", "tests/errors"].map(in_repository));
    let files = folders.flat_map(|folder| files_with_extension(&folder, "rhai"));
    files.map(|file| std::fs::read_to_string(file).unwrap()).collect()
}

/// Cuts between words and signs, so that most changes get past the lexer.
fn pieces(text: &str) -> Vec<&str> {
    let parts = text.split_inclusive(|letter: char| !letter.is_alphanumeric());
    let parts = parts.flat_map(|part| {
        <[&str; 2]>::from(part.split_at(part.trim_end_matches(|sign: char| !sign.is_alphanumeric()).len()))
    });
    parts.filter(|part| !part.is_empty()).collect()
}

fn mangle(dice: &mut Dice, text: &str, donors: &[String]) -> String {
    let splinters: Vec<&str> = SPLINTERS.split_whitespace().chain(["\n", " ", "\u{a0}", "\0", "\r"]).collect();
    let (mut parts, donor) = (pieces(text), pieces(dice.pick(donors).as_str()));
    for _ in 0..=dice.below(4) {
        let at = dice.below(parts.len() + 1);
        let (end, from) = (parts.len().min(at + 1 + dice.below(4)), dice.below(donor.len()));
        let graft = &donor[from..donor.len().min(from + 1 + dice.below(8))];
        match dice.below(16) {
            0..3 => drop(parts.drain(at..end)),
            3..7 => drop(parts.splice(at..at, [*dice.pick(&splinters), " "])),
            7..9 => drop(parts.splice(at..end, [*dice.pick(&splinters)])),
            9..11 => drop(parts.splice(at..at, graft.iter().copied())),
            11..13 => drop(parts.splice(at..end, graft.iter().copied())),
            13 => parts[at..end].reverse(),
            14 => parts.truncate(at),
            _ => drop(parts.splice(at..at, parts[at..end].repeat(*dice.pick(&[2, 2, 3, 70, 300, 3000])))),
        }
    }
    parts.concat()
}

/// Tries a hundred texts for each seed.
fn fuzz(usual: u64, mut text: impl FnMut(&mut Dice) -> String) {
    search(usual, |dice| {
        let mut simrun = Interpreter::new();
        (0..100).map(|_| text(dice)).try_for_each(|code| match simrun.eval(&code) {
            Err(error) if error.to_string().contains(PANIC) => {
                Err(format!("{error}\n{:?}", &code[..code.floor_char_boundary(2000)]))
            }
            _ => Ok(()),
        })
    });
}

#[test]
fn a_mangled_scene_compiles_or_is_refused() {
    let scenes = corpus();
    fuzz(40, |dice| {
        let lines: Vec<&str> = dice.pick(&scenes).lines().collect();
        let at = dice.below(lines.len());
        let part = if dice.below(8) == 0 { 0..lines.len() } else { at..lines.len().min(at + 3) };
        // All of it is compiled, and none of it runs.
        format!("return; {}", mangle(dice, &lines[part].join("\n"), &scenes))
    });
}

#[test]
fn a_mangled_constraint_compiles_or_is_refused() {
    let scenes = corpus();
    let quoted = scenes.iter().flat_map(|scene| scene.split(['`', '"']));
    let texts: Vec<String> =
        quoted.filter(|text| text.contains("body ") && text.contains("constraint ")).map(String::from).collect();
    assert!(texts.len() > 20);
    fuzz(40, |dice| {
        let text = dice.pick(&texts);
        let escaped: String =
            mangle(dice, text, &texts).chars().map(|letter| format!("\\U{:08x}", u32::from(letter))).collect();
        format!("let c = constraint(\"{escaped}\"); describe(c); remove(c);")
    });
}
