// A cloth that sags holds water, and so does a floor of elastic solid.
import "soft" as soft;
gravity(9.81); yes dynamic;
let sheet = grid(13, 13, 0.6, 0.6, #{ mass: 0.3 });
position vertex(0..sheet.vertices) vol(sheet) = |i, p| p - vec(0, 0.2 * cos(PI * p.x / 0.6) * cos(PI * p.z / 0.6), 0);
sheet.spring = [500, 0.5];
soft::pin(sheet, |p| max(abs(p.x), abs(p.z)) > 0.299);
let water = liquid(ball(0.08, #{ position: [0, -0.05, 0] }), #{ grain: 0.016 });
run(90);
for p in position vertex(0..water.vertices) vol(water) { assert(p.y > -0.22, `a drop at ${p}`); }

reset();
yes planar; gravity(9.81); yes dynamic;
chain([[-0.2, 1], [-0.2, 0], [0.2, 0], [0.2, 1]]);
rect(0.396, 0.1, #{ density: 1200, position: [0, 0.052], cell: 0.05, elasticity: 1e6 });
let pool = liquid(rect(0.4, 0.1, #{ position: [0, 0.17] }), #{ grain: 0.01 });
run(90);
assert_near(pool.position.y, 0.155, 0.01);
