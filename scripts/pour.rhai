// A tap fills a glass, and lifts the ice cube in it. Nothing sets a buoyancy: the pressure of the water does it.
//
//     simrun scripts/pour.rhai
//     simrun scripts/pour.rhai --rays --out pour.mp4

import "solids" as solids;

gravity(9.81);
box(0.6, 0.02, 0.4, #{ position: [0, -0.0102, 0], color: "#b98d5f", roughness: 0.4 });
solids::lathe([[0, 0], [0.036, 0], [0.044, 0.11], [0.041, 0.11], [0.033, 0.012], [0, 0.012]], #{ glass: 1.5, color: "#f4fbf9" });
cube(0.028, #{ density: 917, position: [0.006, 0.0262, 0], rotation: [0, 0.5, 0], glass: 1.31, roughness: 0.25, color: "white" });
cylinder(0.011, 0.05, #{ position: [-0.02, 0.18, 0], metal: 1, roughness: 0.2, color: "#d8dade", collision: 0 });

let drink = liquid(#{ grain: 0.0028, color: "#f2b45a" });
let tap = emitter(#{ into: drink, radius: 0.0065, speed: [0, -1.1, 0], position: [-0.02, 0.154, 0] });
fn F1() { if frame == 130 { tap.rate = 0; } }

view(#{ eye: [0.06, 0.16, 0.36], aim: [0, 0.08, 0] });
yes dynamic;
interaction(270);
