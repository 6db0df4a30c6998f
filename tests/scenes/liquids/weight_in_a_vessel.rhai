// A light cup that hangs on a spring, or stands on the ground, bears the weight of the water in it.
yes planar; gravity(9.81); yes dynamic;
fn cup_at(height) {
    let parts = [rect(0.24, 0.02, #{ density: 100, position: [0, height + 0.01] })];
    for side in [-1, 1] { parts.push(rect(0.02, 0.3, #{ density: 100, position: [side * 0.11, height + 0.17] })); }
    compound(parts)
}
let cup = cup_at(0);
let water = liquid(rect(0.2, 0.2, #{ position: [0, 0.12] }), #{ grain: 0.01 });
let start = snapshot();
let height = cup.position.y;
anc(cup, WORLD, #{ kind: "slider", axis: [0, 1, 0] });
spring([0, 2], cup, #{ stiffness: 4000, damping: 600 });
run(180);
assert_near((height - cup.position.y) * 4000 / (9.81 * (cup.mass + water.mass)), 1, 0.02);

restore(start);
ground();
run(180);
assert_near([cup.position.x, cup.position.y, water.position.y], [0, height, 0.12], 0.003);
assert(water.energy / water.mass < 1e-4);
