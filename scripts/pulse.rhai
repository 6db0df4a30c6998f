// A tunnel of light that moves to music. The script computes the tune too.
//
//     simrun scripts/pulse.rhai --out pulse.mp4
//     simrun scripts/pulse.rhai --out pulse.mp4 --set song=mine.mp3
//
// The spectrum shapes a ring, the bass makes it swell, and each beat sends a wave through the picture. Every frame
// also shows the one before it, a little larger and dimmer, which draws the tunnel.

const BEAT = 0.5;                                   // seconds
const ROOTS = [0, -4, 3, -2];                       // a chord for each bar, in semitones from A
const THIRDS = [3, 4, 4, 4];
const BANDS = 28;
const CX = 383.5;                                   // the middle of the picture
const CY = 215.5;

fn tone(semitones, t) { sin(TAU * 55 * pow(2, semitones / 12.0) * t) }

// Four bars of drums, bass and an arpeggio. Each voice restarts its own clock at each of its notes.
fn tune(t) {
    let bar = to_int(t / (4 * BEAT)) % 4;
    let k = t % BEAT;
    let kick = sin(TAU * (48 * k + 3 * (1 - exp(-35 * k)))) * exp(-9 * k);
    let s = (t + BEAT) % (2 * BEAT);
    let snare = (noise(7000 * t, 0.5) + 0.4 * sin(TAU * 190 * s)) * exp(-22 * s);
    let h = (t + BEAT / 2) % BEAT;
    let hat = (noise(23000 * t, 7.5) - noise(23000 * t + 0.4, 7.5)) * exp(-55 * h);
    let bass = tanh(2 * tone(ROOTS[bar], h) + tone(ROOTS[bar] + 12, h)) * exp(-6 * h) * smoothstep(BEAT / 2, 0.2, h);

    let a = t % (BEAT / 2);
    let note = 36 + ROOTS[bar] + [0, 7, 12, THIRDS[bar] + 12, 19, 12, 7, THIRDS[bar]][to_int(2 * t / BEAT) % 8];
    let pluck = (tone(note, a) + 0.5 * tone(note + 12, a) + 0.3 * tone(note + 19, a) * exp(-9 * a)) * exp(-15 * a);
    0.42 * kick + 0.25 * snare + 0.13 * hat + 0.24 * bass + 0.16 * pluck
}

let song = param("song", "");
let music = if song == "" { sound(16 * BEAT, |t| tune(t), #{ track: true }) } else { sound(song, #{ track: true }) };

// Only alpha is dynamic, and `refract` turns its waves into a bending of the picture.
let screen = image(768, 432, #{ dynamic: 2, spring: [0, 4], tension: 340 ** 2, refract: 140 });
let bars = spectrum(music, BANDS, -1);
let bass = 0.0;
let flash = 0.0;

fn shade(x, y) {
    let u = x - CX;
    let v = y - CY;
    let r = hypot(u, v);

    // Low notes lie at the bottom of the ring and high ones at the top, on both sides.
    let along = atan2(abs(u), v) / PI;
    let band = min(to_int(along * BANDS), BANDS - 1);
    let across = abs(along * BANDS - band - 0.5) * PI / BANDS * r;
    let inner = 50 + 72 * bass;
    let outer = inner + 8 + 88 * bars[band];
    let bar = hypot(across, r - clamp(r, inner + 8, outer));
    let tip = hypot(across, r - outer);
    let hue = hsv(0.97 - 0.47 * along + 0.06 * sin(TAU * time / (16 * BEAT)), 0.8, 1);

    let echo = rest pixel(CX + 0.975 * u, CY + 0.975 * v) image(screen) * rgb(0.965, 0.962, 0.975);
    let dark = smoothstep(inner, inner + 12, r) * smoothstep(1.6, 6, bar);
    let light = hue * smoothstep(2.8, 1.4, bar) + 0.5 * smoothstep(3, 1.2, tip);
    let core = rgb(1, 0.35, 0.45) * (0.1 + 3 * bass) * (r / inner) ** 4 * smoothstep(inner, inner - 1.5, r);
    let rim = smoothstep(2.2, 0.7, abs(r - inner)) * (0.35 + flash);
    clamp(echo * dark + light + core + rim, 0, 1)
}

fn F2() {
    // Each bar jumps up and sinks slowly. High bands hold little power, so they are lifted.
    for (loudness, band) in spectrum(music, BANDS) {
        bars[band] = max(0.88 * bars[band], tanh(loudness * (6 + 0.09 * band * band)));
    }
    bass = level(music, 30, 120);
    flash *= 0.8;
    if beat(music) {
        flash = 1.0;
        let push = 130 * level(music, time + 0.03);
        speed image(screen) += |x, y| rgba(0, 0, 0, push * exp(-(((hypot(x - CX, y - CY) - 136) / 13) ** 2)));
    }
    picture image(screen) = |x, y| shade(x, y);
}

yes dynamic; yes image;
interaction(to_int(music.duration * fps));
