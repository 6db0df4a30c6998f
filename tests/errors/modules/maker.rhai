fn heavy_ball(weight) {
    let b = ball(0.5);
    mass vol(b) = weight;
    b
}
