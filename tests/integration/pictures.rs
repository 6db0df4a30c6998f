//! Drawn volumes, checked by what their pictures must be like.

use crate::common::{Outcome, Scratch, in_repository};
use image::RgbaImage;

/// Square on, with 20 pixels to the metre and the origin at pixel (100, 60).
const ORTHO: &str = "view(#{ eye: [0, 0, 10], aim: [0, 0, 0], ortho: 6 }); background(\"black\");";
/// The same from above, with z running down the frame.
const FROM_ABOVE: &str = "view(#{ eye: [0, 10, 0], aim: [0, 0, 0], ortho: 6 }); ground(#{ color: \"white\" });";

fn draw(code: &str) -> RgbaImage {
    let scratch = Scratch::default();
    scratch
        .eval(&format!("{code}; if frame == 0 {{ run(1); }}"), &["--out", "a.png", "--size", "200x120", "--quiet"])
        .succeeds();
    scratch.picture("a.png")
}

fn is_mostly(channel: usize) -> impl Fn([u8; 4]) -> bool + Copy {
    move |pixel| {
        pixel[3] > 128
            && (0..3).all(|other| other == channel || u32::from(pixel[channel]) > u32::from(pixel[other]) + 40)
    }
}

/// The number of pixels that pass, and their middle.
fn blob(picture: &RgbaImage, passes: impl Fn([u8; 4]) -> bool) -> (f64, [f64; 2]) {
    let places: Vec<_> =
        picture.enumerate_pixels().filter(|(.., pixel)| passes(pixel.0)).map(|(x, y, _)| [x, y]).collect();
    let count = places.len() as f64;
    (count, [0, 1].map(|axis| places.iter().map(|place| f64::from(place[axis]) + 0.5).sum::<f64>() / count))
}

#[track_caller]
fn assert_at(picture: &RgbaImage, channel: usize, want: [f64; 2], within: f64) {
    let got = blob(picture, is_mostly(channel)).1;
    assert!((got[0] - want[0]).hypot(got[1] - want[1]) < within, "channel {channel} is at {got:?}, not at {want:?}");
}

fn area(picture: &RgbaImage) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
}

#[test]
fn volumes_land_where_the_projection_puts_them() {
    let things =
        "ball(0.3, #{ position: [2, 1, 0], color: \"red\" }); cube(0.4, #{ position: [-2, -1, -10], color: \"blue\" })";
    for planar in ["", "yes planar;"] {
        let picture = draw(&format!("{ORTHO} {planar} {things}"));
        assert_at(&picture, 0, [140.0, 40.0], 0.5);
        assert_at(&picture, 2, [60.0, 80.0], 0.5);
    }
    // With a tangent of 0.3 to the top edge, the plane of the aim has the same scale, and one twice as far has half.
    let picture = draw(&format!("{ORTHO} view(#{{ ortho: false, fov: 2 * atan(0.3) }}); {things}"));
    assert_at(&picture, 0, [140.0, 40.0], 0.5);
    assert_at(&picture, 2, [80.0, 70.0], 0.7);
}

#[test]
fn every_shape_covers_its_area_with_smooth_edges() {
    use std::f64::consts::PI;
    let shapes = [
        ("ball(1)", PI),
        ("box(2, 1, 3, #{ angle: 0.3 })", 2.0),
        ("cylinder(1, 2)", 4.0),
        ("capsule(0.5, 2)", 2.0 + PI / 4.0),
        ("cone(1, 2)", 2.0),
        ("torus(1.5, 0.5, #{ rota: [PI / 2, 0, 0] })", 3.0 * PI),
        ("hull([[0, 0, 0], [2, 0, 0], [0, 2, 0], [0, 0, 1]])", 2.0),
        ("mesh([[0, 0, 0], [0, 2, 0], [2, 0, 0]], [[0, 1, 2]])", 2.0),
        ("compound([cube(1), ball(0.5, #{ position: [2, 0, 0] })])", 1.0 + PI / 4.0),
        ("polygon([[0, 0], [0, 2], [1, 1], [2, 2], [2, 0]]); ball(1, #{ visible: 0 })", 3.0),
        ("disc(1); ball(2, #{ sensor: 1 })", PI),
    ];
    for (shape, want) in shapes {
        let got = area(&draw(&format!("{ORTHO} background(\"transparent\"); {shape}"))) / 400.0;
        assert!((got / want - 1.0).abs() < 0.01, "{shape} covers {got}, not {want}");
    }
    let ball = draw(&format!("{ORTHO} background(\"transparent\"); ball(2, #{{ color: \"red\" }})"));
    let rim: Vec<_> = ball.pixels().filter(|pixel| (1..255).contains(&pixel[3])).collect();
    assert!(rim.len() > 200 && rim.iter().all(|pixel| pixel[0] > 100), "the rim is partly covered, and not darkened");
}

#[test]
fn the_nearer_hides_the_farther_whichever_came_first() {
    let [near, far] =
        ["cube(1, #{ position: [0, 0, 2], color: \"red\" })", "ball(2, #{ position: [0, 0, -2], color: \"blue\" })"];
    for code in [format!("{ORTHO} {near}; {far}"), format!("{ORTHO} {far}; {near}")] {
        let picture = draw(&code);
        assert_eq!(blob(&picture, is_mostly(0)).0, 400.0);
        assert!(is_mostly(2)(picture.get_pixel(125, 60).0));
    }
    // A floor that reaches behind the eye is drawn right up to the frame's edge.
    let floor = draw("view(#{ eye: [0, 1, 0], aim: [0, 1, -1] }); background(\"transparent\"); box(2000, 0.1, 2000)");
    assert_eq!([55, 65, 119].map(|y| floor.get_pixel(0, y)[3]), [0, 255, 255]);
}

#[test]
fn shadows_fall_along_the_light_and_have_soft_edges() {
    let ball = "ball(0.5, #{ position: [-1, 2, 0], color: \"red\" })";
    let is_shaded = |[r, g, ..]: [u8; 4]| r == g && r < 130;
    // The lamp sees the ball from 13.6° to 39.5° off the vertical, which is from x = -1.03 to 1.30 on the ground.
    for (light, x, size) in [("direction: [1, -1, 0]", 120.0, 2f64.sqrt()), ("position: [-2, 4, 0]", 102.7, 4.8)] {
        let picture = draw(&format!("{FROM_ABOVE} light(#{{ {light} }}); {ball}"));
        let (count, [across, down]) = blob(&picture, is_shaded);
        assert!((across - x).abs() < 2.5 && (down - 60.0).abs() < 1.0, "{light}: the shadow is at {across}, {down}");
        assert!((0.6..1.1).contains(&(count / (314.0 * size))), "{light}: {count} pixels");
        let levels: std::collections::BTreeSet<u8> =
            picture.pixels().filter(|pixel| pixel[0] == pixel[1]).map(|pixel| pixel[0]).collect();
        assert!(levels.len() > 30);
    }
    let among = draw(&format!(
        "{FROM_ABOVE} light(#{{ position: [0, 1, 0] }}); for x in [-1, 1] {{ ball(0.2, #{{ position: [x, 0.5, 0] }}); }}"
    ));
    assert!([60, 140].iter().all(|&x| among.get_pixel(x, 60)[0] + 40 < among.get_pixel(100, 20)[0]));
}

#[test]
fn lights_add_and_veils_mix_in_linear_light() {
    let light = |pixel: u8| ((f64::from(pixel) / 255.0 + 0.055) / 1.055).powf(2.4);
    let sun = "light(#{ direction: [0, -1, 0], color: [0.5, 0, 0.5] });";
    let [one, two] = [1, 2].map(|count| draw(&format!("{FROM_ABOVE} {}", sun.repeat(count))).get_pixel(9, 9).0);
    assert!((light(two[0]) - light(one[0]) - 0.214).abs() < 0.01 && two[1] == one[1]);

    let veil = |z: i32, color: &str| format!("box(2, 2, 0.01, #{{ position: [0, 0, {z}], color: \"{color}\" }});");
    let both = draw(&format!(
        "{ORTHO} background(\"transparent\"); light(#{{ direction: [0, 1, 0] }}); {} {}",
        veil(1, "#ff000080"),
        veil(0, "#0000ff80")
    ));
    let [r, _, b, alpha] = both.get_pixel(100, 60).0;
    assert!(alpha.abs_diff(192) <= 1 && (light(r) / light(b) - 2.0).abs() < 0.15, "{r} {b} {alpha}");
    assert_eq!(both.get_pixel(5, 5)[3], 0);
}

#[test]
fn a_texture_is_upright_and_follows_its_image() {
    let image = "let im = image(32, 32, |x, y| if y >= 16 { rgb(0, 0, 0) } else if x < 16 { rgb(1, 0, 0) } else { rgb(0, 0, 1) });";
    for shape in ["cube(4", "rect(4, 4"] {
        let picture = draw(&format!("{ORTHO} {image} {shape}, #{{ texture: im }})"));
        assert_at(&picture, 0, [80.0, 40.0], 1.5);
        assert_at(&picture, 2, [120.0, 40.0], 1.5);
    }
    let later =
        draw(&format!("{ORTHO} {image} ball(2, #{{ texture: im }}); run(1); color image(im) = \"lime\"; run(1)"));
    assert_at(&later, 1, [100.0, 60.0], 1.0);
}

#[test]
fn any_scene_is_framed_without_set_up() {
    for scale in ["1e-6", "1.0", "1e9"] {
        let code = format!(
            "let s = {scale}; ball(s, #{{ position: [50 * s, 0, 0], color: \"red\" }}); cube(s, #{{ position: [56 * s, 0, 0], color: \"blue\" }})"
        );
        let picture = draw(&code);
        assert!([0, 2].iter().all(|&channel| blob(&picture, is_mostly(channel)).0 > 200.0), "{scale}");
    }
    for frames in [1, 40, 120] {
        let code = format!(
            "ground(); ball(0.5, #{{ mass: 1, position: [0, 1, 0], speed: [9, 9, 0], color: \"red\" }}); gravity(9.81); yes dynamic; run({frames})"
        );
        assert!(blob(&draw(&code), is_mostly(0)).0 > 20.0, "after {frames} frames");
    }
}

#[test]
fn the_camera_follows_and_lags_on_its_spring() {
    let chase = |spring: &str| {
        draw(&format!(
            "{ORTHO} let b = ball(0.3, #{{ mass: 1, speed: [2, 0, 0], color: \"red\" }}); view(#{{ follow: b, spring: {spring} }}); yes dynamic; run(300)"
        ))
    };
    assert_at(&chase("()"), 0, [100.0, 60.0], 0.5);
    // At a steady speed v it lags by v·c/k.
    assert_at(&chase("[20, 10]"), 0, [120.0, 60.0], 0.6);
}

#[test]
fn links_trails_and_marks_are_drawn() {
    let hidden = "let b = ball(0.5, #{ mass: 1, visible: 0 });";
    let drawn = [
        ("rod(b, [4, 0, 0], #{ color: \"red\" })", [145.0, 60.0], 12.0),
        ("spring(b, [0, 2, 0], #{ color: \"red\" })", [100.0, 40.0], 5.0),
        ("b.color = \"red\"; b.trail = 60; b.speed = [2, 0, 0]; yes dynamic; run(120)", [163.0, 60.0], 5.0),
        ("line([-2, 1, 0], [0, 1, 0], #{ color: \"red\", width: 4 })", [80.0, 40.0], 1.0),
        ("arrow([0, 0, 0], [0, -1, 0], #{ color: \"red\", scale: 2 })", [100.0, 80.0], 4.0),
        ("text(\"HH\", [2, 1, 0], #{ color: \"red\", size: 20 })", [140.0, 40.0], 2.0),
        ("text(\"HH\", 20, 80, #{ color: \"red\", size: 20 })", [35.0, 92.0], 2.0),
    ];
    for (code, place, within) in drawn {
        for planar in ["", "yes planar;"] {
            assert_at(&draw(&format!("{ORTHO} {planar} {hidden} {code}")), 0, place, within);
        }
    }
    let blank = draw(&format!("{ORTHO} {hidden}"));
    assert!(draw(&format!("{ORTHO} {hidden} text(\"gone\", 9, 9); run(2)")) == blank);
    assert!(draw(&format!("{ORTHO} ball(0.1, #{{ label: \"A\" }})")) != draw(&format!("{ORTHO} ball(0.1)")));
    let overlay = draw(&format!("{ORTHO} {hidden} b.speed = [3, 0, 0]; yes overlay"));
    assert_at(&overlay, 2, [111.0, 60.0], 5.0);
}

#[test]
fn volumes_go_before_images_and_a_background_behind_both() {
    assert!(is_mostly(0)(
        draw(&format!("{ORTHO} image(4, 4, \"blue\"); ball(1, #{{ color: \"red\" }})")).get_pixel(100, 60).0
    ));
    assert_eq!(draw("ball(1); display(image(4, 4, \"blue\"))").get_pixel(100, 60).0, [0, 0, 255, 255]);
    assert_eq!(draw("ball(1); background(image(4, 4, \"#123456\"))").get_pixel(1, 1).0, [0x12, 0x34, 0x56, 255]);
    assert_eq!(draw("image(4, 4, \"transparent\"); background(\"lime\")").get_pixel(1, 1).0, [0, 255, 0, 255]);
}

#[test]
fn frames_are_the_same_bytes_for_any_threads_instructions_and_parts() {
    for scene in ["shapes", "wrecking_ball", "double_pendulum"] {
        let scratch = Scratch::default();
        let render = |name: &str, simd: &str, options: &[&str]| {
            let mut command = scratch.simrun();
            command.arg(in_repository(&format!("scripts/{scene}.rhai"))).env("SIMRUN_SIMD", simd);
            Outcome::of(command.args(["--frames", "91", "--size", "481x271", "--out", name]).args(options)).succeeds();
            std::fs::read(scratch.path(name).join("frame_00090.png")).unwrap()
        };
        let whole = render("a", "on", &["--threads", "1", "--every", "10"]);
        assert!(whole == render("b", "on", &["--threads", "5", "--from", "90"]), "{scene}");
        assert!(whole == render("c", "off", &["--threads", "2", "--every", "45"]), "{scene}");
    }
}
