// A compound rolls on its round part, and an idle link bears nothing.
gravity(9.81); yes dynamic;
ground();
let wheel = compound([ball(0.2)], #{ mass: 1, position: [0, 0.2, 0], rolling: 0.05, speed: [2, 0, 0], speed_rota: -10 });
let hook = attach(ball(0.1, #{ mass: 2, position: [0, 50, 9] }));
run(60);
hook.active = false;
run(60);
assert_near(wheel.speed.x, 2 - 2 * 0.05 * 9.81, 0.02);
assert(hook.force == 0);
