//! Round solids that are turned from a profile, such as a cup, a bowl or a vase. Each function returns a new mesh, and
//! treats any option that is not listed here as a property of it. Each option's default is in parentheses.

/// A solid of revolution about the y axis. The profile is an array of [radius, height] that starts and ends on the axis,
/// and goes up the outside first. Option: the number of `sides` (32).
fn lathe(profile, options) {
    let o = #{ sides: 32 } + options;
    let sides = o.remove("sides");
    if type_of(sides) != "i64" || sides < 3 { throw `lathe: sides must be a whole number, 3 or more, not ${sides.to_debug()}`; }
    let is_point = |point| type_of(point) == "array" && point.len() == 2 && point.all(|it| type_of(it) in ["i64", "f64"]);
    if type_of(profile) != "array" || profile.len() < 3 || !profile.all(is_point) {
        throw "lathe: the profile must be an array of three or more points, each as [radius, height]";
    }
    if profile[0][0] != 0 || profile[-1][0] != 0 { throw "lathe: the profile must start and end with a radius of 0"; }
    let points = [];
    let faces = [];
    for (ring, number) in profile {
        for side in 0..sides {
            points.push([ring[0] * cos(TAU * side / sides), ring[1], ring[0] * sin(TAU * side / sides)]);
            let here = number * sides + side;
            let next = number * sides + (side + 1) % sides;
            if number > 0 { faces.push([here - sides, here, next, next - sides]); }
        }
    }
    mesh(points, faces, o)
}

/// The same, with no options.
fn lathe(profile) {
    lathe(profile, #{})
}

/// An open cup, which is a container for a liquid or sand. It stands on the height 0. Options: the thickness of its
/// `wall` and bottom (a tenth of the radius or of the height, whichever is less); `sides` (32).
fn cup(radius, height, options) {
    let o = #{ wall: 0.1 * min(radius, height) } + options;
    let wall = o.remove("wall");
    if !(wall > 0 && wall < radius && wall < height) {
        throw `cup: the wall must be a positive number below the radius and the height, not ${wall.to_debug()}`;
    }
    lathe([[0, 0], [radius, 0], [radius, height], [radius - wall, height], [radius - wall, wall], [0, wall]], o)
}

/// The same, with no options.
fn cup(radius, height) {
    cup(radius, height, #{})
}
