// A picture is blown to dust, starting at its right edge.
//
//     simrun scripts/dust.rhai --set photo=holiday.jpg

import "palettes" as palettes;

let photo = param("photo", "");
let source = if photo != "" { picture(photo) } else {
    picture(300, 200, |x, y| {
        let sky = mix("#fff1c2", palettes::sample(palettes::DUSK, 0.15 + y / 170), smoothstep(22, 24, hypot(x - 170, y - 95)));
        for ridge in 0..4 {
            let crest = 112 + 20 * ridge + (16 - 2 * ridge) * noise(x / (50.0 + 9 * ridge), 3 * ridge) + 2 * noise(x / 9, ridge);
            sky = mix(sky, palettes::sample(palettes::DUSK, 0.45 - 0.14 * ridge), smoothstep(-0.7, 0.7, y - crest));
        }
        sky
    })
};
let small = picture(300, max(1, div(300 * source.height, source.width)), source);
let dust = particles(small, #{ width: 3, mass: 300 * small.height });

// Each grain has a mass of 1 kg. It stays still until a ragged front sweeps past it from the right, and is then dragged
// toward the velocity of a swirling wind.
field(|p, v, t| {
    let loosened = smoothstep(0, 0.25, p.x - 1.9 + 0.55 * t + 0.35 * noise(2 * p.x, 2 * p.y) + 0.12 * noise(60 * p.x, 60 * p.y));
    let air = vec(1.1 + 0.7 * noise(1.3 * p.x, 1.3 * p.y, t / 2), 0.35 + 0.9 * noise(1.3 * p.x + 9, 1.3 * p.y, t / 2), 0);
    2 * (air * loosened - v)
});

background("#101321");
view(#{ eye: [0.5, 0, 5], aim: [0.5, 0, 0], ortho: 2.7 });
yes dynamic; dynamic(1);
interaction(480);
