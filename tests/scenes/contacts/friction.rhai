// A block holds just below the angle of friction, slides just above it, and stops after v² / 2μg in any direction.
import "modules/kit" as kit;
for s in [0.01, 1.0, 100.0] { for floor in ["ground", "mesh"] { for kind in ["box", "cone"] {
    for pull in [0.48, 0.52, 0.0] {
        reset(); gravity(0.6 * 9.81 * pull, -9.81, 0.8 * 9.81 * pull); yes dynamic;
        kit::floor_of(floor, 4, max(2 * s, 2.0));
        let made = kit::solid(kind, s);
        let b = made[0];
        b.mass = 5; b.position = vec(0, made[1], 0);
        if pull == 0.0 { b.speed = vec(1.8, 0, 2.4); }
        run(60);
        let far = if pull == 0.0 { 9 / 9.81 } else { max(0.0, pull - 0.5) * 9.81 / 2 };
        // Just above the angle, the pull and the friction nearly cancel: 0.3% of the friction moves the block by 7 mm.
        let tolerance = if pull > 0.5 { 0.003 * 0.5 * 9.81 / 2 } else { 0.02 * far + 5e-4 };
        assert_near([b.position.x, b.position.z], [0.6 * far, 0.8 * far], tolerance, `${kind} of ${s} m on ${floor}, pulled by ${pull}`);
    }
} } }
