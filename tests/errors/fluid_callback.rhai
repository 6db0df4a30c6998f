let sea = fluid(#{ plane: |part, matrix, context| if part == 0 { [0, 1, 0, 0] } else { [0, 0, 0, 1] } });
compound([cube(1), ball(1, #{ position: [2, 0, 0] })], #{ mass: 1, buoyancy: sea });
yes dynamic;
run(1);
