// A rope is as thick to a ray as its radius says, also between its vertices.
rope([-1, 0], [1, 0], 3, #{ radius: 0.05, mass: 1 });
assert_near(raycast([0.5, 3, 0], [0, -1, 0]).dist, 2.95, 1e-6);
assert(raycast([0, 3, 0.4], [0, -1, 0]) == ());
