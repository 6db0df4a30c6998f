// Any callback may create and remove objects.
let made = [];
fn churn() {
    let b = ball(0.1, #{ mass: 1, speed: [1, 0] });
    spring(b, [0, 1]);
    made.push(b);
    let im = image(3, 3);
    im.dynamic = 1;
    brush(im, #{ down: true });
    made.push(im);
    while made.len() > 4 { remove(made.shift()); }
}
for slot in 1..=5 { interaction func(slot) = churn; }
yes dynamic; yes image;
run(4);
assert(volumes().len() == 2 && images().len() == 2 && links().len() == 2);
assert(volumes()[1].id == 20);
