// Whatever else is made, moved or removed out of reach, each of these scenes gives the same bits.
fn loose() {
    let all = [];
    for n in 0..6 {
        let place = [3 * n, 0.6 + 0.1 * n, 0];
        all.push(cube(0.5, #{ mass: 1, position: place, speed: [0.5, 0, 0.2 * n], speed_rota: [n, 0, 1] }));
        all.push(ball(0.25, #{ mass: 1, position: vec(0.1, 0.7, 0) + place, bounce: 0.5 }));
    }
    all
}
fn chain() {
    let all = [];
    for n in 0..4 {
        let link = capsule(0.05, 0.4, #{ mass: 1, position: [0, 1.25 + 0.5 * n, 0], speed: [0.1 * n, 0, 0] });
        if n > 0 { anc(link, all[-1], #{ kind: "ball", at: [0, 1 + 0.5 * n, 0], axis: [0, 1, 0], limit: [0, 1] }); }
        all.push(link);
    }
    all
}
fn on_jelly() {
    [cube(0.5, #{ mass: 1, divisions: 2, spring: [300, 1], position: [0, 0.3, 0] }), ball(0.1, #{ mass: 0.2, position: [0, 1, 0] })]
}

fn outcome(build, crowded) {
    reset(); gravity(9.81); ground(); yes dynamic;
    if crowded {
        // These share SIMD lanes with the scene, and the removed ones leave it their slots in another order.
        let others = [];
        for n in 0..40 { others.push(cube(0.5, #{ mass: 2, position: [n * 0.6, 0.3 + n % 3, 100], speed_rota: [0, n, 2] })); }
        for n in [3, 17, 9, 30, 1, 22] { remove(others[n]); }
        let line = rope([0, 2, -100], [1, 2, -100], 8, #{ mass: 1 });
        attach(vertex(line, 0));
        field(#{ wind: [3, 0, 0], on: [line] });
        spring([0, 3, -50], ball(0.01, #{ mass: 1, position: [0, 2, -50] }), #{ stiffness: 1e6 });
    }
    let bodies = build.call();
    run(90);
    bodies.map(|body| [body.position, body.speed, body.speed_rota])
}
for build in [loose, chain, on_jelly] { assert_near(outcome(build, true), outcome(build, false), 0); }
