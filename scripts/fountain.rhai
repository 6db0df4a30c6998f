// A fountain of particles, which splash over its roof and into its basin.
//
//     simrun scripts/fountain.rhai --set rate=30000

let rate = param("rate", 9000.0, #{ min: 100, max: 60000 });

gravity(9.81);
ground(#{ friction: 2 });
let stone = #{ color: "#e7e0d2", friction: 0.02 };
torus(1.5, 0.12, stone + #{ position: [0, 0.08, 0] });
cylinder(1.5, 0.06, #{ position: [0, 0.03, 0], color: "#56b4e2" });
cylinder(0.1, 1, stone + #{ position: [0, 0.5, 0] });
cone(0.7, 0.14, stone + #{ position: [0, 0.85, 0] });

let water = #{ life: 1.7, radius: 0.007, bounce: 0.25, mass: 3 };
let jet = emitter(water + #{ rate: 0.6 * rate, speed: 5, spread: 0.09, position: [0, 1.05, 0], color: "#7cc8f2" });
traj(jet, "speed", [[0, 4.2, 0], [0, 5.2, 0]], #{ duration: 1.5, law: "ease", repeat: "bounce" });
for i in 0..6 {
    let out = vec(cos(TAU * i / 6), 0, sin(TAU * i / 6));
    emitter(water + #{ rate: rate / 15, speed: vec(0, 4.8, 0) - 1.25 * out, spread: 0.02, position: 1.35 * out + vec(0, 0.2, 0), color: "#2f8fd8" });
}

view(#{ eye: [2.4, 2.3, 4.7], aim: [0, 1, 0] });
yes dynamic;
interaction(480);
