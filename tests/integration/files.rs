//! Scripts, pictures and meshes, as ordinary programs save them.

use crate::common::{Outcome, Scratch};
use jpeg_encoder::{ColorType, Encoder};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    ["\u{feff}", text].concat().encode_utf16().flat_map(unit).collect()
}

#[test]
fn scripts_and_modules_may_be_utf16_and_end_their_lines_in_any_way() {
    let scratch = Scratch::default();
    scratch.write("größe.rhai", utf16("// Maße\r\nfn name() { \"größe\" }\r\n", u16::to_be_bytes));
    let script = "#!/usr/bin/env simrun\n// é\nimport \"größe\" as m;\nprint(m::name() + `\n€`);\n";
    for bytes in [utf16(&script.replace('\n', "\r\n"), u16::to_le_bytes), script.replace('\n', "\r").into_bytes()] {
        scratch.write("мой сценарий.rhai", &bytes);
        assert_eq!(scratch.run(&["мой сценарий.rhai"]).succeeds(), "größe€\n");
        assert_eq!(Outcome::of(scratch.simrun().write_stdin(bytes)).succeeds(), "größe€\n");
    }
}

#[test]
fn other_encodings_and_letters_from_a_word_processor_are_named() {
    let scratch = Scratch::default();
    scratch.write("latin.rhai", b"let a = 1;\nprint(\"caf\xe9\");");
    scratch.run(&["latin.rhai"]).ends_with(1, "latin.rhai: line 2 is not UTF-8");
    scratch.eval("print(“hello”)", &[]).ends_with(1, "curly quote");
    scratch.eval("gravity(−9.81)", &[]).ends_with(1, "typographic dash");
    for code in [
        "let\u{a0}a = 1;",
        "let a =\u{a0}1;",
        "yes\u{a0}dynamic;",
        "ball(1); mass\u{a0}vol(1) = 2;",
        "\u{a0}\u{a0}run(1);",
    ] {
        let outcome = scratch.eval(code, &["--quiet"]);
        assert!(outcome.status == Some(0) || outcome.stderr.contains("no-break space"), "{code}: {outcome:?}");
    }
}

/// 32 × 16 pixels: the left half is the first of the colours.
fn jpeg(kind: ColorType, colors: [&[u8]; 2], set_up: impl FnOnce(&mut Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let pixels: Vec<u8> = (0..32 * 16).flat_map(|pixel| colors[pixel % 32 / 16]).copied().collect();
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, 98);
    set_up(&mut encoder);
    encoder.encode(&pixels, 32, 16, kind).unwrap();
    bytes
}

fn assert_picture(name: &str, bytes: &[u8], size: &str, pixels: &[(&str, &str)]) {
    let scratch = Scratch::default();
    scratch.write(name, bytes);
    let checks = pixels.iter().map(|(at, color)| format!("assert_near(color pixel({at}) image(im), {color}, 0.02);"));
    let code = format!("let im = image({name:?}); assert(dim image(im) == [{size}]); {}", checks.collect::<String>());
    scratch.eval(&code, &[]).succeeds();
}

#[test]
fn jpegs_may_be_progressive_grey_cmyk_or_turned() {
    const RED_AND_BLUE: [&[u8]; 2] = [&[255, 0, 0], &[0, 0, 255]];
    let halves = [("4, 8", "rgb(1, 0, 0)"), ("28, 8", "rgb(0, 0, 1)")];
    assert_picture(
        "a photo.JPG",
        &jpeg(ColorType::Rgb, RED_AND_BLUE, |it| it.set_progressive(true)),
        "32, 16",
        &halves,
    );
    assert_picture("写真.png", &jpeg(ColorType::Rgb, RED_AND_BLUE, |_| {}), "32, 16", &halves);
    for kind in [ColorType::Cmyk, ColorType::CmykAsYcck] {
        assert_picture("print.jpeg", &jpeg(kind, [&[0, 255, 255, 0], &[255, 255, 0, 0]], |_| {}), "32, 16", &halves);
    }
    assert_picture(
        "grey",
        &jpeg(ColorType::Luma, [&[51], &[204]], |_| {}),
        "32, 16",
        &[("28, 8", "rgb(0.8, 0.8, 0.8)")],
    );

    // One entry, the orientation: turn a quarter clockwise.
    let exif = b"Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let turned = jpeg(ColorType::Rgb, RED_AND_BLUE, |it| it.add_app_segment(1, exif.to_vec()).unwrap());
    assert_picture("phone.jpg", &turned, "16, 32", &[("8, 4", "rgb(1, 0, 0)"), ("8, 28", "rgb(0, 0, 1)")]);
}

#[test]
fn a_jpeg_that_is_cut_short_loads_with_a_warning() {
    let (scratch, whole) = (Scratch::default(), jpeg(ColorType::Luma, [&[51], &[204]], |_| {}));
    scratch.write("cut.jpg", &whole[..whole.len() - 8]);
    scratch.eval("image(\"cut.jpg\")", &[]).ends_with(0, "cut.jpg is cut short");
    scratch.write("padded.jpg", [&whole[..], b"more data"].concat());
    assert_eq!(scratch.eval("image(\"padded.jpg\")", &[]).stderr, "");
}

#[test]
fn pngs_may_have_few_bits_a_palette_or_a_transparent_colour() {
    let png = |color: png::ColorType, depth: png::BitDepth, transparency: &[u8], row: &[u8]| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
        encoder.set_color(color);
        encoder.set_depth(depth);
        encoder.set_trns(transparency.to_vec());
        if color == png::ColorType::Indexed {
            encoder.set_palette(vec![255, 0, 0, 0, 255, 0]);
        }
        encoder.write_header().unwrap().write_image_data(row).unwrap();
        bytes
    };
    let indexed = png(png::ColorType::Indexed, png::BitDepth::One, &[255, 51], &[0b0100_0000]);
    assert_picture("A.PNG", &indexed, "2, 1", &[("0, 0", "rgba(1, 0, 0, 1)"), ("1, 0", "rgba(0, 1, 0, 0.2)")]);
    let grey = png(png::ColorType::Grayscale, png::BitDepth::Two, &[0, 3], &[0b0111_0000]);
    assert_picture("a.jpg", &grey, "2, 1", &[("0, 0", "rgba(0.333, 0.333, 0.333, 1)"), ("1, 0", "rgba(1, 1, 1, 0)")]);
}

/// The mesh must be closed and hold this many cubic metres.
fn assert_mesh(name: &str, bytes: &[u8], volume: f64) {
    let scratch = Scratch::default();
    scratch.write(name, bytes);
    scratch.eval(&format!("assert_near(mesh({name:?}, #{{ density: 1 }}).mass, {volume:?}, 1e-6);"), &[]).succeeds();
}

#[test]
fn an_obj_may_have_quads_negative_indices_and_no_material_file() {
    let pyramid = "# Maße\nmtllib missing file.mtl\no roof\nv 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nv 0.5 3 0.5\nvn 0 1 0\nusemtl tiles\n\
        f -5 -4 -3 -2\ng sides\ns off\nf -4//1 -5//1 -1//1\nf 3 2 5\nf 4 3 5\nf 1 4 5\n";
    assert_mesh("my roof.OBJ", pyramid.as_bytes(), 1.0);
    assert_mesh("roof.obj", &utf16(&pyramid.replace('\n', "\r\n"), u16::to_le_bytes), 1.0);
}

#[test]
fn an_error_in_an_obj_names_its_line() {
    let scratch = Scratch::default();
    for (third, fifth, line) in [
        ("v 0 one 0", "f 1 2 3", 3),
        ("v 0 1 0", "f 1 2 7", 5),
        ("v 0 1 0", "f 1 2 x", 5),
        ("v 0 nan 0", "f 1 2 3", 3),
        ("v 0 \\\n1 0", "f 1 2 x", 6),
    ] {
        scratch.write("a.obj", format!("v 0 0 0\nv 1 0 0\n{third}\nf 1 2 3\n{fifth}\nf 3 2 1\n"));
        scratch.eval("mesh(\"a.obj\")", &[]).ends_with(1, &format!("in line {line})"));
    }
}

#[test]
fn an_stl_may_be_text_or_binary_even_under_a_header_that_says_solid() {
    let corners = [[0.0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(|face| face.map(|corner| corners[corner]));
    let facet = |face: &[[f32; 3]; 3]| {
        let vertices: String = face.iter().map(|[x, y, z]| format!("  vertex {x:e} {y:e} {z:e}\r\n")).collect();
        format!("facet normal 0 0 0\r\n outer loop\r\n{vertices} endloop\r\nendfacet\r\n")
    };
    let facets: String = faces.iter().map(facet).collect();
    for (start, name) in [("", " my part"), ("", ""), ("\u{feff}", " part")] {
        assert_mesh("text.STL", format!("{start}solid{name}\r\n{facets}endsolid{name}\r\n").as_bytes(), 1.0);
    }
    let (first, second) = (facet(&faces[0]), faces[1..].iter().map(facet).collect::<String>());
    assert_mesh(
        "two.stl",
        format!("SOLID a\n{}ENDSOLID\n\nsolid b\n{second}endsolid", first.to_uppercase()).as_bytes(),
        1.0,
    );
    for header in ["", "solid part, exported"] {
        let mut bytes = [format!("{header:80}").as_bytes(), &4u32.to_le_bytes()].concat();
        for face in faces {
            bytes
                .extend([[0.0; 3]].iter().chain(&face).flatten().flat_map(|number| number.to_le_bytes()).chain([0, 0]));
        }
        assert_mesh("binary.stl", &bytes, 1.0);
    }
}
