// Integers serve as numbers, and the added constants and functions exist.
assert_near(sin(1) ** 2 + cos(1) ** 2, 1, 1e-15);
assert_near(ln(exp(2)), 2, 1e-15);
assert(floor(3) == 3 && max(1, 2.5) == 2.5 && hypot(3, 4) == 5);
assert(TAU == 2 * PI);
assert(clamp(5, 0, 1) == 1 && clamp(-0.5, 0, 1) == 0 && pow(2, 3) == 8);
assert(mix(0, 10, 0.25) == 2.5);
assert_near(atan2(1, -1), 0.75 * PI, 1e-15);
assert_near(smoothstep(0, 2, 0.5), 0.15625, 1e-15);
assert(smoothstep(0, 1, -1) == 0 && smoothstep(0, 1, 2) == 1);
assert(fixed(PI, 2) == "3.14" && fixed(2, 1) == "2.0");
assert(div(7, 2) == 3 && div(-7, 2) == -3 && 6 / 2 == 3);
