// A column of water collapses, and its front is plotted against measurements.
//
//     simrun scripts/dam_break.rhai
//     simrun scripts/dam_break.rhai --plot front.svg

const WIDTH = 0.5;
const DEPTH = 0.4;
const LENGTH = 2.6;

gravity(9.81);
ground();
plane([1, 0, 0], 0, #{ visible: 0 });
plane([-1, 0, 0], LENGTH, #{ visible: 0 });
for side in [-1, 1] { plane([0, 0, side], DEPTH / 2, #{ visible: 0 }); }
for x in [-0.01, LENGTH + 0.01] { box(0.02, 1.1, DEPTH, #{ position: [x, 0.55, 0], color: "#9aa3ab", collision: 0 }); }
let water = liquid(box(WIDTH, 2 * WIDTH, DEPTH, #{ position: [WIDTH / 2, WIDTH, 0] }), #{ grain: 0.02, color: "#58a8e0" });

// Martin and Moyce 1952, "An experimental study of the collapse of liquid columns on a rigid horizontal plane". The column
// is a wide and 2a high, and the front is at x = Z·a at the time T / √(2g/a). Their gate took time to lift.
plot([0.41, 0.84, 1.19, 1.43, 1.63, 1.83, 1.98, 2.20, 2.32, 2.51, 2.65, 2.83, 2.98, 3.11, 3.33],
     [1.11, 1.22, 1.44, 1.67, 1.89, 2.11, 2.33, 2.56, 2.78, 3.00, 3.22, 3.44, 3.67, 3.89, 4.11],
     #{ name: "measured", style: "dots", x_label: "time T", y_label: "front Z" });

let times = [0];
let fronts = [1];
let front = WIDTH;
fn F3() {
    let scaled = time * sqrt(2 * 9.81 / WIDTH);
    if scaled > 3.4 { return; }
    while front < LENGTH && level(water, front + 0.01, 0) != () { front += 0.01; }
    times.push(scaled);
    fronts.push(front / WIDTH);
    plot(times, fronts, #{ name: "simulated" });
}

view(#{ eye: [1.9, 1.5, 3.8], aim: [1.6, 1, 0] });
yes dynamic; yes plot;
interaction(240);
