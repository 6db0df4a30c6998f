// A small ball between the vertices of a rope or a sheet is noticed by it, or pushed.
let heard = [];
fn on_contact(c) { heard.push(c.a); }
yes dynamic;
let wire = rope([-1, 0, 0], [1, 0, 0], 3, #{ sensor: 1 });
let shot = ball(0.05, #{ mass: 0.1, position: [0.5, 1, 0], speed: [0, -2, 0] });
run(60);
assert(heard == [wire] && shot.speed == vec(0, -2, 0), `${heard}`);

reset(); yes dynamic;
grid(11, 11, 2, 2, #{ spring: [100, 1], collision_force: 1000 });
shot = ball(0.08, #{ mass: 0.1, position: [0.1, 1, 0.1], speed: [0, -1, 0] });
run(120);
assert_near(shot.speed.y, 1, 0.15);
