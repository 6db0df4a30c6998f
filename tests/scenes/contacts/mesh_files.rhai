// One tetrahedron, read from OBJ, STL and glTF or wound inside out, has the same mass and rests on its face.
for file in ["corner.obj", "inside_out.obj", "corner.stl", "corner.gltf"] {
    reset(); gravity(9.81); yes dynamic;
    ground();
    let b = mesh(`modules/${file}`, #{ density: 6 });
    assert_near(b.mass, 1, 1e-9, file);
    assert_near(b.position, [0.25, 0.25, 0.25], 1e-9, file);
    b.position = vec(0, 0.5, 0);
    run(60);
    assert_near(b.position, [0, 0.25, 0], 2e-3, file);
}
