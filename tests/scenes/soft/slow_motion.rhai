// Slow motion of a soft volume is not taken for rest: each case ends where it does under `no sleep`.
import "soft" as soft;
let cases = #{
    "drift": || particles([[0, 0, 0], [1, 0, 0]], #{ mass: 1, speed: [1e-7, 0, 0] }),
    "slide": || {
        gravity(9.81); ground(#{ friction: 0 });
        soft::jelly(cube(0.5, #{ mass: 2, friction: 0, position: [0, 0.255, 0], speed: [1e-4, 0, 0] }), #{ divisions: 2, damping: 0.5 })
    },
    "creep": || {
        gravity(9.81);
        let cord = rope([0, 2, 0], [0.01, 1, 0], 4, #{ mass: 0.1, damping: [500, 0] });
        attach(vertex(cord, 0));
        cord
    },
    "swing": || {
        gravity(0.1);
        let cord = rope([0, 2, 0], [0.01, 1, 0], 4, #{ mass: 0.1 });
        attach(vertex(cord, 0));
        cord
    },
};
for name in cases.keys() {
    let moved = [];
    for may_sleep in [true, false] {
        reset(); yes dynamic;
        if !may_sleep { no sleep; }
        let body = cases[name].call();
        run(300);
        let before = body.position.x;
        run(300);
        moved.push(body.position.x - before);
    }
    assert(moved[1] != 0, name);
    assert_near(moved[0] / moved[1], 1, 1e-6, name);
}
