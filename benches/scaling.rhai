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

/// Does the work once for each of the items, and prints the time that they took together.
fn report_each(name, items, work) {
    let start = timestamp();
    for item in items { work.call(item); }
    print(`${name}: ${fixed(start.elapsed * 1000, 3)} ms`);
}

/// Makes balls of 1 kg that hang in the air, 2 m apart in rows of 50.
fn scatter(count) {
    let balls = [];
    for i in 0..count { balls.push(ball(0.2, #{ mass: 1, position: [i % 50 * 2, 50, div(i, 50) * 2] })); }
    balls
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

if begins("patches") {
    let patches = [];
    for i in 0..200 * times {
        patches.push(grid(3, 3, 0.2, 0.2, #{ mass: 0.1, spring: [20, 0], position: [i % 20 * 0.21, 1, div(i, 20) * 0.21] }));
    }
    report(`${patches.len()} small cloths side by side`, 9, || run(1));
    report_each("  the contacts of each", patches, |patch| contacts(patch));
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

if begins("rods") {
    no collision;
    let hub = ball(1, #{ mass: 100, position: [49, 60, 0] });
    attach(hub);
    for b in scatter(100 * times) { rod(b, hub); }
    report(`${100 * times} balls on rods from one dynamic body`, 9, || run(1));
}

if begins("springs") {
    let hub = cube(1, #{ position: [49, 60, 0] });
    let balls = scatter(4000 * times);
    report_each(`${balls.len()} springs on one static body, to make them`, balls, |b| spring(b, hub));
    report("  a frame", 9, || run(1));
    report_each("  to remove them", links(), |it| remove(it));
}

if begins("fields") {
    let balls = scatter(2000 * times);
    let fields = [];
    report_each(`a field for each of ${balls.len()} balls, to make them`, balls,
        |b| fields.push(field(#{ force: [1, 0, 0], on: [b] })));
    report("  a frame", 9, || run(1));
    report_each("  to change them", fields, |f| { f.force = [0, 0, 1]; });
    report_each("  to remove them", fields, |f| remove(f));
    for b in balls { field(|p, v, t| -v, #{ on: [b] }); }
    report("  a frame with closures", 5, || run(1));
}

if begins("magnets") {
    let balls = scatter(2000 * times);
    for i in 1..balls.len() { field(#{ center: balls[i - 1], strength: 1, on: [balls[i]] }); }
    report(`${balls.len()} balls, each in the field of its neighbour`, 9, || run(1));
}

if begins("fluids") {
    let balls = scatter(2000 * times);
    report_each(`a fluid for each of ${balls.len()} balls, to make them`, balls,
        |b| { b.buoyancy = fluid(#{ level: 50, density: 60 }); });
    report("  a frame", 9, || run(1));
    report_each("  to remove them", balls, |b| remove(b.buoyancy));
}

if begins("materials") {
    let balls = scatter(2000 * times);
    report_each(`a material for each of ${balls.len()} balls`, balls,
        |b| material(`${b}`, "felt", #{ bounce: 0.5 }));
}

if begins("rays") {
    ground();
    let balls = scatter(2000 * times);
    let look_down = |b| raycast(b.position, [0.1, -1, 0]);
    report(`a ray from each of ${balls.len()} falling balls`, 9, || {
        run(1);
        for b in balls { look_down.call(b); }
    });
    report("  one ray in each frame", 9, || { run(1); look_down.call(balls[0]); });
    report_each("  a ray after moving each", balls, |b| { b.position += vec(0.7, 1, 0); look_down.call(b); });
    report_each("  a ray after removing each", balls, |b| { remove(b); raycast([0, 90, 0], [0, -1, 0]); });
    report_each("  a ray after adding each", 0..balls.len(), |i| look_down.call(cube(1, #{ position: [2 * i, 5, 0] })));
}

if begins("neighbours") {
    no collision;
    // Each of them has ten others within 4 m, in a grid of 2 m by 2.3 m.
    let agents = scatter(1000 * times);
    for agent in agents { agent.position.z *= 1.15; }
    let laps = [];
    for lap in 0..15 {
        run(1);
        let start = timestamp();
        for agent in agents { near(agent.position, 4); }
        laps.push(start.elapsed * 1000);
    }
    laps.sort();
    print(`the neighbours of each of ${agents.len()} falling balls: ${fixed(laps[7], 3)} ms`);
}

if begins("shards") {
    report(`a box in ${100 * times} pieces`, 9, || shatter(box(2, 1, 0.5), 100 * times));
}

if begins("emitters") {
    for b in scatter(100 * times) { emitter(#{ position: b.position + vec(1, 0, 0), rate: 300 }); }
    report(`${100 * times} emitters among as many balls`, 9, || run(1));
}

if begins("brushes") {
    for i in 0..2000 * times { brush(image(4, 4, "grey")); }
    report_each(`${2000 * times} images with a brush each, to remove them`, images(), |it| remove(it));
}

// With `--csv traces.csv`, this includes writing the table.
if begins("traces") {
    no dynamic;
    let names = [];
    for i in 0..400 * times { names.push(`value ${i}`); }
    report(`${names.len()} traces`, 25, || {
        for name in names { trace(name, 1.5); }
        run(1);
    });
}

if begins("params") {
    report_each(`${2000 * times} parameters, to declare them`, 0..2000 * times, |i| param(`value ${i}`, i));
    report_each("  to read them", 0..2000 * times, |i| param(`value ${i}`));
}
