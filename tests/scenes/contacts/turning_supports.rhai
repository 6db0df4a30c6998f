// What stands on a turntable keeps its radius while ω²·r < μ·g, whatever turns the table and however long a frame is.
import "modules/kit" as kit;
for kind in ["box", "cylinder", "cone"] { for rate in [24, 60] { for is_hinged in [false, true] {
    reset(); gravity(9.81); fps(rate); yes dynamic;
    let spin = vec(0, 2.5, 0);
    let table = box(3, 0.1, 3, #{ position: [0, -0.05, 0] });
    if is_hinged {
        table.mass = 500;
        table.speed_rota = spin;
        anc(table, WORLD, #{ kind: "hinge", at: table.position, axis: [0, 1, 0] });
    } else {
        traj(table, "rota", [[0, 0, 0], spin * 10], #{ duration: 10 });
    }
    let made = kit::solid(kind, 0.2);
    let rider = made[0];
    rider.mass = 1;
    rider.position = [0.4, made[1], 0];
    rider.speed = cross(spin, rider.position);
    rider.speed_rota = spin;
    run(5 * rate);
    assert_near(vec(rider.position.x, rider.position.z).length(), 0.4, 0.001, `a ${kind} at ${rate} frames a second`);
} } }
