//! `outlines`, on drawings whose areas are known.

use crate::common::Scratch;

/// The drawing is 10 units high on a page of 100, and is made 10 m high and 1 m deep, so that a mass is an area.
fn check(shapes: &str, assertions: &str) {
    let scratch = Scratch::default();
    scratch.write("a.svg", format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'>{shapes}</svg>"));
    let code = format!("let s = outlines(\"a.svg\", #{{ size: 10, depth: 1, density: 1 }}); {assertions};");
    scratch.eval(&code, &[]).succeeds();
}

#[test]
fn a_path_has_the_area_that_its_fill_rule_gives() {
    let squares = "d='M0 0h10v10h-10z M2 2h4v4h-4z'";
    check(&format!("<path {squares}/>"), "assert_near(s[0].mass, 100, 1e-3)");
    check(
        &format!("<path fill-rule='evenodd' {squares}/>"),
        "assert_near(s[0].mass, 84, 1e-3); assert(raycast([4, 6, 5], [0, 0, -1]) == ())",
    );
    check("<circle cx='20' cy='30' r='5'/>", "assert_near(s[0].mass / (25 * PI), 1, 0.002)");
}

#[test]
fn groups_transform_clip_and_colour_their_paths() {
    check(
        "<g transform='translate(50 50) scale(2 -1)' fill='red'><rect width='3' height='10'/>
         <rect x='5' width='1' height='2' fill='#0000ff' opacity='0.5'/></g><rect x='200' width='5' height='500'/>",
        "assert(s.len() == 2); assert_near(s[0].position, vec(3, 5, 0), 1e-3); assert_near(s[1].position, vec(11, 1, 0), 1e-3);
         assert(s[0].color.r == 1 && s[1].color.b == 1 && s[1].color.a == 0.5)",
    );
    check(
        "<clipPath id='c'><rect width='4' height='10'/></clipPath><rect width='50' height='50' clip-path='url(#c)'/>",
        "assert_near(s[0].mass, 40, 1e-3)",
    );
}

#[test]
fn what_is_painted_over_is_cut_out() {
    check(
        "<rect width='10' height='10'/><rect x='6' y='2' width='8' height='5' fill='white'/>",
        "assert_near(s[0].mass, 80, 1e-3); assert_near(s[1].mass, 40, 1e-3)",
    );
}

#[test]
fn strokes_and_text_are_solid_too() {
    check(
        "<path d='M5 5v10' stroke='lime' stroke-width='2'/>",
        "assert_near(s[0].mass, 20, 1e-3); assert(s[0].color.g == 1)",
    );
    check(
        "<rect x='5' y='5' width='8' height='8' stroke='red' stroke-width='2'/>",
        "assert_near(s[0].mass, 100, 1e-3)",
    );
    check("<text x='10' y='50'>I</text>", "assert_near(s[0].mass, 100.0 * 202 / 1493, 0.01)");
}

#[test]
fn a_file_without_shapes_is_refused() {
    let scratch = Scratch::default();
    scratch.write("empty.svg", "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'/>");
    scratch.write("logo.txt", "a logo");
    scratch.eval("outlines(\"empty.svg\")", &[]).ends_with(1, "has no filled or stroked shape");
    scratch.eval("outlines(\"logo.txt\")", &[]).ends_with(1, "it is not an SVG file");
}
