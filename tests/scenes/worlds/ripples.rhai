// In a pond with no damping at all, a dropped ball makes waves that rock a raft, and neither comes to move more than the fall allows.
gravity(9.81); yes dynamic; yes image; no collision;
let waves = image(64, 64, "teal", #{ dynamic: 1, spring: [0, 0], tension: 300, border: "wrap" });
let pond = fluid(#{ surface: waves, size: [8, 8], drag: [0, 0] });
let dropped = ball(0.4, #{ density: 500, position: [0, 0.3, 0], buoyancy: pond });
let raft = box(0.8, 0.3, 0.8, #{ density: 500, position: [2, 0, 0.5], buoyancy: pond });
let peaks = [];
for span in 0..4 {
    let peak = 0.0;
    for i in 0..900 { run(1); peak = max(peak, dropped.energy + raft.energy); }
    peaks.push(peak);
    assert(raft.speed_rota.length() > 1e-4);
}
assert(peaks[0] > 0.1 * dropped.mass * 9.81 * 0.3 && peaks.all(|peak| peak < dropped.mass * 9.81 * 0.3), `${peaks}`);
assert(peaks[3] < peaks[0], `${peaks}`);

// Slow waves that resonate with a float do not pump it up.
reset(); gravity(9.81); yes dynamic; yes image;
let slow = image(24, 24, "gray", #{ dynamic: 1, spring: [1, 0], tension: 0.5 });
let plank = box(1, 0.3, 1, #{ density: 300, position: [0, 0.3, 0], buoyancy: fluid(#{ surface: slow, size: [4, 4], drag: [0, 0] }) });
let heights = [0.0, 0.0, 0.0];
for i in 0..10800 { run(1); heights[div(i, 3600)] = max(heights[div(i, 3600)], plank.position.y); }
assert(heights[1] < heights[0] && heights[2] < heights[1] && heights[2] < 0.3, `${heights}`);
