// A caterpillar: a row of bones moved by keyframes, in a skin (an envelope) that lags and wobbles.
//
//     simrun scripts/creature.rhai --set alpha=0.4      (to see the bones)

ground();

// A tube along x, with a bulge for each segment.
let points = [];
let faces = [];
for i in 0..=72 {
    let x = 2.4 * i / 72 - 1.2;
    let radius = 0.2 * (1 - (x / 1.2001) ** 8) ** 0.5 * (0.93 + 0.07 * cos(x * TAU / 0.3));
    for j in 0..16 {
        points.push([x, 0.2 + radius * cos(TAU * j / 16), radius * sin(TAU * j / 16)]);
        if i < 72 { faces.push([16 * i + j, 16 * i + (j + 1) % 16, 16 * i + 16 + (j + 1) % 16, 16 * i + 16 + j]); }
    }
}
let bones = [];
for i in 0..8 { bones.push(ball(0.06, #{ position: [0.3 * i - 1.05, 0.2, 0], color: "ivory" })); }
let alpha = param("alpha", 1.0, #{ min: 0.1, max: 1 });
let skin = mesh(points, faces, #{ envelope: bones, spring: [0.5, 0.02] });
color vertex(0..skin.vertices) vol(skin) = |i, p| {
    let shade = mix("#2f8f5b", "#b5e05a", 0.5 + 0.5 * cos(p.x * TAU / 0.3));
    let head = mix(shade, "#f08a3e", smoothstep(0.85, 0.92, p.x));
    rgba(head.r, head.g, head.b, alpha)
};
for z in [-0.09, 0.09] {
    ball(0.05, #{ position: [1.11, 0.31, z], color: "white", envelope: [bones[7]], spring: [2, 0.09] });
    ball(0.025, #{ position: [1.145, 0.32, 1.1 * z], color: "black", envelope: [bones[7]], spring: [2, 0.09] });
}

// A hump runs from tail to head, and each bone steps forward as it passes.
for (bone, i) in bones {
    let keys = [];
    for k in 0..=120 {
        let phase = k / 20.0 - i / 10.0;
        let part = clamp((phase - floor(phase)) / 0.45, 0, 1);
        keys.push(bone.position + vec(0.25 * (floor(phase) + smoothstep(0, 1, part)), (if i < 7 { 0.24 } else { 0.1 }) * sin(PI * part) ** 2, 0));
    }
    traj(bone, "position", keys, #{ duration: 10, smooth: true });
}

view(#{ follow: skin, eye: [1.8, 1, 2.9], spring: 10 });
yes dynamic;
interaction(600);
