// Whatever concerns a body asleep on a link wakes it.
let changes = #{
    removed: |b, l, hook| remove(l),
    inactive: |b, l, hook| { l.active = false; },
    longer: |b, l, hook| { l.length = 2; },
    ranged: |b, l, hook| { l.limit = [0, 2]; },
    weaker: |b, l, hook| { l.max_force = 1; },
    softer: |b, l, hook| { l.stiff = false; l.frequency = 0.5; },
    hook_moved: |b, l, hook| { hook.position = [0, 1, 0]; },
    hook_freed: |b, l, hook| { hook.mass = 1; },
    hook_removed: |b, l, hook| remove(hook),
    tilted: |b, l, hook| gravity(5, -5, 0),
    pushed: |b, l, hook| { b.force = [5, 0, 0]; },
    struck: |b, l, hook| impulse(b, [1, 0, 0], b.position),
    tethered: |b, l, hook| { b.collision_anc = [[5, 0, 0], 0, 1, 5]; },
};
for name in changes.keys() {
    reset(); gravity(9.81); yes dynamic;
    let hook = ball(0.1);
    let b = ball(0.1, #{ mass: 1, position: [0, -1, 0] });
    let l = rod(hook, b);
    run(180);
    let change = changes[name];
    change.call(b, l, hook);
    run(30);
    assert(dist(b.position, [0, -1, 0]) > 0.1, name);
}
