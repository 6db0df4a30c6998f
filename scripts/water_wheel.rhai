// An overshot water wheel. The weight of the water in its buckets turns it against a brake.
//
//     simrun scripts/water_wheel.rhai                  (move the slider)
//     simrun scripts/water_wheel.rhai --set brake=1

const BUCKETS = 10;
const HUB = 0.3;
const RIM = 0.5;
let brake = param("brake", 4.0, #{ min: 0, max: 10 });

yes planar;
gravity(9.81);
let parts = [disc(HUB, #{ density: 300, color: "#b07d4f" })];
for number in 0..BUCKETS {
    let at = |radius, turn| vec(cos(TAU * number / BUCKETS + turn), sin(TAU * number / BUCKETS + turn), 0) * radius;
    for board in [[at.call(HUB - 0.01, 0), at.call(0.43, 0)], [at.call(0.425, -0.01), at.call(RIM, 0.36)]] {
        let along = board[1] - board[0];
        let options = #{ density: 600, position: (board[0] + board[1]) / 2, angle: atan(along.y, along.x), color: "#7a5230" };
        parts.push(rect(along.length(), 0.018, options));
    }
}
let wheel = compound(parts);
anc(wheel, WORLD, #{ kind: "hinge" });

// The chute above, and the pool below. What spills over the weir is lost.
chain([[-1.2, 0.85], [-1.2, 0.68], [0.05, 0.58]]);
chain([[-0.7, -0.5], [-0.7, -0.8], [1.2, -0.8], [1.2, -0.65]]);
let water = liquid(#{ grain: 0.008, color: "#58a8e0" });
emitter(#{ into: water, radius: 0.03, speed: [0.5, 0, 0], position: [-1.1, 0.71, 0] });

fn F2() { wheel.damping = [0, brake]; }
fn F3() { trace("turns a minute", -wheel.speed_rota.z * 60 / TAU); }

view(#{ aim: [0.7, 0.05, 0], ortho: 2.2 });
yes dynamic; yes plot;
interaction(600);
