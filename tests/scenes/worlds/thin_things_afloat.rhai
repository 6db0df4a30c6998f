// Sheets, ropes and particles displace fluid by the radius of their vertices.
fn water(drag) { reset(); gravity(9.81); yes dynamic; fluid(#{ plane: [0, 1, 0, 0], drag: drag }) }

// A particle floats as a ball does: a cap of a quarter of its diameter holds 5/32 of its volume.
let sea = water([20, 20]);
let beads = particles([[0, 0.2, 0], [1, -0.3, 0]], #{ radius: 0.05, density: 1000 * 5.0 / 32, buoyancy: sea });
assert_near(beads.mass, 2 * 4.0 / 3 * PI * 0.05 ** 3 * 1000 * 5 / 32, 1e-12);
run(300);
for i in 0..2 { assert_near(vertex(beads, i).position.y, 0.025, 1e-4); }
assert_near(submerged vol(beads), beads.mass / 1000, 1e-6);

// What sinks reaches the speed g·(ρ − 1000) / (drag·1000), and goes with the flow.
sea = water([5, 5]);
sea.flow = [0.3, 0, 0];
let sand = particles([[0, -1, 0]], #{ density: 2000, buoyancy: sea });
run(600);
assert_near(sand.speed, vec(0.3, -9.81 / 5, 0), 1e-6);

// A sheet lies as deep as its density says, soft or rigid.
for spring in [[50, 0.1], ()] {
    sea = water([10, 10]);
    let mat = grid(6, 6, 1, 1, #{ spring: spring, radius: 0.02, density: 250, buoyancy: sea, rota: [0, 0, 0.2] });
    assert_near(mat.mass, 250 * 0.04, 1e-9);
    run(600);
    assert_near(mat.position.y, 0.01, 1e-3);
    assert_near(lift vol(mat), vec(0, mat.mass * 9.81, 0), 0.05);
}

// A light rope stands up from the bed, and pulls by its lift less its weight.
sea = water([3, 3]);
let kelp = rope([0, -3, 0], [1, -2, 0], 12, #{ radius: 0.02, density: 400, buoyancy: sea });
let root = attach(vertex(kelp, 0));
run(900);
assert_near(vertex(kelp, 11).position, vec(0, -3 + sqrt(2), 0), 0.01);
assert_near(root.force, PI * 0.02 ** 2 * sqrt(2) * 600 * 9.81, 0.02);

// Of a rigid sheet that stands in the water, exactly the wet part counts.
sea = water([3, 3]);
let board = grid(2, 2, 1, 1, #{ radius: 0.01, mass: 1, buoyancy: sea, rota: [PI / 2, 0, 0], position: [0, 0.13, 0] });
assert_near(submerged vol(board), 0.02 * 0.37, 1e-12);
assert_near(lift center vol(board), vec(0, -0.37 / 2, 0), 1e-4);

// Without drag a bobbing rope keeps its energy.
sea = water([0, 0]);
let noodle = rope([0, 0.1, 0], [1, 0.1, 0], 6, #{ radius: 0.05, density: 500, buoyancy: sea });
run(1200);
let highest = -1.0;
for i in 0..120 { run(1); highest = max(highest, noodle.position.y); }
assert_near(highest, 0.1, 0.005);

// Bubbles from an emitter rise, and stay at the surface.
sea = water([10, 10]);
let bubbles = emitter(#{ position: [0, -0.5, 0], speed: [0, 0, 0], rate: 10, life: 9, density: 500, buoyancy: sea });
run(240);
assert_near((position vertex(0) vol(bubbles)).y, 0, 1e-3);

// A jelly goes on floating after a tear.
sea = water([5, 5]);
let jelly = cube(0.5, #{ divisions: 3, density: 500, spring: [5000, 10], tear: 0.5, buoyancy: sea });
let edges = edges vol(jelly);
position vertex(0) vol(jelly) += [-0.4, 0, 0];
run(400);
assert(edges vol(jelly) < edges);
assert_near(submerged vol(jelly), jelly.mass / 1000, 2e-3);
