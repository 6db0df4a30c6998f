// What each kind of light gives a white Lambert floor, against the closed forms of radiative transfer.
import "../modules/light" as light;

fn stage() { reset(); sky("black"); ground(#{ color: 1, shine: 0 }); light::look_down(); }
// A lamp of this radiance that reflects next to nothing.
fn dark(radiance) { #{ color: 0.04, glow: radiance * 12.92 / 0.04, shine: 0 } }
let lamp = dark(4);

// A sun, and a lamp at any distance, give their colour times the cosine.
for source in [#{ direction: [1, -1, 0] }, #{ position: [3, 3, 0] }, #{ position: [0, 300, 300] }] {
    stage();
    light(source);
    assert_near(light::radiance(8, 64), sqrt(0.5), 0.005, `${source}`);
}

// A square of side 2a at the height h gives L · 4/π · s · atan(s), where s = a / √(a² + h²).
let s = 0.5 / sqrt(0.25 + 1);
for make in [|| box(1, 0.001, 1, lamp + #{ position: [0, 1.0005, 0] }), || grid(4, 4, 1, 1, lamp + #{ position: [0, 1, 0] })] {
    stage();
    make.call();
    assert_near(light::radiance(8, 256), 4 * 4 / PI * s * atan(s), 0.01);
}

// Many small glowing balls add up, as volumes and as particles.
let places = [];
for n in 0..30 { places.push(vec(cos(n * TAU / 30), 2, sin(n * TAU / 30))); }
let expected = 30 * 100 * 0.05 ** 2 / 5 * 2 / sqrt(5);
stage();
for at in places { ball(0.05, dark(100) + #{ position: at }); }
assert_near(light::radiance(8, 256), expected, 0.02 * expected);
stage();
particles(places, dark(100) + #{ radius: 0.05 });
assert_near(light::radiance(8, 256), expected, 0.02 * expected);

// A sky that is white within the angle θ of the zenith gives sin²θ, and a small bright patch of it is found without noise.
for rows in [16, 2] {
    stage();
    let theta = PI * rows / 64;
    sky(picture(128, 64, |x, y| if y < rows { 4 } else { 0 }));
    let expected = light::linear(4) * sin(theta) ** 2;
    assert_near(light::radiance(8, 256), expected, 0.04 * expected);
}

// A translucent sheet lets through the part that its alpha leaves.
stage();
light(#{ direction: [0, -1, 0] });
box(1, 0.01, 1, #{ position: [0, 2, 0], color: [0, 0, 0, 0.25], shine: 0 });
assert_near(light::radiance(8, 256), 0.75, 0.01);

// A catcher shows a shadow as alpha, and nothing else.
reset();
sky("white"); background("transparent"); yes rays;
ground(#{ shadow_only: 1 });
ball(0.5, #{ position: [0, 1, 0] });
light::look_down();
assert_near(shot(8, 8).mean.a, 0.25, 0.02);
assert(shot(8, 8).max.r < 0.01);

// Glass shows the background that lies behind it, and a planet takes a shadow as a floor does.
reset();
sky("black"); background("white");
box(9, 9, 0.1, #{ glass: 1.5 });
view(#{ eye: [0, 0, 5], aim: [0, 0, 0], ortho: 1 });
assert_near(light::radiance(8, 64), 0.96 / 1.04, 0.01);
reset();
sky("white");
ball(6.4e6, #{ position: [0, -6.4e6, 0], color: 1, shine: 0 });
ball(0.5, #{ position: [0, 1, 0], color: 0, shine: 0 });
light::look_down();
assert_near(light::radiance(8, 64), 0.75, 0.01);
