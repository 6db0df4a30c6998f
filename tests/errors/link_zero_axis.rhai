anc(cube(1, #{ mass: 1 }), WORLD, #{ kind: "hinge", axis: [0, 0, 0] });
