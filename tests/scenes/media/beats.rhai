// `beat` is true in exactly the frames in which notes begin.

fn beats_of(s, rate) {
    fps(rate);
    let found = [];
    for n in 0..to_int(s.duration * rate) { if beat(s, n / rate.to_float()) { found.push(n); } }
    found
}

fn check(name, s, times) {
    for rate in [24, 60] {
        let found = beats_of(s, rate);
        assert(found == times.map(|t| to_int(t * rate + 1e-9)), `${name} at ${rate} fps: ${found}`);
    }
}

let halves = [0, 0.5, 1];
check("a kick drum", sound(1.5, |t| sin(TAU * 55 * (t % 0.5)) * exp(-12 * (t % 0.5))), halves);
check("clicks", sound(1.5, |t| if t % 0.5 < 1e-5 { 1.0 } else { 0.0 }), halves);
check("beeps, whose ends are no onsets", sound(1.5, |t| if t % 0.5 < 0.1234 { sin(TAU * 880 * t) } else { 0.0 }), halves);
check("a very quiet drum", sound(1.5, |t| 1e-4 * noise(9000 * t, 0.5) * exp(-30 * (t % 0.5))), halves);
check("hi-hats over a loud drone",
    sound(1.5, |t| 0.8 * sin(TAU * 110 * t) + 0.05 * noise(15000 * t, 0.5) * exp(-60 * (t % 0.42))), [0, 0.42, 0.84, 1.26]);
check("a change of pitch alone", sound(1.5, |t| sin(TAU * if t < 0.71 { 400 } else { 600 } * t)), [0, 0.71]);
check("a vibrato", sound(1.5, |t| sin(TAU * 700 * t + 4 * sin(TAU * 6 * t))), [0]);
check("steady noise", sound(1.5, |t| noise(30000 * t, 0.5)), [0]);
check("silence", sound(1.5, |t| 0), []);

let drum = sound(1, |t| sin(TAU * 200 * (t % 0.25)) * exp(-30 * (t % 0.25)));
let heard = [];
fn F2() { if beat(drum) { heard.push(frame); } }
run(90);
assert(heard == [0, 15, 30, 45], `${heard}`);
