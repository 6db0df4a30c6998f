// The resonance curve of a driven spring, swept and set against theory. Each dot is a steady amplitude.
//
//     simrun scripts/resonance.rhai                    (move the slider)
//     simrun scripts/resonance.rhai --set damping=2 --plot resonance.svg

const MASS = 1.0;
const STIFFNESS = 40.0;
const DRIVE = 4.0;
const FRAMES_PER_STEP = 60;
let resistance = param("damping", 1.0, #{ min: 0.5, max: 5 });

// A force F sin ωt on a mass m, a stiffness k and a damping c gives the amplitude F / √((k − mω²)² + (cω)²).
fn theory(hertz) {
    let w = TAU * hertz;
    DRIVE / hypot(STIFFNESS - MASS * w * w, resistance * w)
}

yes planar;
let block = rect(0.5, 0.4, #{ mass: MASS, color: "#f7cf7a" });
spring([-1.6, 0], block, #{ stiffness: STIFFNESS, damping: resistance, length: 1.6 });

let hertz = 0.4;
let phase = 0.0;
let swing = [];
let swept = [];
let amplitudes = [];

fn drive() { vec(DRIVE * sin(phase), 0, 0) }

fn F2() {
    phase += TAU * hertz * dt;
    block.force = drive();
}

fn F3() {
    swing.push(block.position.x);
    if !simulating {
        arrow(block, drive(), #{ scale: 0.15, color: "#d62839", label: "F" });
        text(`${fixed(hertz, 2)} Hz`, [0, 0.6]);
    }
}

// The transient dies away as exp(−ct / 2m), unseen. A sine's amplitude is then √2 times its standard deviation.
fn F1() {
    if frame % FRAMES_PER_STEP != 0 || hertz > 1.79 { return; }
    if frame > 0 { hertz += 0.05; }
    simulate(round(12 * MASS / resistance / dt));
    swing = [];
    simulate(round(8 / hertz / dt));
    swept.push(hertz);
    amplitudes.push(sqrt(2) * deviation(swing));
    plot(swept, amplitudes, #{ name: "simulated", style: "dots" });
}

let frequencies = [];
for step in 0..=300 { frequencies.push(0.3 + 0.005 * step); }
plot(frequencies, frequencies.map(|f| theory(f)), #{ name: "theory", x_label: "frequency (Hz)", y_label: "amplitude (m)" });

view(#{ aim: [1.3, 0, 0], ortho: 4 });
yes dynamic; yes plot;
interaction(29 * FRAMES_PER_STEP);
