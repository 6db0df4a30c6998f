import "effects" as effects;

fn refuses(action, expected) {
    let message = "no error";
    try { action.call(); } catch (error) { message = `${error}`; }
    assert(expected in message, `expected "${expected}" in: ${message}`);
}

let im = image(8, 8);
refuses(|| effects::rain(im, #{ rat: 3 }), `no option "rat": its options are radius, rate, strength`);
refuses(|| effects::rain(im, #{ rate: -1 }), "rate must be");
refuses(|| effects::rain(im, #{ strength: INF }), "strength must be");
refuses(|| effects::rain(im, 3), "options are a map");
refuses(|| effects::rain([im, image(4, 4)]), "one size");
refuses(|| effects::rain([]), "expected an image");
refuses(|| effects::swirl("photo.png"), "expected an image");
refuses(|| effects::swirl(im, #{ center: "middle" }), "center must be");
refuses(|| effects::swirl(im, #{ duration: 0 }), "duration must be");
refuses(|| effects::melt(im, #{ drips: "many" }), "drips must be");
refuses(|| effects::melt(im, #{ behind: "nocolour" }), "behind must be");
