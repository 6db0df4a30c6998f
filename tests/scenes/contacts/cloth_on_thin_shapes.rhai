// A cloth hangs over a thin cylinder or cone as it does over a capsule.
import "soft" as soft;
fn hang(make) {
    reset(); gravity(9.81); yes dynamic;
    make.call(#{ rota: [PI / 2, 0, 0], position: [0, 0, 0] });
    let sheet = soft::cloth(1, 1, #{ cells: 9, position: [0, 0.2, 0], damping: [1, 0] });
    run(150);
    sheet.position.y
}
let on_capsule = hang(|options| capsule(0.01, 3, options));
assert_near(hang(|options| cylinder(0.002, 1.5, options)), on_capsule, 0.025);
assert_near(hang(|options| cone(0.02, 4, options)), on_capsule, 0.025);
