//! Checks the glyphs that a line gets against those that Unicode encodes for the same forms.

use super::*;
use crate::canvas::FontFile;

fn font(bytes: &[u8]) -> Font {
    FontFile::new(bytes.into()).unwrap().select(None, &[]).unwrap()
}

fn ids(text: &str, font: Option<&Font>) -> Vec<GlyphId> {
    Line::new(text, font, 20.0).glyphs.iter().map(|glyph| glyph.id).collect()
}

fn nominal(characters: &str, font: &Font) -> Vec<GlyphId> {
    characters.chars().map(|character| font.0.charmap().map_unicode(character).unwrap()).collect()
}

#[test]
fn a_font_of_the_script_has_ligatures_kerning_and_marks() {
    let sans = font(dejavu::sans::regular());
    assert_eq!(ids("fi", Some(&sans)), nominal("\u{fb01}", &sans));
    assert_eq!(ids("e\u{301}", Some(&sans)), nominal("é", &sans));
    let width = |text| Line::new(text, Some(&sans), 100.0).width;
    assert!(width("AV") < width("A") + width("V") - 5.0);

    let accent_over = |text| Line::new(text, Some(&sans), 100.0).glyphs[1].position;
    assert!(accent_over("X\u{301}")[1] > accent_over("x\u{301}")[1] + 10.0);
    assert_eq!(width("X\u{301}"), width("X"));
}

#[test]
fn latin_in_the_built_in_font_is_set_letter_by_letter() {
    let text = "fi AV x\u{304} αβ Жж ½";
    assert_eq!(ids(text, None), nominal(text, Font::built_in()));
    assert!((width("AV", 100.0) - width("A", 100.0) - width("V", 100.0)).abs() < 1e-4);
}

#[test]
fn arabic_letters_join_from_right_to_left() {
    // Seen, lam, alef and meem become an unjoined meem, a final lam-alef and an initial seen.
    assert_eq!(ids("\u{633}\u{644}\u{627}\u{645}", None), nominal("\u{645}\u{fefc}\u{feb3}", Font::built_in()));
}

#[test]
fn mixed_directions_are_ordered_and_brackets_mirrored() {
    let sans = Font::built_in();
    assert_eq!(ids("a \u{5d0}\u{5d1} 12 \u{5d2} b", None), nominal("a \u{5d2} 12 \u{5d1}\u{5d0} b", sans));
    assert_eq!(ids("\u{5d0} (ab) \u{5d1}!", None), nominal("!\u{5d1} (ab) \u{5d0}", sans));
}

#[test]
fn what_a_font_lacks_is_shaped_in_the_built_in_one() {
    let (serif, sans) = (font(dejavu::serif::regular()), Font::built_in());
    let text = "a \u{628}\u{628} \u{5d0} b";
    let expected = [("a ", &serif), ("\u{5d0}", sans), (" ", &serif), ("\u{fe90}\u{fe91}", sans), (" b", &serif)];
    assert_eq!(ids(text, Some(&serif)), expected.map(|(part, font)| nominal(part, font)).concat());
    assert_eq!(ids("\u{4e2d}", Some(&serif)), [GlyphId::NOTDEF]);
    assert!(ids("", Some(&serif)).is_empty());
}
