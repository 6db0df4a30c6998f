// Turned solids have the volumes of geometry, and a cup holds what is poured into it.
import "solids" as solids;

// A polygon of n sides has this part of its circle's area.
fn share(sides) { sides * sin(TAU / sides) / TAU }

let cone = solids::lathe([[0, 0], [1, 0], [0, 2]], #{ density: 1, sides: 12 });
assert_near(cone.mass, share(12) * PI * 2 / 3, 1e-9);
let heavy = solids::cup(1, 2, #{ density: 1, wall: 0.25 });
assert_near(heavy.mass, share(32) * PI * (2 - 0.75 ** 2 * 1.75), 1e-9);
remove(cone);
remove(heavy);

for refused in [|| solids::lathe([[1, 0], [1, 1], [0, 1]]), || solids::lathe([1, 2, 3]), || solids::cup(1, 1, #{ wall: 1 })] {
    let message = "";
    try { refused.call(); } catch (error) { message = `${error}`; }
    assert(message.contains("must"));
}

gravity(9.81);
solids::cup(0.05, 0.1);
let water = liquid(cylinder(0.03, 0.06, #{ position: [0, 0.05, 0] }), #{ grain: 0.006 });
yes dynamic;
run(60);
let depth = water.mass / 1000 / (share(32) * PI * 0.045 ** 2);
assert_near(water.position.y, 0.005 + depth / 2, 0.002);
