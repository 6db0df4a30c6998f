// A walker on Chebyshev's lambda linkage: one crank turns, and each foot runs flat along the ground and swings back above it.
//
//     simrun scripts/walker.rhai

import "joints" as joints;

const UNIT = 0.1;       // the crank's length; the two fixed pivots are 2 units apart, and the other bars are 2.5
let rate = param("rate", 3.0, #{ min: 0.5, max: 6 });

fn bar(p, q, color) {
    rect(dist(p, q) + 0.03, 0.03, #{ mass: 0.05, position: (p + q) / 2, angle: atan(q.y - p.y, q.x - p.x), group: 1, color: color })
}

let height = 0.72;
let body = rect(1.7, 0.1, #{ mass: 3, position: [0, height], group: 1, color: "#4f9d9d" });
for hip in [-0.7, 0.5] {
    for (phase, side) in [0, -PI] {
        let color = ["#e8604c", "#f2a93b"][side];
        let axle = vec(hip, height, 0);
        let hinge = axle + vec(2 * UNIT, 0, 0);
        let pin = axle + vec(cos(phase), sin(phase), 0) * UNIT;
        let across = (hinge - pin).unit();
        let knee = (pin + hinge) / 2 + vec(-across.y, across.x, 0) * sqrt((2.5 * UNIT) ** 2 - (dist(pin, hinge) / 2) ** 2);
        let top = 2 * knee - pin;

        let crank = bar(axle, pin, color);
        let rocker = bar(hinge, knee, color);
        let coupler = bar(pin, top, color);
        joints::pivot(crank, body, axle);
        joints::pivot(rocker, body, hinge);
        joints::pivot(coupler, crank, pin);
        joints::pivot(coupler, rocker, knee);

        let leg = rect(0.04, height + 4 * UNIT, #{ mass: 0.1, position: top - vec(0, height / 2 + 2 * UNIT, 0), group: 1, friction: 1, color: color });
        joints::pivot(leg, coupler, top);
        joints::angle(leg, body);
        constraint(`
            body crank, frame
            scalar start, rate
            constraint crank.rotation - frame.rotation - (start + rate * (time - 1 + exp(-time)))
        `, #{ crank: crank, frame: body, start: crank.angle, rate: rate });
    }
}

ground(#{ friction: 1 });
for i in -12..=12 { rect(0.02, 0.08, #{ position: [0.5 * i, -0.04], collision: 0, color: "#5b6472" }); }
fn F3() { trace("speed (m/s)", body.speed.x); }

gravity(9.81);
view(#{ follow: body, ortho: 2.2 });
yes planar; yes dynamic;
interaction(600);
