// A cyclotron. The magnetic field turns an ion once in the same time at any speed, so a voltage that alternates at
// that rate speeds it up at each crossing of the gap. Move the slider off 1 and the ion falls out of step.
//
//     simrun scripts/cyclotron.rhai
//     simrun scripts/cyclotron.rhai --set tuning=1.06

const MASS = 1.0;
const CHARGE = 1.0;
const B = 6.0;
const GAP = 0.12;
const VOLTAGE = 2.0;
const RADIUS = 1.6;
let tuning = param("tuning", 1.0, #{ min: 0.8, max: 1.2 });

// The two electrodes, or dees.
let dees = [-1, 1].map(|side| {
    let outline = [];
    for step in 0..=40 { outline.push([side * (GAP / 2 + RADIUS * sin(PI * step / 40)), RADIUS * cos(PI * step / 40)]); }
    polygon(outline, #{ collision: 0 })
});
let ion = disc(0.04, #{ mass: MASS, charge: CHARGE, color: "#d1342a", position: [0, 0.16], speed: [1, 0], trail: 900 });

let magnet = field(#{ magnetic: B });
let rate = tuning * CHARGE * B / MASS;
field(|p, v, t| vec(if abs(p.x) < GAP / 2 && p.length() < RADIUS { CHARGE * VOLTAGE / GAP * cos(rate * t) } else { 0.0 }, 0));

fn F3() {
    for (dee, i) in dees { dee.color = mix("#6fa0e055", "#f09a6055", 0.5 + (0.5 - i) * cos(rate * time)); }
    // The ion is let out at the rim.
    if ion.position.length() > 0.93 * RADIUS { magnet.magnetic = 0; }
    trace("kinetic energy (J)", energy());
}

view(#{ eye: [1.3, 0, 5], aim: [1.3, 0, 0], ortho: 3.7 });
yes planar; yes dynamic; dynamic(20); yes plot;
interaction(660);
