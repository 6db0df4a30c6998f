//! `text` with font files, without its halo, and on a picture.

mod writer;

use crate::common::Scratch;

/// `ink(string, options)` gives the area that a text covers, in units of a font whose em has 2048.
const INK: &str = r#"
    fn written(string, options) { text(picture(400, 300, "transparent"), string, 10, 0, #{ size: 256, halo: false } + options) }
    fn ink(string, options) { written(string, options).mean.a * 400 * 300 * 64 }"#;

#[test]
fn a_frame_shows_the_font_and_the_halo_that_are_asked_for() {
    let scratch = Scratch::default();
    scratch.write("in/bold.ttf", dejavu::sans::bold());
    let draw = |options: &str| {
        let code = format!(
            "background(\"gray\"); fn F3() {{ text(\"I\", 10, 0, #{{ size: 128, color: \"white\", {options} }}); }}"
        );
        scratch.write("in/scene.rhai", code + "run(2);");
        scratch.run(&["in/scene.rhai", "--size", "80x160", "--out", "a.png", "--quiet"]).succeeds();
        let levels: Vec<f64> =
            scratch.picture("a.png").pixels().map(|pixel| (f64::from(pixel[0]) - 128.0) / 127.0).collect();
        (levels.iter().sum::<f64>() * 256.0 / 1493.0, levels.iter().any(|&level| level < 0.0))
    };
    // The I is a bar 1493 units high. It is 202 units wide, or 385 in the bold font.
    for (options, stem) in [("halo: false", 202.0), ("halo: false, font: \"bold.ttf\"", 385.0)] {
        let (found, has_halo) = draw(options);
        assert!((found - stem).abs() < 4.0 && !has_halo, "{options}: {found}");
    }
    assert!(draw("").1 && draw("font: \"bold.ttf\"").1);
}

#[test]
fn faces_and_axes_are_chosen_by_name() {
    let scratch = Scratch::default();
    scratch.write("both.ttc", writer::collection([dejavu::sans::regular(), dejavu::sans::bold()]));
    scratch.write("variable.ttf", writer::variable());
    let code = r#"
        for trial in [[#{}, 202], [#{ face: "bold" }, 385], [#{ face: "DejaVu Sans Bold" }, 385]] {
            assert_near(ink("I", #{ font: "both.ttc" } + trial[0]) / 1493, trial[1], 3, `${trial}`);
        }
        for trial in [[#{}, 202], [#{ axes: #{ wght: 650 } }, 302], [#{ axes: #{ wght: 1e300 } }, 402], [#{ face: "Heavy" }, 402],
                     [#{ face: "Heavy", axes: #{ wght: 525 } }, 252]] {
            assert_near(ink("I", #{ font: "variable.ttf" } + trial[0]) / 1493, trial[1], 3, `${trial}`);
        }"#;
    scratch.eval(&format!("{INK} {code}"), &[]).succeeds();
    for (options, message) in [
        (r#"font: "both.ttc", face: "Thin""#, r#"no face "Thin"; it has "DejaVu Sans Book", "DejaVu Sans Bold""#),
        (r#"font: "both.ttc", axes: #{ wght: 1 }"#, "it is not a variable font"),
        (r#"font: "variable.ttf", axes: #{ weight: 1 }"#, "no axis `weight`; it has `wght` from 400 to 900"),
        (r#"font: "variable.ttf", axes: 700"#, "expected a map"),
        (r#"face: "Bold""#, "need a `font`"),
    ] {
        scratch.eval(&format!("text(1, 0, 0, #{{ {options} }})"), &[]).ends_with(1, message);
    }
}

#[test]
fn text_on_a_picture_is_in_no_frame_and_changes_only_what_it_covers() {
    let code = r#"
        let title = written("I", #{ color: "orange" });
        assert_near([title.min.g, title.max.g, title.min.a, title.max.a], [165.0 / 255, 165.0 / 255, 0, 1], 0.04);
        let paper = picture(64, 64, rgb(2, -1, 0.3));
        let noted = text(paper, "I", 10, 0, #{ size: 50, color: rgb(1, 0, 0), halo: false });
        assert([noted.min, noted.max] == [rgba(1, -1, 0, 1), rgba(2, 0, paper.max.b, 1)] && paper.min == paper.max);
        assert(text(image(64, 64), "I", 10, 0, #{ size: 50 }).max.r == 1, "the ink is white on black");
        background("transparent");
        assert(shot(400, 300).max.a == 0);"#;
    Scratch::default().eval(&format!("{INK} {code}"), &[]).succeeds();
}

#[test]
fn a_file_that_is_no_usable_font_is_refused_with_the_reason() {
    let (scratch, sans) = (Scratch::default(), dejavu::sans::regular());
    let mut bitmaps_only = writer::tables_of(sans);
    bitmaps_only.remove(b"glyf");
    for (bytes, message) in [
        (&b"wOF2 and more"[..], "cannot read a.ttf: it is a WOFF2 font"),
        (b"%!PS-AdobeFont-1.0", "PostScript Type 1"),
        (b"", "it is not a TrueType or OpenType font"),
        (&sans[..20], "damaged or cut short, in its list of tables"),
        (&sans[..100_000], "damaged or cut short, in its table `glyf`"),
        (&writer::font(&bitmaps_only, 0), "no plain outlines"),
    ] {
        scratch.write("a.ttf", bytes);
        scratch.eval("text(1, 0, 0, #{ font: \"a.ttf\" })", &[]).ends_with(1, message);
    }
    scratch.eval("text(1, 0, 0, #{ font: \"b.ttf\" })", &[]).ends_with(1, "did you mean `a.ttf`");
}
