// Taylor and Green's vortices have the curl 2Uk·sin kx·sin ky, and the pressure U²/4·(cos 2kx + cos 2ky), also on cells
// that are larger than a pixel and not square.
for cell in [1, 2.7] {
    reset();
    let k = TAU / 200;
    let im = image(200, 400, #{ border: "wrap", dynamic_flow: 1, cell: cell });
    im.flow = |x, y| 80 * vec(sin(k * x) * cos(k * y), -cos(k * x) * sin(k * y));
    assert_near(curl pixel(50, 50) image(im), 160 * k, 0.01);
    yes dynamic; yes image;
    run(30);
    assert_near(curl pixel(50, 50) image(im), 160 * k, 0.05);
    assert_near(pressure pixel(0, 0) image(im), 3200, 40);
    assert_near(im.pressure.min.r, -3200, 40);
    // A compiled closure reads the same.
    let seen = picture(200, 400, |x, y| rgb(curl pixel(x, y) image(im), pressure pixel(x, y) image(im), (flow pixel(x, y) image(im)).y));
    assert_near([seen.max.r, seen.max.g, seen.max.b], [im.curl.max.r, im.pressure.max.r, im.flow.max.g], 1e-3);
}
