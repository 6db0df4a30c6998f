import "../modules/expect" as expect;
import "effects" as effects;

let im = image(8, 8);
expect::error(|| effects::rain(im, #{ rat: 3 }), `no option "rat": its options are radius, rate, strength`);
expect::error(|| effects::rain(im, #{ rate: -1 }), "rate must be");
expect::error(|| effects::rain(im, #{ strength: INF }), "strength must be");
expect::error(|| effects::rain(im, 3), "options are a map");
expect::error(|| effects::rain([im, image(4, 4)]), "one size");
expect::error(|| effects::rain([]), "expected an image");
expect::error(|| effects::swirl("photo.png"), "expected an image");
expect::error(|| effects::swirl(im, #{ center: "middle" }), "center must be");
expect::error(|| effects::swirl(im, #{ duration: 0 }), "duration must be");
expect::error(|| effects::melt(im, #{ drips: "many" }), "drips must be");
expect::error(|| effects::melt(im, #{ behind: "nocolour" }), "behind must be");
