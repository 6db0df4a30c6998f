// Levels and spectra of sounds whose content is known.
import "../modules/expect" as expect;

let chord = sound(1, |t| 0.4 * sin(TAU * 60 * t) + 0.2 * sin(TAU * 1000 * t));
assert(chord.duration == 1 && type_of(chord) == "sound");
for t in [0, 0.013, 0.5, 0.999] {
    assert_near(level(chord, t), sqrt(0.08 + 0.02), 1e-3);
    assert_near(level(chord, 20, 200, t), sqrt(0.08), 1e-3);
    assert_near(level(chord, 900, 1100, t), sqrt(0.02), 1e-4);
    assert(level(chord, 2000, INF, t) < 1e-4);
}
for t in [-1e300, -0.02, 1, 1e300] {
    assert(level(chord, t) == 0 && spectrum(chord, 2, t) == [0.0, 0.0] && !beat(chord, t), `silence at ${t}`);
}

// Each band is the same interval wide, so a tone at the middle of one is found there alone.
for band in [3, 6, 9] {
    let hertz = 40 * pow(400, (band + 0.5) / 10);
    for (found, index) in spectrum(sound(0.2, |t| sin(TAU * hertz * t)), 10, 0.1) {
        assert_near(found, if index == band { sqrt(0.5) } else { 0 }, 2e-3);
    }
}

let swell = sound(1, |t| t * sin(TAU * 500 * t));
run(30);
assert(level(swell) == level(swell, 0.5) && spectrum(swell, 4) == spectrum(swell, 4, 0.5));
assert_near(level(swell), 0.5 * sqrt(0.5), 1e-3);
assert_near(picture(8, 8, |x, y| level(swell)).mean.r, level(swell), 1e-6);

// A closure that has to be interpreted gives the same sound.
let calls = 0;
assert(level(sound(0.1, |t| { calls += 1; sin(900 * t) }), 0) == level(sound(0.1, |t| sin(900 * t)), 0) && calls == 4800);

expect::error(|| level(3), "the sound of `level` cannot be 3");
expect::error(|| level(chord, 200, 20), "the wrong way round");
expect::error(|| spectrum(chord, 0), "from 1 to 4096");
expect::error(|| chord.duraton, "did you mean `duration`");
expect::error(|| sound(1, |t| 1 / t), "at t = 0");
expect::error(|| sound(1, |x, y| 0), "must take one parameter");
expect::error(|| sound(1, |t| 0, #{ trak: true }), "did you mean `track`");
