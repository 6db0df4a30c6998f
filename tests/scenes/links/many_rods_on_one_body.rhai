// A wheel of rods that spins in space: each rod pulls with m·ω²·r, and the hub stays where it is.
no collision; yes dynamic;
let count = 300;
let hub = ball(0.1, #{ mass: 2 });
let rods = [];
for n in 0..count {
    let out = vec(cos(2 * PI * n / count), sin(2 * PI * n / count), 0);
    rods.push(rod(hub, ball(0.01, #{ mass: 0.5, position: 2 * out, speed: 3 * cross([0, 0, 1], 2 * out) })));
}
run(60);
for each in rods { assert_near(each.force, 0.5 * 9 * 2, 0.02); }
assert_near(hub.position, [0, 0, 0], 1e-6);
