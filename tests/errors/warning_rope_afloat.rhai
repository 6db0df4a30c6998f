rope([0, 0], [1, 0], 3, #{ mass: 1, buoyancy: fluid(#{ plane: [0, 1, 0, -1] }) });
yes dynamic;
run(2);
