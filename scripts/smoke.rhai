// Three plumes of coloured smoke that rise and mingle. Drag on them to stir.
//
//     simrun scripts/smoke.rhai --out frames
//
// Brushes paint the smoke, and `rise` lifts whatever is bright.

let air = image(960, 540, "black", #{ dynamic_flow: 1, viscosity: 5, damping_flow: 0.25, blend: "add" });

// The floor is a wall, and the other edges are open.
air.pin = |x, y| y > 537;

// The smoke fades as it cools.
air.speed = -0.03;
air.limit_color = [0, 1];

let burners = ["#ff7a3c", "#ff4f9a", "#4fb8ff"].map(|color| brush(air, #{ radius: 20, hardness: 0.4, color: color }));

fn F2() {
    air.rise = param("heat", 650.0, #{ min: 0, max: 1500 });
    air.swirl = param("swirl", 0.1, #{ min: 0, max: 1 });
    for (burner, k) in burners {
        dab(burner, 300 + 180 * k + 45 * noise(0.6 * time, k + 0.5), 505);
    }
}

display([image(960, 540, |x, y| mix("#07080f", "#171a2b", y / 540)), air]);
yes dynamic; yes image;
interaction(480);
