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
mesh(points, faces);

gravity(9.81);
let car = rigs::car(#{ speed: speed, frequency: frequency });

let tilt = 0.0;
let shaking = #{ body: 0.0, wheel: 0.0 };
fn F3() {
    let up = point(car.body, [0, 1, 0]).position - car.body.position;
    tilt = max(tilt, acos(min(up.y, 1)));
    shaking.body += car.body.acc.y ** 2 * dt;
    shaking.wheel += car.wheels[0].acc.y ** 2 * dt;
    if car.body.position.x >= 50 { stop(); }
}

yes dynamic;
interaction(3600);
print(`${fixed(car.body.position.x, 1)} m of 50 in ${fixed(time, 1)} s, ${fixed(car.body.position.z, 1)} m off the line`);
print(`greatest tilt: ${fixed(to_degrees(tilt), 1)}°`);
print(`vertical acceleration, rms: body ${fixed(sqrt(shaking.body / time), 1)} m/s², wheel ${fixed(sqrt(shaking.wheel / time), 1)} m/s²`);
