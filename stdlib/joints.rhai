//! Joints in the plane, each written as a symbolic constraint: read them as examples of that language.
//! Each may take a map of options last, which may hold the joint's own variables and any property of a link, and returns the link.
//! Points and directions are given in the world, and a body may be WORLD. A joint holds the pose that it is made in.

/// Keeps the point `p` of `a` from `least` to `most` away from the point `q` of `b`; by default, as far as it is.
fn distance(a, b, p, q, options) {
    let length = dist(joints_flat(p), joints_flat(q));
    constraint(`
        body a, b
        vector anchor_a, anchor_b
        scalar least, most
        limit least 0 most
        constraint
            let p = a.position + (relative a.rotation anchor_a) in
            let q = b.position + (relative b.rotation anchor_b) in
            | q - p |
        limit constraint least most
    `, #{ a: a, b: b, anchor_a: joints_local(a, p), anchor_b: joints_local(b, q), least: length, most: length } + options)
}

/// The same, with no options.
fn distance(a, b, p, q) {
    distance(a, b, p, q, #{})
}

/// Pins two bodies together at a point, about which they can turn.
fn pivot(a, b, at, options) {
    constraint(`
        body a, b
        vector anchor_a, anchor_b
        constraint (a.position + (relative a.rotation anchor_a)) - (b.position + (relative b.rotation anchor_b))
    `, #{ a: a, b: b, anchor_a: joints_local(a, at), anchor_b: joints_local(b, at), ignore: true } + options)
}

/// The same, with no options.
fn pivot(a, b, at) {
    pivot(a, b, at, #{})
}

/// The same, but they cannot turn: the angle of `a` stays `phase` more than that of `b`.
fn weld(a, b, at, options) {
    let phase = joints_angle(a) - joints_angle(b);
    constraint(`
        body a, b
        vector anchor_a, anchor_b
        scalar phase
        constraint {
            (a.position + (relative a.rotation anchor_a)) - (b.position + (relative b.rotation anchor_b))
            a.rotation - b.rotation - phase
        }
    `, #{ a: a, b: b, anchor_a: joints_local(a, at), anchor_b: joints_local(b, at), phase: phase, ignore: true } + options)
}

/// The same, with no options.
fn weld(a, b, at) {
    weld(a, b, at, #{})
}

/// Keeps the point `at` of `a` on the line through it that `b` carries. It can turn, and slide from `least` to `most` (any distance).
fn line(a, b, at, direction, options) {
    let own = #{ a: a, b: b, anchor_a: joints_local(a, at), anchor_b: joints_local(b, at), ignore: true };
    constraint(`
        body a, b
        vector anchor_a, anchor_b, direction
        scalar least = -inf, most = inf
        limit |direction| eps inf
        constraint
            let along = unit (relative b.rotation direction) in
            let apart = (a.position + (relative a.rotation anchor_a)) - (b.position + (relative b.rotation anchor_b)) in
            { along cross apart   along dot apart }
        limit constraint { 0 least } { 0 most }
    `, own + #{ direction: joints_turned(direction, -joints_angle(b)) } + options)
}

/// The same, with no options.
fn line(a, b, at, direction) {
    line(a, b, at, direction, #{})
}

/// Keeps the angle of `a` less that of `b` from `least` to `most`; by default, as it is.
fn angle(a, b, options) {
    let now = joints_angle(a) - joints_angle(b);
    constraint(`
        body a, b
        scalar least, most
        constraint a.rotation - b.rotation
        limit constraint least most
    `, #{ a: a, b: b, least: now, most: now } + options)
}

/// The same, with no options.
fn angle(a, b) {
    angle(a, b, #{})
}

/// A cord from the centre of `a` over the fixed points `p` and `q` to the centre of `b`. It can go slack. Options:
/// `ratio` (1), the number of strands that `b` hangs on; `length`.
fn pulley(a, b, p, q, options) {
    let o = #{ a: a, b: b, over_a: p, over_b: q, ratio: 1 } + options;
    let length = dist(joints_flat(a.position), joints_flat(p)) + o.ratio * dist(joints_flat(b.position), joints_flat(q));
    constraint(`
        body a, b
        vector over_a, over_b
        scalar ratio, length
        limit ratio eps inf
        constraint |a.position - over_a| + ratio * |b.position - over_b|
        limit constraint -inf length
    `, #{ length: length } + o)
}

/// The same, with no options.
fn pulley(a, b, p, q) {
    pulley(a, b, p, q, #{})
}

/// Makes `b` turn `ratio` times as far as `a`. For wheels that mesh, that is minus the radius of `a` over that of `b`.
fn gear(a, b, ratio, options) {
    constraint(`
        body a, b
        scalar ratio, phase
        constraint b.rotation - ratio * a.rotation - phase
    `, #{ a: a, b: b, ratio: ratio, phase: joints_angle(b) - ratio * joints_angle(a), ignore: true } + options)
}

/// The same, with no options.
fn gear(a, b, ratio) {
    gear(a, b, ratio, #{})
}

/// Moves the rack along `direction` by `radius` for each radian that the pinion turns. Guide the rack with other joints.
fn rack_and_pinion(rack, pinion, direction, radius, options) {
    let along = joints_flat(direction).unit();
    let phase = dot(rack.position - pinion.position, along) - radius * joints_angle(pinion);
    constraint(`
        body rack, pinion
        vector direction
        scalar radius, phase
        constraint (rack.position - pinion.position) dot unit direction - radius * pinion.rotation - phase
    `, #{ rack: rack, pinion: pinion, direction: along, radius: radius, phase: phase, ignore: true } + options)
}

/// The same, with no options.
fn rack_and_pinion(rack, pinion, direction, radius) {
    rack_and_pinion(rack, pinion, direction, radius, #{})
}

/// Keeps the centre of the follower on the rim of a cam, whose radius at the angle θ from its own x axis is
/// `base` + `lift`·cos(`lobes`·θ). Options: `lobes` (1); `clearance` (0), how far the follower may lift off.
fn cam(wheel, follower, base, lift, options) {
    constraint(`
        body cam, follower
        scalar base, lift, lobes = 1, clearance
        limit |lift| 0 base
        constraint
            let out = follower.position - cam.position in
            |out| - (base + lift * cos(lobes * (atan2(out.y, out.x) - cam.rotation)))
        limit constraint 0 clearance
    `, #{ cam: wheel, follower: follower, base: base, lift: lift, ignore: true } + options)
}

/// The same, with no options.
fn cam(wheel, follower, base, lift) {
    cam(wheel, follower, base, lift, #{})
}

private fn joints_flat(p) {
    vec(p[0], p[1], 0)
}

private fn joints_turned(v, angle) {
    vec(cos(angle) * v[0] - sin(angle) * v[1], sin(angle) * v[0] + cos(angle) * v[1], 0)
}

private fn joints_angle(body) {
    if type_of(body) == "vol" { body.angle } else { 0.0 }
}

private fn joints_local(body, p) {
    joints_turned(joints_flat(p) - joints_flat(body.position), -joints_angle(body))
}
