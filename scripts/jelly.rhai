// Jellies tumble down some steps, and into each other.
//
//     simrun scripts/jelly.rhai --set frequency=16

import "soft" as soft;

let frequency = param("frequency", 8.0, #{ min: 4, max: 30 });

gravity(9.81);
ground();
for i in 0..3 { box(0.7, 0.3 * (3 - i), 2.4, #{ position: [-1.6 + 0.7 * i, 0.15 * (3 - i), 0], color: "#f1ece2" }); }

let solids = [cube(0.55, #{ color: "#ff3860d8" }), ball(0.32, #{ color: "#35c759d8" }), torus(0.28, 0.13, #{ color: "#ffb020" }), cylinder(0.25, 0.5, #{ color: "#2f8fd8d8" })];
for (solid, i) in solids {
    solid.mass = 2;
    solid.position = [-1.5, 1.6 + 0.8 * i, 0.5 - 0.33 * i];
    solid.rota = [0.3 * i, 0.2, -0.4];
    solid.speed = [1.3, 0, 0];
    solid.damping = 0.5, 0.5;
    soft::jelly(solid, #{ frequency: frequency, divisions: 5 });
}

view(#{ eye: [3.8, 2.5, 5.2], aim: [0.3, 0.7, 0] });
yes dynamic;
interaction(300);
