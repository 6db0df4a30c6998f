// A liquid and sand, whose meshes change in every frame.
gravity(9.81);
ground();
let water = liquid(ball(0.06, #{ position: [0, 0.08, 0] }), #{ grain: 0.012 });
emitter(#{ into: water, radius: 0.01, speed: [1, 0.5, 0], position: [-0.3, 0.3, 0] });
sand(cube(0.06, #{ position: [0.3, 0.05, 0] }), #{ grain: 0.01 });
yes dynamic;
run(6);
