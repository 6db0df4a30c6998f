//! SVG files, checked by the areas and colours that their shapes must have.

use crate::common::Scratch;
use base64::Engine;
use std::io::Write;

fn svg(body: &str) -> String {
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"40\" height=\"20\">\n{body}\n</svg>")
}

fn with_file(body: &str) -> Scratch {
    let scratch = Scratch::default();
    scratch.write("a.svg", svg(body));
    scratch
}

const DISC: &str = r##"<circle cx="10" cy="10" r="8" fill="#ff8000"/>"##;

#[test]
fn it_is_drawn_at_its_own_size_or_at_any_width() {
    let code = r#"
        assert(picture("a.svg").dim == [40, 20] && picture("a.svg", 1).dim == [1, 1]);
        assert_near(picture("a.svg", 400).mean.a, PI * 64 / 800, 0.001);
        let im = image("a.svg", 200, #{ dynamic: 1 });
        assert(im.dim == [200, 100]);
        assert(color pixel(50, 11) image(im).a == 1 && color pixel(50, 8) image(im).a == 0, "the edge is crisp");
        background("black"); cube(1, #{ texture: im }); assert(shot(32, 32).max.r > 0.5);
        save(picture("a.svg", 400), "a.png");
        let small = picture("a.png", 100);
        assert(small.dim == [100, 50]);
        assert_near(small.mean.a, PI * 64 / 800, 0.001);"#;
    with_file(DISC).eval(code, &[]).succeeds();
}

#[test]
fn no_pixel_is_darker_than_the_shapes_beside_it() {
    let scratch = with_file(&format!("{DISC}<circle cx=\"31\" cy=\"10\" r=\"7\" fill=\"blue\"/>"));
    scratch.eval("save(image(400, 200, picture(\"a.svg\")), \"large.png\")", &[]).succeeds();
    for (x, y, pixel) in scratch.picture("large.png").enumerate_pixels().filter(|(.., pixel)| pixel[3] > 8) {
        let own = if x < 210 { pixel[0] } else { pixel[2] };
        assert!(own > 235, "{pixel:?} at {x}, {y}");
    }
}

#[test]
fn it_may_be_compressed_misnamed_or_in_another_encoding() {
    let (scratch, text) = (Scratch::default(), svg(&format!("<desc>caf\u{e9}</desc>{DISC}")));
    let mut compressed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    compressed.write_all(text.as_bytes()).unwrap();
    scratch.write("a.svgz", compressed.finish().unwrap());
    scratch.write("a.png", format!("\u{feff}<?xml version=\"1.0\"?>\n{text}"));
    scratch.write("latin.SVG", text.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    scratch.write("wide.svg", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let code = r#"for name in ["a.svgz", "a.png", "latin.SVG", "wide.svg"] { assert_near(picture(name).mean.a, 0.25, 0.01, name); }"#;
    scratch.eval(code, &[]).succeeds();
}

#[test]
fn text_is_drawn_in_the_built_in_font() {
    // The I of DejaVu Sans is a bar of 202 by 1493 units, and its em has 2048.
    let scratch = with_file(r#"<text x="5" y="18" font-size="20" font-family="No Such Font">I</text>"#);
    let code = r#"assert_near(picture("a.svg", 800).mean.a * 800, 202 * 1493 * (20.0 / 2048) ** 2, 0.1);"#;
    scratch.eval(code, &[]).succeeds();
}

#[test]
fn pictures_are_read_from_its_folder_or_from_within_it() {
    let scratch = Scratch::default();
    scratch.eval(r#"save(image(2, 2, "red"), "art/a b.tif"); save(image(2, 2, "lime"), "lime.png");"#, &[]).succeeds();
    let embedded = base64::prelude::BASE64_STANDARD.encode(std::fs::read(scratch.path("lime.png")).unwrap());
    scratch.write("art/parts/blue.svg", svg(r#"<rect width="40" height="20" fill="blue"/>"#));
    let body = format!(
        r#"<image href="a%20b.tif" width="10" height="10"/><image href="parts/blue.svg" y="10" width="20" height="10"/>
           <image href="data:image/png;base64,{embedded}" x="20" width="20" height="20"/>"#
    );
    scratch.write("art/a.svg", svg(&body));
    scratch.eval(r#"save(picture("art/a.svg"), "out.png")"#, &[]).succeeds();
    let colors = [(5, 5), (30, 10), (10, 15)].map(|(x, y)| scratch.picture("out.png").get_pixel(x, y).0);
    assert_eq!(colors, [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]);
}

#[test]
fn a_picture_that_cannot_be_had_is_left_out_with_a_warning() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = format!("http://{}/a.png", server.local_addr().unwrap());
    for (href, warning) in [
        (address.as_str(), "a.png (simrun reads nothing from a network)"),
        ("gone.png", "a.svg is drawn without gone.png (there is no such file)"),
        ("data:image/png;base64,AAAA", "an embedded picture (it is not a PNG"),
        ("a.svg", "too deep within each other"),
    ] {
        let scratch = with_file(&format!("{DISC}<image href=\"{href}\" width=\"1\" height=\"1\"/>"));
        scratch.eval(r#"assert_near(picture("a.svg").mean.a, 0.25, 0.01);"#, &[]).ends_with(0, warning);
    }
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn a_damaged_file_is_named_with_the_place() {
    let whole = svg(DISC);
    for (text, message) in [
        (
            svg("<g>\n  <rect x=5/></g>"),
            "cannot read a.svg: it is not a valid SVG at line 3, column 11: expected a quote",
        ),
        (svg("<g></a>"), "line 2, column 4: expected 'g' tag, not 'a'"),
        (whole[..whole.len() - 20].into(), "line 2, column 34: the file ends before </svg>"),
        ("\n<html></html>".into(), "line 2, column 1: the outermost element is <html>"),
        (whole.replace("\"40\"", "\"0\""), "line 1, column 1: the width and the height"),
        (svg(&["<g>", "</g>"].map(|tag| tag.repeat(300)).concat()), "nest more than 256 deep"),
    ] {
        let scratch = Scratch::default();
        scratch.write("a.svg", text);
        scratch.eval("picture(\"a.svg\")", &[]).ends_with(1, message);
    }
}

#[test]
fn a_shape_that_is_too_large_to_draw_is_an_error_of_the_file() {
    let scratch = Scratch::default();
    let text = r#"<text x="100" y="108" text-anchor="middle" font-size="1e30">AVA office سلام</text>"#;
    scratch.write("a.svg", format!(r#"<svg viewBox="0 0 200 120">{text}</svg>"#));
    scratch.eval("picture(\"a.svg\", 60)", &[]).ends_with(1, "cannot read a.svg: it is damaged");
}

#[test]
fn huge_sizes_are_refused() {
    let scratch = with_file(DISC);
    scratch
        .eval("picture(\"a.svg\", 1000000)", &[])
        .ends_with(1, "a.svg: 1000000x500000 pixels is not a possible size");
    scratch.eval("picture(\"a.svg\", 0)", &[]).ends_with(1, "the width of `picture`");
    scratch.eval("picture(\"a.svg\", 10000)", &["--max-memory", "300M"]).ends_with(1, "would pass the limit");
    scratch.write("a.svg", svg(DISC).replace("\"40\"", "\"1e9\""));
    scratch.eval("picture(\"a.svg\")", &[]).ends_with(1, "at most 64 megapixels");
    let pattern = format!(r#"<pattern id="p" width="1e6" height="1e6" patternUnits="userSpaceOnUse">{DISC}</pattern>"#);
    let filled = r#"<rect width="9" height="9" fill="url(#p)"/>"#;
    for user in [filled.into(), format!(r#"<mask id="m">{filled}</mask><rect width="9" height="9" mask="url(#m)"/>"#)] {
        with_file(&format!("{pattern}{user}")).eval("picture(\"a.svg\")", &[]).ends_with(1, "tile is too large");
    }
}
