import "soft" as soft;
import "../contacts/modules/kit" as kit;
// Among many moving balls, `near` agrees with measuring each.
yes dynamic; no collision;
let balls = [];
for i in 0..80 { balls.push(ball(random(0.1, 0.5), #{ mass: 1, position: [random(0, 9), random(0, 9), 0], speed: [random(-3, 3), 0, 0] })); }
for frame in 0..3 {
    run(5);
    for asker in balls {
        let gap = |other| max(dist(other.position, asker.position) - other.radius, 0);
        let found = near(asker.position, 1.5);
        assert(found.len() == balls.filter(|other| gap.call(other) <= 1.5).len());
        for i in 1..found.len() { assert(gap.call(found[i - 1]) <= gap.call(found[i]) + 1e-12); }
    }
}

// Shapes count by their true form: a hole is empty, and a closed mesh is full.
reset();
let floor = ground();
let ring = torus(1, 0.1, #{ position: [0, 5, 0], sensor: 1 });
let ell = kit::ell(1.0);
ell.position += vec(10, 5, 0);
let sheet = soft::cloth(1, 1, #{ cells: 2, position: [20, 5, 0] });
assert(near([0, 5, 0], 0.85) == [] && near([0, 5, 0], 0.95) == [ring] && near([0, 5, 0], 6) == [ring, floor]);
assert(near([10.5, 5.5, 0.5], 0) == [ell] && near([11.5, 6.5, 0.5], 0.4) == []);
assert(near([20.2, 5.3, 0.1], 0.31) == [sheet]);
let probe = cube(0.2, #{ position: [10.5, 5.5, 0.5] });
assert(overlaps(probe) == [ell] && overlaps(ell) == [probe]);
probe.position = [0, 0.1, 0];
assert(overlaps(probe) == [], "touching is not overlapping");
probe.position = [20, 5.05, 0];
assert(overlaps(sheet) == [probe] && overlaps(floor) == []);

// A cast passes sensors, stops at the nearest solid, and runs along a tiled floor that it rests on.
probe.position = [1, 9, 0];
let hit = cast(probe, [0, -20, 0]);
assert(hit.vol == floor && cast(probe, [0, -8, 0]) == ());
assert_near([hit.dist, hit.point.x, hit.point.y, hit.normal.y], [8.9, 1, 0, 1], 1e-4);
probe.position = [11.5, 9, 0.5];
assert_near(cast(probe, [0, -20, 0]).dist, 2.9, 1e-4);
assert(cast(probe, [0, -20, 0], #{ except: [ell] }).vol == floor);
reset(); gravity(9.81); yes dynamic;
kit::floor_of("tiles", 10, 1.0);
let wall = cube(1, #{ position: [4, 0.5, 0] });
let crate = cube(0.5, #{ mass: 1, position: [-3.5, 0.25, 0] });
run(30);
assert(cast(crate, [9, 0, 0]).vol == wall);
