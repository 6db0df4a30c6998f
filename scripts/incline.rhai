// A block on an incline, with the forces on it. It slides once the slope's tangent exceeds the friction.
//
//     simrun scripts/incline.rhai                    (move the sliders)
//     simrun scripts/incline.rhai --set degrees=15 --csv incline.csv --plot incline.png

let slope = to_radians(param("degrees", 25.0, #{ min: 5, max: 45 }));
let grip = param("friction", 0.35, #{ min: 0, max: 1 });

let down = vec(cos(slope), -sin(slope), 0);
let normal = vec(sin(slope), cos(slope), 0);
let top = -6 * down;

yes planar;
gravity(9.81);
ground(#{ friction: grip });
polygon([[0, 0], top, [top.x, 0]], #{ friction: grip, color: "#e8ecf1" });
let block = rect(0.9, 0.6, #{ mass: 2, friction: grip, angle: -slope, position: top + 0.8 * down + 0.3 * normal, color: "#f7cf7a" });

fn F3() {
    // By Newton's second law, the force from the incline is m·a minus the weight.
    let weight = block.mass * gravity;
    let reaction = block.mass * block.acc - weight;
    let foot = block.position - 0.3 * normal;
    let scale = 0.06;
    arrow(block, weight, #{ scale: scale, color: "#d62839", label: "mg" });
    arrow(foot, normal * dot(reaction, normal), #{ scale: scale, color: "#1565d8", label: `N = ${fixed(dot(reaction, normal), 1)} N` });
    arrow(foot, down * dot(reaction, down), #{ scale: scale, color: "#129a5c", label: "f" });
    text(`${fixed(to_degrees(slope), 0)}°`, -1.3 * vec(cos(slope / 2), -sin(slope / 2), 0));

    trace("speed (m/s)", block.speed.length());
    trace("g (sin θ − μ cos θ) t", max(9.81 * (sin(slope) - grip * cos(slope)), 0) * time);
    if dot(block.position, down) > -0.6 { stop(); }
}

view(#{ aim: [-1.6, 2.1, 0], ortho: 6.2 });
yes dynamic; yes plot;
interaction(300);
