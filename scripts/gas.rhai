// A gas of rigid balls, whose speeds settle into the Maxwell–Boltzmann distribution. All start equally fast.
//
//     simrun scripts/gas.rhai
//     simrun scripts/gas.rhai --plot speeds.svg

const SIDE = 7;
const SPEED = 1.5;
// The histogram holds the speeds of this many frames, to even out the noise.
const MEMORY = 120;

// The walls are planes, which nothing can pass. They are hidden, and F3 draws their edges.
let axes = [vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1)];
for axis in axes {
    for side in [-1, 1] { plane(axis * side, 1, #{ bounce: 1, friction: 0, visible: 0 }); }
}

// Three normal components give a direction that favours none.
let atoms = [];
for i in 0..SIDE ** 3 {
    let cell = vec(i % SIDE, div(i, SIDE) % SIDE, div(i, SIDE * SIDE));
    let direction = vec(random_normal(0, 1), random_normal(0, 1), random_normal(0, 1)).unit();
    atoms.push(ball(0.05, #{
        mass: 1, bounce: 1, friction: 0, speed: SPEED * direction, position: (cell + vec(0.5, 0.5, 0.5)) * 2 / SIDE - vec(1, 1, 1)
    }));
}

// The density of the speed v is √(2/π) v² exp(−v² / 2a²) / a³, where a² = kT/m is a third of the mean square speed.
let a = SPEED / sqrt(3);
let grid = [];
for step in 0..=100 { grid.push(0.04 * step); }
let densities = grid.map(|v| sqrt(2 / PI) * v * v * exp(-v * v / (2 * a * a)) / a ** 3);
plot(grid, densities, #{ name: "Maxwell–Boltzmann", x_label: "speed (m/s)", y_label: "probability density (s/m)" });

let recent = [];
fn F3() {
    let speeds = atoms.map(|atom| atom.speed.length());
    for (atom, i) in atoms { atom.color = mix("#2f8fd8", "#e8604c", smoothstep(0.5, 2.5, speeds[i])); }
    if frame % 6 == 0 {
        recent += speeds;
        recent.chop(atoms.len() * div(MEMORY, 6));
        histogram(recent, #{ name: "balls", bins: 25, range: [0, 4], density: true });
    }
    for i in 0..3 {
        for corner in [[-1, -1], [-1, 1], [1, -1], [1, 1]] {
            let middle = axes[(i + 1) % 3] * corner[0] + axes[(i + 2) % 3] * corner[1];
            line(middle - axes[i], middle + axes[i], #{ color: "gray" });
        }
    }
}

view(#{ eye: [3, 1.6, 5], aim: [1, -0.1, -0.4] });
yes collision; yes dynamic; yes plot;
interaction(480);
