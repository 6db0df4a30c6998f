// A solid is filled with a lattice whose particles stand for its volume.
import "../modules/expect" as expect;

let solid = box(0.6, 0.3, 0.4, #{ position: [1, 0.15, 0] });
let water = liquid(solid, #{ grain: 0.05 });
assert(!exists(solid));
assert(water.vertices == 12 * 6 * 8);
assert_near([water.mass, water.density, water.grain, water.viscosity], [72, 1000, 0.05, 0.001], 1e-9);
assert_near(water.position, [1, 0.15, 0], 1e-12);
assert_near(position vertex(0) vol(water), [0.725, 0.025, -0.175], 1e-12);
water.density = 500;
assert_near(water.mass, 36, 1e-9);

// The lattice turns with the solid.
assert(liquid(box(0.6, 0.3, 0.4, #{ rota: [0.3, 0.5, 1] }), #{ grain: 0.05 }).vertices == 576);

let round = [ball(0.3), cylinder(0.2, 0.5), cone(0.3, 0.5), torus(0.3, 0.1), capsule(0.1, 0.4)];
for solid in round + letters("B", #{ depth: 0.2 }) {
    solid.density = 1000;
    let mass = solid.mass;
    assert_near(liquid(solid, #{ grain: 0.02 }).mass / mass, 1, 0.02);
}
assert_near(liquid(ball(1)).vertices, 30000, 300);

// The overlap of a compound's parts counts once.
let cross = compound([box(0.6, 0.2, 0.2), box(0.2, 0.6, 0.2)]);
assert_near(liquid(cross, #{ grain: 0.05 }).mass, 40, 1e-9);

let heap = sand(cube(0.2), #{ grain: 0.05, repose: 0.7 });
assert_near([heap.density, heap.repose], [1600, 0.7], 1e-9);

let empty = liquid(#{ grain: 0.1, density: 800 });
assert_near([empty.vertices, empty.mass, empty.density, empty.energy], [0, 0, 800, 0], 1e-9);
expect::error(|| empty.mass = 1, "set its `density`");

expect::error(|| water.spring = [10, 0], "liquids and sand do not have");
expect::error(|| mass vertex(0) vol(water) = 1, "all alike");
expect::error(|| water.grain = 0.1, "only be read");
expect::error(|| water.repose, "(liquid) has no `repose`");
expect::error(|| heap.viscosity = 1, "(sand) has no `viscosity`");
expect::error(|| rod(water, [0, 0, 0]), "no link can hold");
expect::error(|| liquid(ground()), "a plane has no end");
expect::error(|| liquid(grid(3, 3, 1, 1)), "not closed");
expect::error(|| pour(cube(1), cube(1)), "a liquid or sand");

// A refusal names a grain that would do, and leaves the solid.
let lake = cube(10);
let message = expect::error(|| liquid(lake, #{ grain: 0.01 }), "1000000000 particles");
assert("0.063 would do" in message);
expect::error(|| liquid(lake, #{ grain: 1, viscosity: -1 }), "viscosity");
assert(exists(lake));

reset();
yes planar;
assert_near(liquid(rect(0.4, 0.2), #{ grain: 0.02 }).mass, 80, 1e-9);
assert_near(liquid(polygon([[0, 0], [1, 0], [0, 0.7]]), #{ grain: 0.01 }).mass, 350, 2);
assert_near(liquid(ball(0.5), #{ grain: 0.01 }).mass, 250 * PI, 5);
