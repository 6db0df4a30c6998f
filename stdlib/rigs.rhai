//! A chain, Newton's cradle, a ragdoll and a car, made of ordinary volumes and links.
//! Each function returns a map with the arrays `volumes` and `links`, so `remove(rig.volumes)` removes the whole rig.
//! A rig moves only under `yes dynamic`, and does not turn `gravity` on. Each option's default is in parentheses.

/// A chain with the default options.
fn chain(from, to) {
    rigs_chain(from, to, #{})
}

/// A straight chain of capsules and ball joints between two points. Options: `count`, the number of capsules (12); the
/// `mass` of each (1); their `radius` (a fifth of their length); `ends`, what the first and the last capsule are joined
/// to, each a volume, `WORLD`, or `()` for nothing (`[WORLD, ()]`). `volumes` and `links` are in order from the first
/// point to the second.
fn chain(from, to, options) {
    rigs_chain(from, to, options)
}

/// A cradle with the default options.
fn cradle() {
    rigs_cradle(#{})
}

/// Newton's cradle: a row of balls along x, each on two rods. Options: `count` (5); `radius` (0.05), `mass` (1) and
/// `bounce` (1) of each; `length` from a ball's centre up to the bar (0.5); `position` of the middle of the row at rest
/// (the origin); `lifted`, how many start raised on the left (1), and by what `angle` (0.5). `volumes` runs left to right.
fn cradle(options) {
    rigs_cradle(options)
}

/// A ragdoll with the default options.
fn ragdoll() {
    rigs_ragdoll(#{})
}

/// A limp human figure that stands facing +z. Options: `height` (1.8); `mass` (70); `position` of the spot between its
/// feet (the origin); `twist`, the most that its head, arms and legs can turn about their own length, in radians (no
/// limit; 0.8 looks human). The map also has the volumes `pelvis`, `chest` and `head`, and the pairs `upper_arms`,
/// `forearms`, `thighs` and `shins`, with the figure's left one first. Its joints, which bend only within limits, are
/// `waist`, `neck`, and the pairs `shoulders`, `elbows`, `hips` and `knees`.
fn ragdoll(options) {
    rigs_ragdoll(options)
}

/// A car with the default options.
fn car() {
    rigs_car(#{})
}

/// A box on four driven wheels with suspension. It faces +x and does not steer. Options: `length` (4); total `mass`
/// (1000); `position` of the spot on the road under its middle (the origin); the `frequency` in Hz (1.5) and the
/// `damping` ratio (0.5) with which the body bounces; `friction` of the tyres (2, which combines with a default surface
/// to give 1); `speed`, as for `drive` (0, which brakes); `torque`, as for `drive` (enough to accelerate at 5 m/s²);
/// `travel`, how far each wheel can move up or down from where it is made before it meets an end stop (no limit).
/// The map also has `body`, `wheels` (the front pair first), the wheels' `radius`, and `torque`.
fn car(options) {
    rigs_car(options)
}

/// Drives a car at a speed in m/s, with the torque that it was made with. A negative speed reverses, and 0 brakes.
fn drive(car, speed) {
    rigs_drive(car, speed, #{})
}

/// Drives a car with no more than this torque on each wheel, in N·m. With 0 it rolls freely.
fn drive(car, speed, torque) {
    rigs_drive(car, speed, #{ torque: torque })
}

private fn rigs_chain(from, to, options) {
    let from = rigs_place("chain", "its start", from);
    let span = rigs_place("chain", "its end", to) - from;
    if span.length() == 0 { throw `chain: its start and its end are both at ${from}`; }
    let o = rigs_options("chain", options, #{ count: 12, mass: 1, radius: (), ends: [WORLD, ()] });
    rigs_whole("chain", o, "count", 1, 10000);
    let step = span / o.count;
    o.radius = o.radius ?? step.length() / 5;
    rigs_positive("chain", o, ["mass"]);
    rigs_require("chain", o, "radius", "above 0, and less than half a capsule's length", |v| v > 0 && 2 * v < step.length());
    let can_hold = |end| end == () || if type_of(end) == "vol" { exists(end) } else { type_of(end) == type_of(WORLD) };
    if type_of(o.ends) != "array" || o.ends.len() != 2 || !o.ends.all(can_hold) {
        throw `chain: ends must be two of a volume, WORLD and (), not ${o.ends.to_debug()}`;
    }

    let rig = #{ volumes: [], links: [] };
    let last = o.ends[0];
    for i in 0..o.count {
        let at = from + step * i;
        let next = rigs_limb(at, at + step, o.radius, o.mass);
        if last != () { rig.links.push(anc(next, last, #{ at: at })); }
        rig.volumes.push(next);
        last = next;
    }
    if o.ends[1] != () { rig.links.push(anc(last, o.ends[1], #{ at: from + span })); }
    rig
}

private fn rigs_cradle(options) {
    let o = rigs_options("cradle", options, #{
        count: 5, radius: 0.05, mass: 1, bounce: 1, length: 0.5, position: [0, 0, 0], lifted: 1, angle: 0.5
    });
    rigs_whole("cradle", o, "count", 1, 10000);
    rigs_whole("cradle", o, "lifted", 0, o.count);
    rigs_positive("cradle", o, ["radius", "mass", "length"]);
    rigs_require("cradle", o, "bounce", "a number from 0 to 1", |v| v >= 0 && v <= 1);
    rigs_require("cradle", o, "angle", "a number from 0 to π/2", |v| v >= 0 && v <= PI / 2);
    let middle = rigs_place("cradle", "position", o.position);

    let rig = #{ volumes: [], links: [] };
    for i in 0..o.count {
        // A tiny gap keeps the balls from leaning on each other.
        let pivot = middle + vec((i - 0.5 * (o.count - 1)) * 2.001 * o.radius, o.length, 0);
        let angle = if i < o.lifted { o.angle } else { 0 };
        let at = pivot - vec(sin(angle), cos(angle), 0) * o.length;
        let bob = ball(o.radius, #{ mass: o.mass, position: at, bounce: o.bounce, friction: 0 });
        for side in [-0.3, 0.3] { rig.links.push(rod(pivot + vec(0, 0, side * o.length), bob)); }
        rig.volumes.push(bob);
    }
    rig
}

// Positions and radii below are fractions of the height, and masses are fractions of the total mass.
private fn rigs_ragdoll(options) {
    let o = rigs_options("ragdoll", options, #{ height: 1.8, mass: 70, position: [0, 0, 0], twist: () });
    let twist = rigs_either_way("ragdoll", o, "twist");
    rigs_positive("ragdoll", o, ["height", "mass"]);
    let feet = rigs_place("ragdoll", "position", o.position);
    let h = o.height;
    let m = o.mass;
    let at = |x, y| feet + vec(x, y, 0) * h;
    // Without rolling resistance, a round head or limb would rock on the floor for ever.
    let limb = |x, top, bottom, radius, part| {
        let made = rigs_limb(at.call(x, top), at.call(x, bottom), radius * h, part * m);
        made.rolling = 0.1;
        made
    };
    let cone = |a, b, x, y, angle| anc(a, b, #{ at: at.call(x, y), axis: [0, 1, 0], limit: [0, angle], limit_twist: twist });
    let hinge = |a, b, x, y, range| anc(a, b, #{ kind: "hinge", at: at.call(x, y), axis: [1, 0, 0], limit: range });

    let pelvis = box(0.18 * h, 0.11 * h, 0.11 * h, #{ mass: 0.2 * m, position: at.call(0, 0.565) });
    let chest = box(0.2 * h, 0.2 * h, 0.12 * h, #{ mass: 0.3 * m, position: at.call(0, 0.74) });
    let head = ball(0.065 * h, #{ mass: 0.08 * m, position: at.call(0, 0.935), rolling: 0.1 });
    let rig = #{
        pelvis: pelvis, chest: chest, head: head, upper_arms: [], forearms: [], thighs: [], shins: [],
        waist: hinge.call(chest, pelvis, 0, 0.63, [-0.4, 0.9]), neck: cone.call(head, chest, 0, 0.86, 0.7),
        shoulders: [], elbows: [], hips: [], knees: []
    };
    for side in [1, -1] {
        let upper_arm = limb.call(0.135 * side, 0.83, 0.64, 0.027, 0.03);
        let forearm = limb.call(0.135 * side, 0.64, 0.42, 0.023, 0.02);
        let thigh = limb.call(0.052 * side, 0.51, 0.28, 0.042, 0.1);
        let shin = limb.call(0.052 * side, 0.28, 0, 0.032, 0.06);
        rig.upper_arms.push(upper_arm);
        rig.forearms.push(forearm);
        rig.thighs.push(thigh);
        rig.shins.push(shin);
        rig.shoulders.push(cone.call(upper_arm, chest, 0.135 * side, 0.81, 2.2));
        rig.elbows.push(hinge.call(forearm, upper_arm, 0.135 * side, 0.64, [-2.4, 0]));
        rig.hips.push(cone.call(thigh, pelvis, 0.052 * side, 0.51, 1.2));
        rig.knees.push(hinge.call(shin, thigh, 0.052 * side, 0.28, [0, 2.4]));
    }
    rig.volumes = [pelvis, chest, head] + rig.upper_arms + rig.forearms + rig.thighs + rig.shins;
    rig.links = [rig.waist, rig.neck] + rig.shoulders + rig.elbows + rig.hips + rig.knees;
    rig
}

private fn rigs_car(options) {
    let o = rigs_options("car", options, #{
        length: 4, mass: 1000, position: [0, 0, 0], frequency: 1.5, damping: 0.5, friction: 2, speed: 0, torque: (), travel: ()
    });
    let stops = rigs_either_way("car", o, "travel");
    rigs_positive("car", o, ["length", "mass", "frequency"]);
    let radius = 0.1 * o.length;
    o.torque = o.torque ?? 5 * o.mass * radius / 4;
    for name in ["damping", "friction", "torque"] { rigs_require("car", o, name, "a number, 0 or more", |v| v >= 0); }
    rigs_require("car", o, "speed", "a finite number", |v| true);
    let road = rigs_place("car", "position", o.position);

    let size = vec(1, 0.12, 0.4) * o.length;
    let body_mass = 0.88 * o.mass;
    let wheel_mass = 0.03 * o.mass;
    let axle = vec(0.33, 0, 0.24) * o.length;
    let body = box(size.x, size.y, size.z, #{ mass: body_mass, position: road + vec(0, 2 * radius, 0) });

    // A joint's frequency refers to its own two volumes, and so depends mostly on the light wheel. The option refers to
    // a quarter of the body bouncing on the same spring. `ratio` converts the option to the joint's frequency.
    let turning = 12 * (axle.x ** 2 / (size.x ** 2 + size.y ** 2) + axle.z ** 2 / (size.z ** 2 + size.y ** 2));
    let ratio = sqrt(body_mass / 4 * (1 / wheel_mass + (1 + turning) / body_mass));

    let rig = #{ body: body, wheels: [], links: [], radius: radius, torque: o.torque };
    for corner in [[1, -1], [1, 1], [-1, -1], [-1, 1]] {
        let at = road + vec(corner[0] * axle.x, radius, corner[1] * axle.z);
        let wheel = cylinder(radius, 0.06 * o.length, #{ mass: wheel_mass, position: at, rota: [PI / 2, 0, 0], friction: o.friction });
        rig.wheels.push(wheel);
        rig.links.push(anc(wheel, body, #{
            kind: "wheel", at: at, axis: [0, 0, -1], frequency: o.frequency * ratio, damping: o.damping * ratio,
            limit_suspension: stops
        }));
    }
    rig.volumes = [body] + rig.wheels;
    rigs_drive(rig, o.speed, #{});
    rig
}

private fn rigs_drive(car, speed, given) {
    if type_of(car) != "map" || !("wheels" in car) { throw `drive: expected what rigs::car gave, not ${car.to_debug()}`; }
    let o = #{ speed: speed, torque: car.torque } + given;
    rigs_require("drive", o, "speed", "a finite number", |v| true);
    rigs_require("drive", o, "torque", "a number, 0 or more", |v| v >= 0);
    for axle in car.links { motor link(axle) = speed / car.radius, o.torque; }
}

// A capsule whose tips are at `from` and `to`.
private fn rigs_limb(from, to, radius, mass) {
    let span = to - from;
    let across = cross([0, 1, 0], span);
    let turn = unit(across) * atan2(across.length(), span.y);
    capsule(radius, span.length() - 2 * radius, #{ mass: mass, position: from + span / 2, rota: turn })
}

private fn rigs_place(rig, name, value) {
    let place = ();
    try { place = vec(0, 0, 0) + value; } catch { }
    if !(type_of(value) in ["array", type_of(vec(0, 0, 0))]) || place == () || !place.length().is_finite() {
        throw `${rig}: ${name} must be a vector, not ${value.to_debug()}`;
    }
    place
}

private fn rigs_options(rig, given, defaults) {
    if type_of(given) != "map" { throw `${rig}: options are a map such as #{ mass: … }, not ${given.to_debug()}`; }
    for name in given.keys() {
        if name in defaults { continue; }
        let known = defaults.keys().reduce(|list, key| if list == () { key } else { `${list}, ${key}` });
        throw `${rig} has no option "${name}": its options are ${known}`;
    }
    defaults + given
}

private fn rigs_require(rig, options, name, allowed, is_allowed) {
    let value = options[name];
    if !(type_of(value) in ["i64", "f64"] && value.to_float().is_finite() && is_allowed.call(value)) {
        throw `${rig}: ${name} must be ${allowed}, not ${value.to_debug()}`;
    }
}

// The range from minus an option to plus it, or () if the option is not given.
private fn rigs_either_way(rig, options, name) {
    if options[name] == () { return (); }
    rigs_require(rig, options, name, "a number, 0 or more", |v| v >= 0);
    [-options[name], options[name]]
}

private fn rigs_positive(rig, options, names) {
    for name in names { rigs_require(rig, options, name, "a positive number", |v| v > 0); }
}

private fn rigs_whole(rig, options, name, least, most) {
    rigs_require(rig, options, name, `an integer from ${least} to ${most}`, |v| type_of(v) == "i64" && v >= least && v <= most);
}
