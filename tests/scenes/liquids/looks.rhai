// Water tints what lies behind it, and sand and milk hide it.
view(#{ eye: [0, 0, 3], aim: [0, 0, 0], ortho: 0.5 });
let wall = box(2, 2, 0.1, #{ position: [0, 0, -1], glow: 1, color: "black" });
fn behind() {
    wall.color = "black";
    let dark = shot(16, 16).mean.g;
    wall.color = "white";
    shot(16, 16).mean.g - dark
}
let water = liquid(box(1, 1, 0.3), #{ grain: 0.05 });
assert(behind() > 0.3);
let seen = shot(16, 16).mean;
assert(seen.b > seen.r + 0.1);
water.glass = ();
assert(behind() < 0.1);
remove(water);
sand(box(1, 1, 0.3), #{ grain: 0.05 });
assert(behind() < 0.1);
