// Finds the air drag on a falling ball, by fitting a simulation to its fall. The data are simulated, unless you give a
// table of your own, with the columns `time (s)` and `fall (m)`.
//
//     simrun scripts/drag_fit.rhai --plot fall.svg
//     simrun scripts/drag_fit.rhai --set data=drop.csv --set mass=0.0027

const G = 9.81;
let ball_mass = param("mass", 0.0027);
let file = param("data", "");

// A ball with the terminal speed u falls (u² / g) ln cosh(g t / u) in the time t. Each reading is off by about 2 cm.
fn simulated_data() {
    let data = #{ "time (s)": [], "fall (m)": [] };
    for reading in 1..=16 {
        let t = 0.1 * reading;
        data["time (s)"].push(t);
        data["fall (m)"].push(8.5 * 8.5 / G * ln(cosh(G * t / 8.5)) + random_normal(0, 0.02));
    }
    data
}

let data = if file == "" { simulated_data() } else { table(file) };
let times = data["time (s)"];
let falls = data["fall (m)"];
plot(times, falls, #{
    name: if file == "" { "simulated data" } else { file }, style: "dots", x_label: "time (s)", y_label: "fall (m)"
});
plot(times, times.map(|t| G * t * t / 2), #{ name: "without air", color: "silver" });

// Builds the scene, with a drag force of c·v².
fn release(c) {
    reset();
    gravity(G);
    field(|p, v, t| -c * v.length() * v);
    yes planar; yes dynamic;
    disc(0.15, #{ mass: ball_mass, color: "#f08a3e", trail: 200 })
}

// Returns the simulated fall minus the measured one, at each time of the table.
fn residuals(p) {
    let body = release(p.c);
    let misses = [];
    for (t, i) in times {
        if t > time { dt((t - time) / 10); run(10); }
        misses.push(-body.position.y - falls[i]);
    }
    misses
}

let best = fit(residuals, #{ c: 0.1 * ball_mass }, #{ min: #{ c: 0 } });
let c = best.values.c;
let result = `c = ${scientific(c, 2)} ± ${scientific(best.errors.c, 0)} kg/m`;
print(`${result}, terminal speed ${fixed(sqrt(ball_mass * G / c), 2)} m/s, rms ${fixed(best.rms, 3)} m`);

// The fitted ball now falls in view, and draws its curve through the dots.
let body = release(c);
let model = #{ times: [0], falls: [0] };
interaction func(3) = || {
    text(result, 30, 30);
    model.times.push(time);
    model.falls.push(-body.position.y);
    plot(model.times, model.falls, #{ name: "fitted simulation", color: "#2f8fd8" });
    if time >= times[-1] { stop(); }
};

view(#{ aim: [0.3 * falls[-1], -0.5 * falls[-1], 0], ortho: 1.25 * falls[-1] });
yes plot;
interaction(ceiling(times[-1] * fps));
