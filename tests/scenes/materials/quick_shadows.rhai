// The alpha of a shadow catcher at a point of the ground, with a sun 45° up toward -z.
fn shadow(options, z) {
    reset();
    sky(picture(128, 64, |x, y| if hypot(x - 63.5, y - 15.5) < 1.6 { 20 } else { 0.1 }));
    background(rgba(0, 0, 0, 0));
    ground(#{ shadow_only: 1 });
    ball(0.5, options + #{ position: [0, 2, 0] });
    view(#{ eye: [8, 3, z], aim: [0, 0, z], ortho: 0.2 });
    shot(16, 16).mean.a
}
assert(shadow(#{}, 2) > 0.95);
assert_near(shadow(#{}, -2), 0, 0.01);
assert_near(shadow(#{ glass: 1.5 }, 2), 0.3, 0.1);

// A closed room that only a panel lights has light on the floor, and on the ceiling behind the panel too.
reset();
sky("black");
for axis in [vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1)] {
    let sides = vec(2.1, 2.1, 2.1) - axis * 2;
    for side in [-1.05, 1.05] { box(sides.x, sides.y, sides.z, #{ position: axis * side, color: 0.8, shine: 0 }); }
}
box(0.5, 0.02, 0.5, #{ position: [0, 0.99, 0], color: 1, glow: 15 });
for y in [-1, 1] {
    view(#{ eye: [0, 0, 0.5], aim: [0.6, y, 0], fov: 0.1 });
    let level = shot(16, 16).mean.g;
    assert(level > 0.2 && level < 0.8, `${level} at y = ${y}`);
}
