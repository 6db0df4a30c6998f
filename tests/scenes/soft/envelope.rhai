// A skin follows its bones at once; with a spring it lags, and with `dynamic vol` 0 it moves after the display.
let bones = [-1, 1].map(|x| cube(1, #{ position: [x, 0, 0] }));
let skin = box(3, 1, 1, #{ divisions: 4, envelope: bones });
yes dynamic;
bones[1].position += [0, 2, 0];
run(1);
assert_near(position vertex(0) vol(skin), [-1.5, -0.5, -0.5], 1e-4);
assert_near(position vertex(124) vol(skin), [1.5, 2.5, 0.5], 1e-4);

reset(); yes dynamic;
let bone = cube(1);
let loose = particles([[0, 1, 0]], #{ envelope: [bone], spring: [TAU * TAU, 0] });
let heavy = particles([[0, 1, 0]], #{ envelope: [bone], spring: [TAU * TAU, 0], mass: 1 });
bone.position = [1, 0, 0];
let seen = [];
interaction func(4) = || seen.push([loose.position.x, heavy.position.x]);
run(30);
assert(seen[0][0] == 0 && seen[0][1] > 0);
for it in [loose, heavy] { assert_near(it.position, [2, 1, 0], 0.01); }
