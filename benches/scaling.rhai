// How the cost of a frame follows the work: `simrun benches/scaling.rhai --threads 1`.
// `--set times=10` makes each scene ten times as large, and `--set only=cloth` runs one.
let times = param("times", 1);
let only = param("only", "");

/// Prints the median time of `count` calls.
fn report(name, count, work) {
    let laps = [];
    for lap in 0..count {
        let start = timestamp();
        work.call();
        laps.push(start.elapsed * 1000);
    }
    laps.sort();
    print(`${name}: ${fixed(laps[div(count, 2)], 3)} ms`);
}

fn begins(scene) {
    reset(); gravity(9.81); yes dynamic; yes image;
    only == "" || only == scene
}

if begins("pixels") {
    let pond = image(round(1920 * sqrt(times)), round(1080 * sqrt(times)), "grey", #{ dynamic: 1 });
    dab(brush(pond, #{ radius: 8, color: "white" }), 900, 500);
    report(`${pond.width} x ${pond.height} pixels, one ripple`, 120, || run(1));
    pond.speed = |x, y| sin(0.1 * x + 0.07 * y);
    report("  all in motion", 15, || run(1));
}

if begins("bodies") {
    ground();
    let count = 5000 * times;
    let start = timestamp();
    for i in 0..count { cube(1, #{ mass: 1, position: [i % 100 * 1.5, 0.5, div(i, 100) * 1.5] }); }
    print(`${count} cubes, to make one: ${fixed(start.elapsed * 1e6 / count, 2)} µs`);
    report("  awake on the ground", 25, || run(1));
    run(60);
    report("  asleep", 25, || run(1));
    ball(0.2, #{ mass: 1, position: [-3, 9, 0] });
    report("  asleep, beside a falling ball", 25, || run(1));
    start = timestamp();
    for v in volumes() { remove(v); }
    run(1);
    print(`  to remove one: ${fixed(start.elapsed * 1e6 / count, 2)} µs`);
}

if begins("cloth") {
    let side = round(128 * sqrt(times));
    let sheet = grid(side, side, 1, 1, #{ mass: side * side / 16384, spring: [200, 0] });
    attach(vertex(sheet, 0));
    report(`a cloth of ${sheet.vertices} vertices`, 9, || run(1));
}

if begins("links") {
    no collision;
    let above = WORLD;
    for i in 0..1000 * times {
        let bead = ball(0.1, #{ mass: 1, position: [i % 10 + 1, 0, div(i, 10)] });
        anc(bead, if i % 10 == 0 { WORLD } else { above }, #{ at: [i % 10, 0, div(i, 10)] });
        above = bead;
    }
    report(`${1000 * times} joints in chains of ten`, 15, || run(1));
}
