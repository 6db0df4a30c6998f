// Position and spin limits hold in every frame, and `limit force` leaves gravity alone.
gravity(10);
let boxed = ball(0.1, #{ mass: 1, speed: [5, 0], limit_position: [[-1, -1, -1], [1, 1, 1]] });
let top = ball(0.1, #{ mass: 1, position: [5, 0], force_rota: 100, limit_speed_rota: 3, limit_force: 0 });
fn F5() { assert(boxed.position.x <= 1 && boxed.position.y >= -1 && top.speed_rota.length <= 3 + 1e-9); }
yes dynamic;
run(60);
assert_near(boxed.position, [1, -1, 0], 1e-9);
assert_near(top.speed, [0, -10, 0], 1e-9);
