// A jelly that is thrown down takes up its shape again, and no cell stays inside out.
import "soft" as soft;
gravity(9.81); yes dynamic;
ground();
let jellies = [ball(0.5), cube(0.4), cylinder(0.3, 0.6)];
for (solid, i) in jellies {
    solid.mass = 2;
    solid.position = [5 * i, 4, 0];
    soft::jelly(solid, #{ damping: 0.2 });
}
let least = energy();
for i in 0..50 { run(6); assert(energy() < least + 1, `${energy() - least} J`); least = min(least, energy()); }
for (height, i) in [0.5, 0.2, 0.3] { assert(jellies[i].position.y > 0.8 * height, `${i}: ${jellies[i].position.y}`); }

reset(); gravity(9.81); yes dynamic; yes planar;
ground();
let pad = rect(0.4, 0.4, #{ mass: 2, divisions: 5, spring: [150, 1], position: [0, 4] });
run(300);
assert(pad.position.y > 0.16, `${pad.position.y}`);
