// A car drives over rough ground. Its springs give the body a smoother ride than the wheels have.
//
//     simrun scripts/car.rhai
//     simrun scripts/car.rhai --set roughness=0.4 --set speed=4 --seed 3

import "rigs" as rigs;

let speed = param("speed", 6.0, #{ min: 1, max: 20 });
let roughness = param("roughness", 0.2, #{ min: 0, max: 1 });
let frequency = param("frequency", 1.5, #{ min: 1, max: 10 });

// A mesh of one-metre squares, from x = -5 to 55 and z = -15 to 15. It is level where the car starts.
let points = [];
let faces = [];
for i in 0..=60 {
    for j in 0..=30 {
        let x = i - 5.0;
        let z = j - 15.0;
        points.push([x, roughness * smoothstep(3, 8, x) * noise(x / 3.3, z / 3.3), z]);
        let k = 31 * i + j;
        if i < 60 && j < 30 { faces += [[k, k + 1, k + 32], [k, k + 32, k + 31]]; }
    }
}
let land = image(960, 480, |x, y| {
    let grass = mix("#7fb25a", "#b4cf7a", 0.5 + 0.35 * noise(x / 60, y / 60) + 0.15 * noise(x / 5, y / 5));
    let track = mix("#d9c29a", "#c2a577", 0.5 + 0.5 * noise(x / 30, y / 3));
    mix(track, grass, smoothstep(26, 34, abs(y - 240) + 6 * noise(x / 25, y / 25)))
});
mesh(points, faces, #{ texture: land });

gravity(9.81);
let car = rigs::car(#{ speed: speed, frequency: frequency });

car.body.color = "#e8604c";
color vol(car.wheels) = "white";
texture vol(car.wheels) = image(64, 64, |x, y| {
    let is_spoke = min(abs(x - 31.5), abs(y - 31.5)) < 3;
    if hypot(x - 31.5, y - 31.5) < 19 && !is_spoke { rgb(0.8, 0.82, 0.85) } else { rgb(0.17, 0.18, 0.21) }
});
view(#{ follow: car.body, eye: [5.5, 4.5, 7.5], aim: [1, -0.4, 0], spring: 40 });

let tilt = 0.0;
let shaking = #{ body: 0.0, wheel: 0.0 };
fn F3() {
    let up = point(car.body, [0, 1, 0]).position - car.body.position;
    tilt = max(tilt, acos(min(up.y, 1)));
    shaking.body += car.body.acc.y ** 2 * dt;
    shaking.wheel += car.wheels[0].acc.y ** 2 * dt;
    trace("body (m/s²)", car.body.acc.y);
    trace("wheel (m/s²)", car.wheels[0].acc.y);
    if car.body.position.x >= 50 { stop(); }
}

yes dynamic; yes plot;
interaction(3600);
print(`${fixed(car.body.position.x, 1)} m of 50 in ${fixed(time, 1)} s, ${fixed(car.body.position.z, 1)} m off the line`);
print(`greatest tilt: ${fixed(to_degrees(tilt), 1)}°`);
print(`vertical acceleration, rms: body ${fixed(sqrt(shaking.body / time), 1)} m/s², wheel ${fixed(sqrt(shaking.wheel / time), 1)} m/s²`);
