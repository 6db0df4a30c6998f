//! Scenes that are large enough to be shared out give the same bits on any number of threads, and with any vector instructions.

use crate::common::{Outcome, Scratch};

/// `code` prints the state that it comes to.
fn assert_same_everywhere(code: &str) {
    let scratch = Scratch::default();
    let run = |threads: &str, simd: &str| {
        Outcome::of(scratch.simrun().args(["-e", code, "--threads", threads]).env("SIMRUN_SIMD", simd)).succeeds()
    };
    let alone = run("1", "on");
    assert!(alone.len() > 30, "{alone}");
    assert_eq!([run("2", "on"), run("5", "off")], [alone.clone(), alone]);
}

#[test]
fn a_pile_of_several_regions_and_its_replay() {
    assert_same_everywhere(
        "gravity(9.81); ground(); yes dynamic;
         for n in 0..3200 {
             let options = #{ mass: 1, position: [n % 28 * 1.02 + random(0, 0.02), 0.5 + div(n, 784) * 1.03, div(n, 28) % 28 * 1.02] };
             if n % 3 == 0 { ball(0.5, options) } else { cube(1, options) };
         }
         fn state() { let sum = vec(); for v in volumes() { sum += v.position * v.id + v.speed_rota; } [sum.x, sum.y, sum.z, contacts().len()] }
         run(12); let then = snapshot(); run(12); let first = state();
         restore(then); run(12); assert(`${state()}` == `${first}`); print(first);",
    );
}

#[test]
fn materials_under_a_sky_through_a_lens() {
    assert_same_everywhere(
        "sky(picture(64, 32, |x, y| rgb(9 / (1 + hypot(x - 20, y - 8)), 0.5, y / 31))); ground();
         ball(1, #{ position: [0, 1, 0], metal: 1, roughness: 0.1 }); ball(0.3, #{ position: [-2, 1, 1], glow: 9 });
         cube(1, #{ position: [1, 0.5, 2], glass: 1.5, color: \"gold\" }); view(#{ aperture: 0.1, bloom: 0.2 });
         let seen = shot(70, 50).mean; print([seen.r, seen.g, seen.b]);",
    );
}

#[test]
fn cloth_and_many_jellies() {
    assert_same_everywhere(
        "gravity(9.81); ground(); yes dynamic;
         let sheet = grid(101, 103, 1, 1, #{ mass: 4, spring: [90, 0.001], position: [0, 3, 0] });
         attach(vertex(sheet, 0));
         let globe = ball(1, #{ mass: 9, divisions: 18, spring: [30, 0], position: [0, 1.01, -5] });
         for n in 0..20 { cube(0.5, #{ mass: 1, divisions: 2, spring: [200, 1], position: [3 + n, 0.3, 0] }); }
         run(6); print([energy(), momentum().y, globe.position.y]);",
    );
}

#[test]
fn closures_with_costly_functions() {
    assert_same_everywhere(
        "let p = picture(700, 90, |x, y| rgb(sin(x * y) + tan(y / 70), exp(-x / 99) * ln(y + 1), atan2(y - 40, x - 9) + pow(x / 7, 0.4) % 1));
         print([p.mean.r, p.mean.g, p.mean.b]);",
    );
}

#[test]
fn an_image_that_ripples_shifts_and_flows() {
    assert_same_everywhere(
        r#"let im = image(301, 233, |x, y| rgba(x % 2, noise(x / 9, y / 9), y / 233, x / 200), #{
               dynamic: 3, dynamic_shift: 1, dynamic_flow: 1, viscosity: 400, swirl: 0.5, rise: 300,
               pin: |x, y| smoothstep(22, 18, hypot(x - 90, y - 100)),
               flow: |x, y| 300 * vec(sin(y / 20), cos(x / 30)), shift: |x, y| 40 * vec(sin(x / 11), cos(x * y / 2000)),
           });
           yes dynamic; yes image; run(4);
           for p in [picture(im), im.flow, im.pressure] { let mean = (p * p).mean; print([mean.r, mean.g, mean.a]); }"#,
    );
}

#[test]
fn blurs_narrow_and_wide() {
    assert_same_everywhere(
        "let p = picture(1100, 70, picture(50, 9, |x, y| rgba(random(), random(), 0.5, random())));
         for sigma in [0.6, 2, 9, 400] { let soft = blur(p, sigma); print([soft.mean.r, soft.max.g, soft.mean.a]); }",
    );
}

#[test]
fn stars_charges_and_pairs() {
    assert_same_everywhere(
        "let points = []; for n in 0..6000 { points.push([random(), random(), random() ** 3]); }
         let cloud = particles(points, #{ mass: 1, collision: 0 });
         charge vertex(0..6000) vol(cloud) = |i, p| (i % 2 - 0.5) / 6000;
         let f = field(#{ mutual: 1, coulomb: 1, magnetic: 2, softening: 0.01, range: 0.05, pair: |a, b| (b.speed - a.speed) * 1e-4 });
         yes dynamic; run(2); print([energy(), f.energy, momentum().x]);",
    );
}

#[test]
fn a_splash_with_a_float_and_sand() {
    assert_same_everywhere(
        "gravity(9.81); ground(); box(0.02, 0.2, 0.4, #{ position: [-0.25, 0.1, 0] });
         let water = liquid(cube(0.4, #{ position: [0, 0.22, 0] }), #{ grain: 0.02, viscosity: 1 });
         let heap = sand(cube(0.16, #{ position: [0.3, 0.08, 0] }), #{ grain: 0.02 });
         let cork = ball(0.08, #{ density: 300, position: [0.02, 0.5, 0], speed: [0, -2, 0] });
         yes dynamic; run(8); print([water.energy, heap.position, cork.position]);",
    );
}

#[test]
fn the_surfaces_of_a_liquid_and_of_sand() {
    assert_same_everywhere(
        "ground();
         let water = liquid(ball(0.5, #{ position: [0, 0.5, 0] }), #{ grain: 0.03 });
         let heap = sand(cone(0.4, 0.3, #{ position: [1, 0.075, 0] }), #{ grain: 0.03 });
         let seen = shot(70, 50).mean; print([seen.r, seen.b, level(water, 0.1, 0.2), level(heap, 1.1, 0)]);",
    );
}
