import "soft" as soft;
gravity(9.81); yes dynamic;
box(10, 0.2, 10, #{ position: [0, -0.1, 0], layer: "floor" });
let gate = box(10, 1, 10, #{ position: [0, -2, 0], sensor: 1, layer: "floor" });
let fallers = [cube(0.4, #{ mass: 1, position: [0, 0.2, 0] }), soft::cloth(0.5, 0.5, #{ cells: 3, position: [2, 0.02, 0] })];
for faller in fallers { faller.layer = "ghost"; }
let stayer = cube(0.4, #{ mass: 1, position: [4, 0.2, 0] });
run(90);
let before = snapshot();
collide("floor", "ghost", false);
for frame in 0..60 {
    run(1);
    assert(contacts(gate).is_empty(), "a sensor of that layer does not notice them");
}
for faller in fallers { assert(faller.position.y < -3, `${faller} has woken and fallen`); }
assert(stayer.layer == "default" && stayer.position.y > 0.19);
restore(before);
run(30);
assert(collide("ghost", "floor") && fallers[0].position.y > 0.19);
