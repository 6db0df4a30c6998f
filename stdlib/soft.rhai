//! Cloth, flags, jellies, balloons, gusts and orbits. You say how a soft volume should behave, and these functions
//! choose its springs. `cloth`, `flag` and `balloon` return a new volume, and treat any option that is not listed here
//! as a property of that volume. Each option's default is in parentheses.

/// The indices of a volume's vertices whose positions pass a test such as `|p| p.y > 1`.
fn select(volume, test) {
    let chosen = [];
    for (p, i) in position vertex(0..volume.vertices) vol(volume) { if test.call(p) { chosen.push(i); } }
    chosen
}

/// Holds in place the vertices whose positions pass a test, and returns the links that hold them.
fn pin(volume, test) {
    soft_pin(volume, test, ())
}

/// Attaches the vertices that pass a test to the volume `to`. The two volumes then do not collide.
fn pin(volume, test, to) {
    soft_pin(volume, test, to)
}

/// A horizontal sheet of cloth. Options: the number of `cells` along its longer side (32); `weight` in kg/m² (0.2);
/// `stretch`, the fraction by which its top stretches when it hangs from one side under a gravity of 9.81 m/s² (0.01).
fn cloth(width, depth, options) {
    soft_cloth(width, depth, options)
}

/// The same, with no options.
fn cloth(width, depth) {
    cloth(width, depth, #{})
}

/// A vertical cloth that extends along x. Its edge is pinned as if to a pole, from the point `top` downward. It takes
/// the options of `cloth`.
fn flag(top, width, height, options) {
    let top = vec(top[0], top[1], top[2]);
    let sheet = soft_cloth(width, height, #{ rota: [PI / 2, 0, 0], position: top + vec(width, -height, 0) / 2 } + options);
    soft_pin(sheet, |p| p.x < top.x + 1e-6 * width, ());
    sheet
}

/// The same, with no options.
fn flag(top, width, height) {
    flag(top, width, height, #{})
}

/// Makes a solid into a jelly, and returns it. Options: `divisions`, about how many cells it has across (5);
/// `frequency`, about how many times a second it wobbles (6); `damping`, roughly the damping ratio of that wobble,
/// where 1 would stop it without overshoot (0.05).
fn jelly(volume, options) {
    let o = #{ divisions: 5, frequency: 6.0, damping: 0.05 } + options;
    volume.divisions = o.divisions;
    volume.mass = volume.mass;
    let rate = TAU * o.frequency;
    let stiffness = 0.05 * volume.mass * rate * rate / o.divisions;
    volume.spring = [stiffness, 2 * o.damping * stiffness / rate];
    volume
}

/// The same, with no options.
fn jelly(volume) {
    jelly(volume, #{})
}

/// A ball of thin rubber. Options: `mass` (0.05); `pressure` in pascals (100); `swell`, roughly the fraction by which
/// the pressure makes it grow (0.1).
fn balloon(radius, options) {
    let o = #{ mass: 0.05, pressure: 100.0, swell: 0.1 } + options;
    let stiffness = 0.176 * o.pressure * radius / (o.swell * (1 + o.swell));
    o.remove("swell");
    ball(radius, #{ spring: [stiffness, 0.1 * sqrt(stiffness * o.mass / 218)] } + o)
}

/// The same, with no options.
fn balloon(radius) {
    balloon(radius, #{})
}

/// Makes a gusty wind, and returns its field. The wind varies around the velocity `wind`, in strength and direction, by
/// the fraction `roughness`. It repeats after a minute.
fn gusts(wind, roughness) {
    let wind = vec(wind[0], wind[1], wind[2]);
    let keys = [];
    for i in 0..120 { keys.push(wind + vec(noise(i, 0.5), 0.3 * noise(i, 7.5), noise(i, 14.5)) * roughness * wind.length()); }
    let air = field(#{ wind: wind });
    traj(air, "wind", keys + [keys[0]], #{ duration: 60, smooth: true, repeat: true });
    air
}

/// Gives a volume the velocity for a circular orbit around another, counter-clockwise about y. `strength` is that of
/// the field which attracts it to the other; that field must have the default `law` of 2.
fn orbit(volume, around, strength) {
    let out = volume.position - around.position;
    volume.speed = around.speed + cross([0, 1, 0], out).unit() * sqrt(strength / out.length());
    volume
}

private fn soft_cloth(width, depth, options) {
    let o = #{ cells: 32, weight: 0.2, stretch: 0.01 } + options;
    let side = 1.0 * max(width, depth);
    let counts = [width, depth].map(|length| 1 + max(1, to_int(round(o.cells * length / side))));
    let stiffness = 9.81 * o.weight * side / (1.5 * o.stretch);
    let mass = o.weight * width * depth;
    let own = #{ mass: mass, spring: [stiffness, 0.1 * sqrt(stiffness * mass / (counts[0] * counts[1]))] };
    for name in ["cells", "weight", "stretch"] { o.remove(name); }
    grid(counts[0], counts[1], width, depth, own + o)
}

private fn soft_pin(volume, test, to) {
    let links = [];
    for (p, i) in position vertex(0..volume.vertices) vol(volume) {
        if !test.call(p) { continue; }
        if to == () { links.push(attach(vertex(volume, i), #{ visible: 0 })); continue; }
        let axes = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map(|axis| point(to, axis).position - to.position);
        links.push(attach(vertex(volume, i), point(to, axes.map(|axis| dot(axis, p - to.position))), #{ visible: 0 }));
    }
    links
}
