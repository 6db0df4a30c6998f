// A block floats as deep as it must to displace its own weight. Move the slider past 1000, and it sinks.
//
//     simrun scripts/archimedes.rhai --set density=250

param("density", 600.0, #{ min: 50, max: 1500 });

let water = fluid(#{ drag: [1.5, 1.5] });
plane([0, 1, 0], 1.8);
let block = rect(1.6, 0.8, #{ density: param("density"), position: [0, 0.7], angle: 0.5, buoyancy: water, color: "#f7cf7a" });

fn F2() { block.density = param("density"); }

fn F3() {
    let weight = block.mass * gravity;
    arrow(block, weight, #{ scale: 1e-4, color: "#d62839", label: `weight ${fixed(weight.length(), 0)} N` });
    arrow(block.lift_center, block.lift, #{ scale: 1e-4, color: "#1565d8", label: `lift ${fixed(block.lift.y, 0)} N` });
    trace("part under water", block.submerged / (1.6 * 0.8));
    trace("density / 1000", block.density / 1000);
}

gravity(9.81);
view(#{ aim: [1.3, -0.2, 0], ortho: 4 });
yes planar; yes dynamic; yes plot;
interaction(600);
