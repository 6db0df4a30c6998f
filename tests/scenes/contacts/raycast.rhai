// A ray meets each shape at its true surface, and passes through holes and sensors.
import "modules/kit" as kit;
fn meets(name, from, along, far, normal) {
    let hit = raycast(from, along);
    assert(hit != (), `${name}: missed`);
    if hit != () {
        assert_near(hit.dist, far, 1e-3, name);
        assert_near(hit.normal, normal, 1e-3, `${name}: normal`);
    }
    reset();
}
ball(1); meets("ball", [0.6, 5, 0], [0, -7, 0], 4.2, [0.6, 0.8, 0]);
cube(2, #{ rota: PI / 4 }); meets("cube", [0.5, 5, 0], [0, -1, 0], 5.5 - sqrt(2), unit(vec(1, 1, 0)));
cylinder(1, 2); meets("cylinder", [5, 0.3, 0.6], [-1, 0, 0], 4.2, [0.8, 0, 0.6]);
capsule(1, 2); meets("capsule", [0.6, 5, 0], [0, -1, 0], 3.2, [0.6, 0.8, 0]);
cone(1, 1); meets("cone", [0.5, 5, 0], [0, -1, 0], 4.75, unit(vec(1, 1, 0)));
torus(2, 1); meets("torus", [2.6 * cos(0.3), 5, 2.6 * sin(0.3)], [0, -1, 0], 4.2, [0.6 * cos(0.3), 0.8, 0.6 * sin(0.3)]);
torus(2, 1, #{ position: [0, 2, 0] }); ground(); meets("hole", [0, 5, 0], [0, -1, 0], 5, [0, 1, 0]);
kit::ell(1.0); meets("notch", [1.5, 5, 0.5], [0, -1, 0], 4, [0, 1, 0]);
kit::floor_of("mesh", 2, 1.0); meets("mesh corner from below", [0, -5, 0], [0, 1, 0], 5, [0, -1, 0]);
cube(1, #{ sensor: 1, position: [0, 2, 0] }); ground(); meets("sensor", [0, 5, 0], [0, -1, 0], 5, [0, 1, 0]);
disc(1); meets("disc", [0.6, 5], [0, -1], 4.2, [0.6, 0.8, 0]);
edge([-1, 0], [1, 0]); meets("edge", [0.6, 5], [0, -1], 5, [0, 1, 0]);
plane([0, 2, 0], -6); meets("plane", [0, 5, 0], [0, -1, 0], 2, [0, 1, 0]);
ball(1); assert(raycast([0, 5, 0], [0, 1, 0]) == ());
