// A stiff cantilever that is let go keeps its swing: after ten periods its energy is still that of the start.
let beam = box(1, 0.05, 0.05, #{ density: 2700, cell: 0.05, elasticity: [2e9, 0.3] });
for i in 0..beam.vertices { if vertex(beam, i).position.x < -0.499 { attach(vertex(beam, i)); } }
gravity(9.81); yes dynamic;
let sag = 1.5 * 2700 * 9.81 / (2e9 * 0.05 ** 2);
let ys = [];
fn F3() { if frame >= 80 { ys.push(vertex(beam, 20).position.y + 0.025); } }
run(120);
ys.sort();
assert_near((ys[-1] - ys[0]) / (2 * sag), 1, 0.06);
