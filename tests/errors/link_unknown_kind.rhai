anc(cube(1, #{ mass: 1 }), WORLD, #{ kind: "hindge" });
