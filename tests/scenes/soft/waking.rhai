// Every change that concerns a sleeping jelly, or the lid that lies on it, wakes both.
import "soft" as soft;
gravity(9.81); yes dynamic;
let base = box(8, 1, 8, #{ position: [0, -0.5, 0] });
let jelly = soft::jelly(cube(0.5, #{ mass: 2, position: [0, 0.26, 0] }), #{ divisions: 2, damping: 0.5, frequency: 10 });
let lid = box(0.6, 0.05, 0.6, #{ mass: 0.5, position: [0, 0.55, 0] });
run(300);
assert(jelly.speed == vec(0, 0, 0) && lid.speed == vec(0, 0, 0));
let asleep = snapshot();
let changes = #{
    "remove base": || remove(base),
    "remove jelly": || remove(jelly),
    "move base": || { base.position = vec(0, -3, 0); },
    "move jelly": || { jelly.position = vec(2, 1, 0); },
    "ghost": || { base.collision = 0; },
    "lift": || traj(base, "position", [[0, -0.5, 0], [0, 0.5, 0]], #{ duration: 1 }),
    "conveyor": || { base.speed_surface = vec(1, 0, 0); },
    "gravity": || gravity(0, 9.81, 0),
    "field": || field(#{ force: [0, 3, 0], on: [jelly] }),
    "soften": || { jelly.spring = [20, 1]; },
    "load": || { lid.mass = 10; },
    "vertex": || { speed vertex(0..27) vol(jelly) = vec(0, 3, 0); },
    "link": || spring(vertex(jelly, 13), vec(0, 5, 0), #{ stiffness: 20, length: 1 }),
    "bullet": || ball(0.1, #{ mass: 0.5, position: [-3, 0.25, 0], speed: [40, 0, 0] }),
    "pusher": || traj(cube(0.4), "position", [[-1, 0.21, 0], [1, 0.21, 0]], #{ duration: 0.6 }),
    "other jelly": || soft::jelly(cube(0.4, #{ mass: 4, position: [-1, 0.3, 0], speed: [6, 0, 0] }), #{ divisions: 2 }),
};
for name in changes.keys() {
    restore(asleep);
    let before = lid.position;
    changes[name].call();
    run(30);
    assert(dist(lid.position, before) > 0.02, `${name}: moved ${dist(lid.position, before)}`);
}

// A ball that is knocked toward a sleeping sheet within one frame meets it as it would an awake one.
let ends = [];
for may_sleep in [true, false] {
    reset(); gravity(9.81); yes dynamic;
    let sheet = soft::cloth(1, 1, #{ cells: 6, damping: [6, 6], weight: 2 });
    soft::pin(sheet, |p| max(abs(p.x), abs(p.z)) > 0.49);
    run(240);
    assert(sheet.speed == vec(0, 0, 0));
    if !may_sleep { no sleep; }
    let struck = ball(0.1, #{ mass: 0.02, position: [0, 0.5, 0], bounce: 1 });
    ball(0.1, #{ mass: 0.02, position: [0, 0.75, 0], speed: [0, -50, 0], bounce: 1 });
    run(2);
    ends.push(struck.position.y);
}
assert(ends[0] > -0.3);
assert_near(ends[0], ends[1], 0.01);

// A rope wakes when the body that it hangs from is moved, and when its link is removed.
for change in ["move", "cut"] {
    reset(); gravity(9.81); yes dynamic;
    let hook = cube(0.1, #{ position: [0, 2, 0] });
    let cord = rope([0, 2, 0], [0, 1, 0], 8, #{ mass: 0.1, damping: [6, 6] });
    let knot = attach(vertex(cord, 0), hook);
    run(240);
    assert(cord.speed == vec(0, 0, 0));
    let before = cord.position;
    if change == "move" { hook.position = vec(0.3, 2, 0); } else { remove(knot); }
    run(30);
    assert(dist(cord.position, before) > 0.1, change);
}
