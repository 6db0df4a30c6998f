// A closed mesh that is scenery is hollow: a concave mesh that is thrown about inside it stays there, and comes to rest.
import "modules/kit" as kit;
gravity(9.81); yes dynamic;
kit::ell(2.0);
let piece = kit::ell(0.2);
piece.mass = 1;
piece.position = [1, 1, 1];
piece.speed = [-9, -4, 12];
piece.speed_rota = [3, 5, 1];
run(240);
let at = piece.position;
assert(at.x > 0 && at.x < 4 && at.y > 0 && at.y < 0.3 && at.z > 0 && at.z < 2, `it is at ${at}`);
assert_near(piece.speed, [0, 0, 0], 1e-3);
