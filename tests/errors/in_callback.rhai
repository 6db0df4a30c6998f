let b = ball(0.5, #{ mass: 2 });
fn F2() {
    mass vol(b) -= 1;
}
yes dynamic;
run(5);
