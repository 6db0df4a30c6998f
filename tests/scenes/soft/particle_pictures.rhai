// How particles are drawn, in a flat figure and in a solid scene. One metre is one pixel.
fn stage(is_flat) {
    reset();
    background("black");
    if is_flat { yes planar; }
    view(#{ eye: [0, if is_flat { 0 } else { 0.01 }, 100], aim: [0, 0, 0], ortho: 16 });
}
fn linear(level) { if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055) ** 2.4 } }
fn seen(x, y) { let im = image(shot(16, 16)); let found = color pixel(8 + x, 8 - y) image(im); remove(im); found }
fn total_light() {
    let im = image(shot(16, 16));
    let total = 0.0;
    for x in 4..12 { for y in 4..12 { total += linear(color pixel(x, y) image(im).g); } }
    remove(im);
    total
}

for is_flat in [true, false] {
    // Light adds in linear light, whatever the order.
    for order in [[0, 1], [1, 0]] {
        stage(is_flat);
        for i in order { particles([[0, 0, 0]], #{ radius: 4, blend: "add", color: [rgb(0.5, 1, 0), rgb(0.5, 0, 0)][i] }); }
        assert_near(linear(seen(0, 0).r), 2 * linear(0.5), 0.01);
        assert(seen(0, 0).g == 1 && seen(0, 0).b == 0 && seen(6, 0).g == 0);
    }

    // A small particle gives the light of its area wherever it lies, and a tiny one that of the least radius.
    for radius in [1e-6, 0.6, 0.9, 2] {
        for shift in [0, 0.23, 0.5] {
            stage(is_flat);
            particles([[shift, 2 * shift, 0]], #{ radius: radius, blend: "add", color: rgba(1, 1, 1, 0.5) });
            let area = PI * max(radius, 0.4) ** 2;
            assert_near(total_light(), 0.5 * area, 0.01 * area);
        }
    }

    // Each has its own size, and radius 0 hides it.
    stage(is_flat);
    let dots = particles([[-4, 0, 0], [4, 0, 0], [0, 5, 0]], #{ radius: 3 });
    color vertex(0..3) vol(dots) = "lime";
    radius vertex(1..3) vol(dots) = [1.5, 0];
    assert(seen(-4, 2).g > 0.99 && seen(4, 0).g > 0.9 && seen(4, 3).g == 0 && seen(0, 5).g == 0);

    // A solid in front hides added light, and one behind does not.
    if !is_flat {
        stage(is_flat);
        particles([[0, 0, 0]], #{ radius: 6, blend: "add", color: "lime" });
        for side in [-1, 1] { cube(4, #{ position: [3 * side, 0, 20 * side], color: "black" }); }
        assert(seen(3, 0).g < 0.3 && seen(-3, 0).g == 1);
    }

    // A trail covers the last frames, fades, and replays from a snapshot.
    stage(is_flat); yes dynamic;
    particles([[-7, 0.5, 0]], #{ mass: 1, speed: [60, 0, 0], radius: 0.5, color: "lime", blend: "add", trail_each: 8 });
    run(9);
    let saved = snapshot();
    run(4);
    let levels = [4, 2, 0, -4].map(|x| seen(x, 1).g);
    assert(levels[0] > levels[1] && levels[1] > levels[2] && levels[2] > 0 && levels[3] == 0, `${levels}`);
    restore(saved);
    run(4);
    assert([4, 2, 0, -4].map(|x| seen(x, 1).g) == levels);

    // While particles are born and die, each trail stays on its own ray from the emitter.
    stage(is_flat); yes dynamic;
    let jet = emitter(#{ rate: 30, life: 0.2, speed: [30, 0, 0], position: [0.5, 0.5, 0], radius: 0.4, trail_each: 30 });
    for frame in 0..30 {
        jet.speed = if frame % 4 < 2 { vec(30, 0, 0) } else { vec(0, 30, 0) };
        if frame % 7 == 6 { age vertex(2) vol(jet) = 1; }
        run(1);
    }
    assert(seen(2, 1).r > 0 && seen(0, 3).r > 0);
    for x in 2..6 { for y in 3..7 { assert(seen(x, y).r == 0); } }
}

// A shadow is as dense as its particle's own alpha, and added light casts none.
fn shadow(alpha, blend) {
    reset();
    ground(#{ color: "white" });
    light(#{ direction: [1, -1, 0] });
    view(#{ eye: [0, 100, 0.01], aim: [0, 0, 0], ortho: 16 });
    let puff = particles([[-6, 6, 0]], #{ radius: 3, blend: blend });
    color vertex(0) vol(puff) = rgba(1, 0, 0, alpha);
    linear(seen(0, 0).g)
}
let lit = shadow(0, "over");
let dark = shadow(1, "over");
assert(dark < 0.5 * lit && shadow(1, "add") == lit);
assert_near(shadow(0.25, "over"), mix(lit, dark, 0.25), 0.05 * lit);
