// In creeping flow, the eddy under a lid lies at 0.765 of the height, and the fluid at the centre moves back at 0.205 of
// the lid's speed.
for setup in [#{ cell: 1, viscosity: 1e5 }, #{ cell: 2, viscosity: 1e12 }] {
    reset();
    let tank = image(64, 66, setup + #{ border: "fixed", dynamic_flow: 1, pin: |x, y| y < 2, flow: |x, y| [if y < 2 { 10 } else { 0 }, 0] });
    yes dynamic; yes image;
    run(60);
    assert_near((flow pixel(31.5, 33.5) image(tank)).x, -2.05, 0.06, `${setup}`);
    assert_near((flow pixel(31.5, 65.5 - 64 * 0.765) image(tank)).x, 0, 0.1, `${setup}`);
}
