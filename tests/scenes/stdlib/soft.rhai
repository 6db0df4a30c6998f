// The helpers give what their options promise.
import "soft" as soft;
gravity(9.81); yes dynamic; no collision;
let banner = soft::cloth(1, 1, #{ cells: 8, stretch: 0.02, rota: [PI / 2, 0, 0], damping: [4, 0] });
assert(soft::pin(banner, |p| p.y > 0.49).len() == 9 && soft::select(banner, |p| p.y < -0.49).len() == 9);
let bar = cube(1, #{ position: [5, 0, 0], angle: 1 });
let flag = soft::flag(vec(0, 2, 5), 1.5, 1, #{ cells: 9 });
let tied = soft::pin(flag, |p| p.x > 1.49, bar);
let balloon = soft::balloon(0.2, #{ swell: 0.2, damping: [9, 0] });
assert(tied.len() == 7 && tied.all(|link| link.error < 1e-9));
run(180);
assert_near((position vertex(76) vol(banner)).y, -0.51, 0.003);
let radii = (position vertex(0..balloon.vertices) vol(balloon)).map(|p| dist(p, balloon.position));
assert_near(radii.reduce(|sum, radius| sum + radius, 0) / radii.len(), 0.24, 0.003);

reset(); yes dynamic;
let sun = ball(0.1);
field(#{ center: sun, strength: 3 });
let planet = soft::orbit(ball(0.1, #{ mass: 1, position: [2, 0, 0] }), sun, 3);
let air = soft::gusts([4, 0, 0], 0.5);
air.on = [];
let jelly = soft::jelly(cube(1, #{ mass: 5, position: [0, 900, 0] }), #{ frequency: 2, damping: 0 });
position vertex(0..jelly.vertices) vol(jelly) = |i, p| p + vec(0, 0.02 * (p.y - 900), 0);
let crossings = 0;
let was_tall = true;
interaction func(3) = || {
    let is_tall = (position vertex(104) vol(jelly)).y - (position vertex(74) vol(jelly)).y > 1;
    if is_tall != was_tall { crossings += 1; was_tall = is_tall; }
};
run(300);
assert_near(planet.position.length(), 2, 1e-4);
assert(dist(air.wind, [4, 0, 0]) > 0.01 && dist(air.wind, [4, 0, 0]) < 4);
assert_near(crossings / 10.0, 2, 0.6);
