// A cloth falls on a ridged mesh, and then a heavy ball tears through it.
//
//     simrun scripts/cloth.rhai --set tear=0.6

import "soft" as soft;

// A crown: a ring-shaped wall with eight peaks.
let points = [];
let faces = [];
for i in 0..48 {
    let out = vec(cos(TAU * i / 48), 0, sin(TAU * i / 48));
    let top = vec(0, 1 + 0.08 * cos(TAU * i / 6), 0);
    points += [0.72 * out, 0.66 * out + top, 0.6 * out + top, 0.56 * out];
    let next = 4 * ((i + 1) % 48);
    for k in 0..3 { faces.push([4 * i + k, 4 * i + k + 1, next + k + 1, next + k]); }
}
mesh(points, faces, #{ color: "#c9d0da", friction: 3 });

gravity(9.81);
ground();
let plaid = image(256, 256, |x, y| mix("#fff4e2", "#d7263d", 0.45 * (floor(x / 16) % 2 + floor(y / 16) % 2)));
let sheet = soft::cloth(2.2, 2.2, #{
    cells: 48, stretch: 0.02, position: [0, 1.4, 0], rota: [0.05, 0.3, 0], texture: plaid, radius: 0.012, friction: 3, damping: [1.5, 0],
    tear: param("tear", 0.25, #{ min: 0.1, max: 2 }),
});

fn F2() {
    if frame == 100 {
        soft::pin(sheet, |p| p.y < 0.75);
        ball(0.2, #{ mass: 40, position: [0.05, 2.6, 0], color: "#3d4654" });
    }
}

view(#{ eye: [2, 3.1, 3], aim: [0, 0.7, 0] });
yes dynamic;
interaction(300);
