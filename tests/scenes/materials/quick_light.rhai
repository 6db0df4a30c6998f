fn linear(c) { if c < 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055) ** 2.4 } }
fn seen() { linear(shot(16, 16).mean.g) }
fn close_up() { view(#{ eye: [0, 0, 5], aim: [0, 0, 0], ortho: 0.02 }); }

// A glowing ball of radiance L and radius r, at a height d, gives the white floor below it a radiance of L·(r/d)².
sky("black");
ground(#{ color: 1, shine: 0 });
ball(0.25, #{ position: [0, 2, 0], color: 1, glow: 16, shine: 0 });
view(#{ eye: [0, 3, 6], aim: [0, 0, 0], ortho: 0.02 });
assert_near(seen(), 0.25, 0.01);

// Glow is not clamped, and each stop of exposure doubles it. The film tone stays below white.
reset(); sky("black"); close_up();
cube(1, #{ color: 1, glow: 5, shine: 0 });
assert_near(seen(), 5, 0.01);
view(#{ exposure: -2 });
assert_near(seen(), 1.25, 0.01);
view(#{ tone: "film" });
assert(seen() > 0.8 && seen() < 1);

// A non-metal reflects 4% of the sky for each unit of shine, and a metal its colour.
for look in [[#{ color: 0, roughness: 0 }, 0.04], [#{ color: 0, roughness: 0, shine: 0.5 }, 0.02], [#{ color: 0.7, metal: 1 }, linear(0.7)]] {
    reset(); sky("white"); close_up();
    cube(1, look[0]);
    assert_near(seen(), look[1], 0.002, `${look[0]}`);
}

// Each face of a pane reflects R = 4%, so (1 − R)/(1 + R) gets through, in the channels that its colour passes.
reset(); sky("black"); close_up();
box(4, 4, 0.1, #{ position: [0, 0, -20], color: 1, glow: 0.5, shine: 0 });
box(1, 1, 0.1, #{ color: rgb(0, 1, 0), glass: 1.5 });
assert_near(seen(), 0.5 * 0.96 / 1.04, 0.006);
assert_near(shot(16, 16).max.r, 0, 0.01);

// A sky whose radiance is 1 above the horizon and 0 below gives (1 + cos t)/2 to a surface that is tilted by t.
for eye in [[0, 5, 0.001], [0, 3, 4], [5, 0, 0], [0, -3, 4]] {
    reset();
    sky(picture(128, 64, |x, y| if y < 32 { 1 } else { 0 }));
    ball(1, #{ color: 1, shine: 0 });
    view(#{ eye: eye, aim: [0, 0, 0], ortho: 0.02 });
    assert_near(seen(), 0.5 + eye[1] / 10.0, 0.02, `${eye}`);
}

// The sky's middle lies ahead, with +x to its right, and a mirror shows what is behind the eye.
reset();
sky(picture(128, 64, |x, y| rgb(x / 127, if abs(x - 64) > 48 { 1 } else { 0 }, 0)));
ball(0.3, #{ color: 1, metal: 1, roughness: 0 });
view(#{ eye: [0, 0, 5], aim: [0, 0, 0] });
let frame_shot = image(shot(64, 64));
assert((color pixel(60, 32) image(frame_shot)).r > 0.52 && (color pixel(3, 32) image(frame_shot)).r < 0.48);
assert_near((color pixel(32, 32) image(frame_shot)).g, 1, 0.02);
assert_near((color pixel(3, 32) image(frame_shot)).g, 0, 0.02);
