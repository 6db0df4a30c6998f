// Jellies of any shape keep no dent from a fall, and keep room under a load that their springs could not bear.
import "soft" as soft;
fn points(jelly) { position vertex(0..jelly.vertices) vol(jelly) }
fn radii(jelly) { points(jelly).map(|p| dist(p, jelly.position)) }
fn span(jelly, axis) {
    let along = points(jelly).map(|p| dot(p, axis));
    along.sort();
    along[-1] - along[0]
}
fn assert_recovers(jelly, before, name) {
    gravity(0); jelly.damping = [3, 3];
    run(150);
    for (radius, i) in radii(jelly) { assert_near(radius, before[i], 0.005 * span(jelly, [1, 0, 0]), name); }
}

let falls = [[|| ball(0.25), 3, 1], [|| ball(0.25), 4, 2], [|| ball(0.25), 5, 3], [|| capsule(0.15, 0.3), 5, 1]];
for (fall, number) in falls {
    reset(); gravity(9.81); ground(); yes dynamic;
    let jelly = fall[0].call();
    jelly.mass = 2; jelly.position = [0, 0.3 + fall[2], 0]; jelly.rota = [0, 0, 0.4];
    soft::jelly(jelly, #{ divisions: fall[1], damping: 0.2 });
    let before = radii(jelly);
    run(100);
    assert_recovers(jelly, before, `fall ${number}`);
}

let loads = [[|| cube(0.5), 2, 300], [|| cube(0.5), 4, 10], [|| cylinder(0.25, 0.5), 3, 30]];
for (trial, number) in loads {
    reset(); gravity(9.81); ground(); yes dynamic;
    let jelly = trial[0].call();
    jelly.mass = 1; jelly.position = [0, 0.27, 0];
    soft::jelly(jelly, #{ divisions: trial[1] });
    let before = radii(jelly);
    let load = box(2, 0.8, 2, #{ mass: trial[2], position: [0, 1.5, 0] });
    for frame in 0..60 {
        run(1);
        let room = span(jelly, [1, 0, 0]) * span(jelly, [0, 1, 0]) * span(jelly, [0, 0, 1]);
        assert(room > 0.3 * 0.5 ** 3, `load ${number}, frame ${frame}: ${room}`);
    }
    remove(load);
    run(60);
    assert_recovers(jelly, before, `load ${number}`);
}

// One that a script has squashed flat stands up without leaping.
reset(); gravity(9.81); ground(); yes dynamic;
let jelly = soft::jelly(cube(0.5, #{ mass: 1, position: [0, 0.26, 0] }), #{ divisions: 3, damping: 0.3 });
position vertex(0..jelly.vertices) vol(jelly) = |i, p| vec(p.x, 0.01 + 0.02 * p.y, p.z);
for frame in 0..120 { run(1); assert(jelly.position.y < 2, `${jelly.position.y}`); }
assert(span(jelly, [0, 1, 0]) > 0.4);
