// A heavy ball rolls over three elastic bridges. The stiff one hardly bends, the soft one sags and springs back, and the
// one that yields keeps its dent.
//
//     simrun scripts/bridge.rhai --set load=60

import "soft" as soft;

let load = param("load", 40, #{ min: 5, max: 80 });
gravity(9.81);
ground();

let bridges = [
    #{ name: "stiff", z: -0.9, color: "#8d99ae", elasticity: 2e9 },
    #{ name: "soft", z: 0.0, color: "#e9a13b", elasticity: 1e7 },
    #{ name: "yielding", z: 0.9, color: "#d1495b", elasticity: 1e8, plastic: 0.0011 },
];
for (bridge, i) in bridges {
    bridges[i].deck = box(2, 0.05, 0.5, #{
        density: 200, cell: 0.07, elasticity: [bridge.elasticity, 0.3], plastic: bridge.plastic, damping_elastic: 0.1,
        position: [0, 0.575, bridge.z], color: bridge.color,
    });
    soft::pin(bridges[i].deck, |p| abs(p.x) > 0.999);
    for side in [-1, 1] { box(1.4, 0.6, 0.6, #{ position: [1.7 * side, 0.3, bridge.z], color: "#c9c2b5" }); }
    box(0.1, 0.25, 0.6, #{ position: [2.35, 0.725, bridge.z], color: "#c9c2b5" });
    ball(0.2, #{ mass: load, position: [-2.1, 0.8, bridge.z], speed: [1.5, 0, 0], speed_rota: [0, 0, -7.5], color: "#3d4654" });
}

fn F3() {
    for bridge in bridges {
        let lowest = (position vertex(0..30) vol(bridge.deck)).reduce(|low, p| min(low, p.y), 1.0);
        text(`${bridge.name}: ${to_int(round(1000 * (0.55 - lowest)))} mm`, vec(-1.7, 0.62, bridge.z + 0.2));
    }
}

view(#{ eye: [0.3, 2.3, 5.4], aim: [0, 0.4, 0] });
yes dynamic;
interaction(240);
