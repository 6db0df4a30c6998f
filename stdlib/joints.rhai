//! Joints for 2D scenes. Each is written as a symbolic constraint, so they are also examples of that language.
//! Each function returns the link. Its last argument may be a map of options, which can hold the joint's own variables
//! and any property of a link. Points and directions are in world coordinates, and a body may be WORLD. By default a
//! joint is satisfied by the positions that its bodies have when it is made.

/// Keeps the distance from the point `p` of `a` to the point `q` of `b` between the options `least` and `most`. Both
/// default to the present distance.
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

/// Fixes two bodies together at a point, so that they cannot turn. The angle of `a` minus that of `b` stays at the
/// option `phase`, which defaults to the present difference.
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

/// Keeps the point `at` of `a` on a line that is fixed to `b`, and runs through `at` along `direction`. `a` can turn
/// freely, and can slide between the options `least` and `most` (by default, any distance).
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

/// Keeps the angle of `a` minus that of `b` between the options `least` and `most`. Both default to the present
/// difference.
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
/// `ratio`, the number of strands that `b` hangs on (1); the `length` of the cord (just taut as it is now).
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

/// Makes `b` turn `ratio` times as far as `a`. For two meshing gears, the ratio is −(radius of `a`) / (radius of `b`).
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

/// Moves the rack (a toothed bar) along `direction` by `radius` for each radian that the pinion (its gear) turns. It
/// does not keep the rack on a straight path, so guide the rack with other joints.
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

/// Keeps the centre of the follower on the rim of a cam, a wheel that is not round. The cam's radius at the angle θ
/// from its own x axis is `base` + `lift`·cos(`lobes`·θ). Options: `lobes`, the number of bumps (1); `clearance`, how
/// far the follower may lift off the rim (0).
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
