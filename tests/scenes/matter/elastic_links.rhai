// Links hold a stiff solid, and it holds them. A load at the tip of a cantilever bends it by FL³/(3EI).
gravity(10); yes dynamic; no collision; no sleep;
let beam = box(1, 0.05, 0.05, #{ mass: 0.1, cell: 0.025, elasticity: [1e10, 0.0], damping_elastic: 0.5 });
let tip = 0;
let pins = [];
for i in 0..beam.vertices {
    let p = vertex(beam, i).position;
    if p.x < -0.499 { pins.push(attach(vertex(beam, i))); }
    if (p - vec(0.5, 0, 0)).length() < 1e-6 { tip = i; }
}
let load = ball(0.05, #{ mass: 20, damping: 20, position: [0.5, -0.3, 0] });
rod(vertex(beam, tip), load);

// A welded plank stays up, and a hinged one swings as a rigid one does.
let options = #{ mass: 2, cell: 0.05, elasticity: 1e10 };
let welded = box(0.6, 0.1, 0.1, options);
anc(welded, WORLD, #{ kind: "weld", at: [-0.3, 0, 0] });
let planks = [box(0.6, 0.1, 0.1, options), box(0.6, 0.1, 0.1, #{ mass: 2 })];
for plank in planks { anc(plank, WORLD, #{ kind: "hinge", at: [-0.3, 0, 0], axis: [0, 0, 1] }); }

// A spring stretches by mg/k.
let hung = cube(0.1, options + #{ damping: 10 });
spring(hung, [0, 1, 0], #{ stiffness: 200 });
run(90);
assert_near((-0.3 - load.position.y) / (200 / (3 * 1e10 * 0.05 ** 4 / 12)), 1, 0.03);
assert(load.speed.length() < 1e-3);
assert_near(welded.position, vec(0, 0, 0), 2e-4);
assert_near(planks[0].position, planks[1].position, 0.02);
assert_near(hung.position.y, -0.1, 0.002);
