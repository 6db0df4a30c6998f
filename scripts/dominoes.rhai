// A row of dominoes. The toppling travels along it at a steady speed, which depends on the spacing.
//
//     simrun scripts/dominoes.rhai
//     simrun scripts/dominoes.rhai --set count=60 --set spacing=0.4

import "palettes" as palettes;

let count = param("count", 30, #{ min: 4, max: 1000 });
let height = param("height", 0.048, #{ min: 0.01, max: 10 });
let spacing = param("spacing", 0.6, #{ min: 0.3, max: 0.9 }) * height;     // from centre to centre

dt(0.25 / 60);      // in slow motion
gravity(9.81);
ground(#{ friction: 1.5 });
let dominoes = [];
for i in 0..count {
    dominoes.push(box(height / 6, height, height / 2, #{
        density: 1200, friction: 0.2, position: [i * spacing, height / 2, 0], color: palettes::sample(palettes::WHEEL, i / (count - 1.0))
    }));
}
dominoes[0].speed_rota = -sqrt(9.81 / height);      // a flick at the top of the first
dominoes[0].speed = [0.5 * sqrt(9.81 * height), 0, 0];

// The time at which each domino leant past its tipping point.
let tipped = [];
fn F3() {
    while tipped.len() < count && dominoes[tipped.len()].angle < -0.2 { tipped.push(time); }
    let front = vec(tipped.len() * spacing, 0.3 * height, 0);
    view(#{ aim: front, eye: front + vec(4.5, 2.6, 6) * height, spring: 60 });
    if time > (tipped.get(-1) ?? 0) + 5 * sqrt(height) { stop(); }
}

yes dynamic;
interaction(36000);

print(`${dominoes.filter(|d| d.angle < -0.5).len()} of ${count} fell`);
if tipped.len() == count {
    let middle = div(count, 2);
    let speed = (count - 1 - middle) * spacing / (tipped[-1] - tipped[middle]);
    print(`the last tipped after ${fixed(tipped[-1], 2)} s`);
    print(`the front ran at ${fixed(speed, 2)} m/s, which is ${fixed(speed / sqrt(9.81 * height), 2)} √(g·height)`);
}
