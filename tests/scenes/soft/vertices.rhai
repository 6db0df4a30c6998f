// Vertices are read and written singly, by ranges and by closures, and the whole follows.
import "../modules/expect" as expect;

let sheet = grid(3, 2, 2, 1, #{ mass: 6, position: [0, 5, 0] });
assert(vertices vol(sheet) == 6 && edges vol(sheet) == 11 && spring vol(sheet) == ());
assert_near(position vertex(5) vol(sheet), [1, 5, 0.5], 1e-12);
spring vol(sheet) = 10, -1;
assert(spring vertex(0) vol(sheet) == [10.0, 1.0]);
position vertex(0) vol(sheet).y += 6;
assert_near(sheet.position, [0, 6, 0], 1e-12);
mass vertex(0..2) vol(sheet) = |i, p| 2 + i;
assert_near(sheet.mass, 9, 1e-12);
assert_near(sheet.position.y, 5 + 12 / 9.0, 1e-12);
speed vertex(1) vol(sheet) = 3, 0, 0;
assert_near(momentum(), [9, 0, 0], 1e-12);
sheet.position += [1, 0, 0];
assert_near(vertex(sheet, 5).position, [2, 5, 0.5], 1e-12);
color vertex([1, 2]) vol(sheet) = "red";
assert((color vertex(2) vol(sheet)).g == 0 && (color vertex(3) vol(sheet)).g > 0);
expect::error(|| position vertex(6) vol(sheet), "has no vertex(6): its vertices run from 0 to 5");
expect::error(|| mass vertex(0) vol(sheet) = 0, "mass vertex(0) vol(1) cannot be 0");
expect::error(|| vertex(sheet, -1), "has no vertex(-1)");
expect::error(|| pressure vol(sheet) = 1, "its surface is not closed");

// Each vertex has its own forces and limits.
reset();
let dust = particles([[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0], [4, 0, 0]], #{ mass: 5 });
force vertex(0..4) vol(dust) = 0, 4, 0;
acc vertex(4) vol(dust) = 0, -2, 0;
limit force vertex(1) vol(dust) = 1;
limit speed vertex(2) vol(dust) = 0.5;
limit position vertex(3) vol(dust) = [-9, -9, -9], [9, 0.25, 9];
yes dynamic;
run(60);
for (want, i) in [4, 1, 0.5, 0, -2] { assert_near((speed vertex(i) vol(dust)).y, want, 1e-9); }
assert_near(acc vertex(0) vol(dust), [0, 4, 0], 1e-9);

// On a rigid volume a vertex force acts at that point, and moving vertices changes the shape.
reset();
let block = cube(2, #{ mass: 3 });
force vertex(7) vol(block) = 0, 0.006, 0;
let hill = grid(5, 5, 4, 4, #{ position: [10, 0, 0] });
position vertex(0..25) vol(hill) = |i, p| [p.x, 2 - abs(p.x - 10), p.z];
yes dynamic;
run(1);
assert_near(block.acc_rota, cross([1, 1, 1], [0, 0.006, 0]) / 2, 1e-6);
assert_near(raycast([10.5, 9, 0.2], [0, -1, 0]).point.y, 1.5, 1e-6);
