//! A character for games, which walks, climbs small steps, jumps, and rides whatever it stands on.
//! It is a dynamic volume that never tips over, with up along y. Its local function moves it, and its `data` is a map that
//! holds its state; a script may add entries of its own there. Each option's default is in parentheses.

// Ground is too steep to stand on if the y of its normal is less than this, which is at about 50°.
const MIN_UPRIGHT = 0.64;
// A jump still counts this many seconds after it has walked off an edge, or before it lands. Players expect that.
const GRACE = 0.1;

/// A character with the default options.
fn character() {
    games_character(#{})
}

/// Makes a character, and returns its volume. Options: `position` of the spot between its feet (the origin); `height`
/// (1.8) and `width` (0.6); `mass` (70); `speed` at which it walks (4); `jump`, the height that it can jump to (1.2);
/// `step`, the highest one that it climbs (0.35); `flat`, true for a rectangle in a planar world (false, a cylinder).
fn character(options) {
    games_character(options)
}

/// Sets the direction in which a character walks from now on. A number is a direction along x. A length of 1 or more is
/// its full speed, and 0 stops it.
fn walk(character, direction) {
    games_check("walk", character);
    let wish = if type_of(direction) in ["i64", "f64"] { vec(direction, 0, 0) } else { vec(0, 0, 0) + direction };
    wish.y = 0;
    character.data.wish = wish / max(wish.length(), 1);
}

/// Makes a character jump, if it stands on something or is about to.
fn jump(character) {
    games_check("jump", character);
    character.data.asked_at = time();
}

/// The volume that a character stands on, or () while it is in the air.
fn footing(character) {
    games_check("footing", character);
    let under = character.data.under;
    if under != () && exists(under) { under }
}

private fn games_check(name, character) {
    if type_of(character) != "vol" || type_of(character.data) != "map" || !("wish" in character.data) {
        throw `${name}: expected what games::character gave, not ${character.to_debug()}`;
    }
}

private fn games_character(given) {
    if type_of(given) != "map" { throw `character: options are a map such as #{ speed: … }, not ${given.to_debug()}`; }
    let o = #{ position: [0, 0, 0], height: 1.8, width: 0.6, mass: 70, speed: 4, jump: 1.2, step: 0.35, flat: false };
    for name in given.keys() {
        if !(name in o) { throw `character has no option "${name}": its options are ${o.keys()}`; }
        let value = given[name];
        let may_be_zero = name in ["speed", "jump", "step"];
        let is_amount = type_of(value) in ["i64", "f64"] && value < INF && (value > 0 || (value == 0 && may_be_zero));
        if name == "flat" && type_of(value) != "bool" { throw `character: flat must be true or false, not ${value.to_debug()}`; }
        if !(is_amount || name in ["position", "flat"]) {
            throw `character: ${name} must be ${if may_be_zero { "a number, 0 or more" } else { "a positive number" }}, not ${value.to_debug()}`;
        }
    }
    o += given;
    // Without friction it cannot cling to walls. Its own steering does what friction would.
    let made = #{
        mass: o.mass, position: vec(0, o.height / 2.0, 0) + o.position, friction: 0, inertia: 1e9 * o.mass * o.height ** 2, limit_speed_rota: 0,
        local: |me| games_steer(me),
        data: #{
            speed: o.speed, jump: o.jump, step: o.step, height: o.height, wish: vec(0, 0, 0), carried: vec(0, 0, 0),
            under: (), stood_at: -INF, asked_at: -INF, jumped_at: -INF
        }
    };
    if o.flat { rect(o.width, o.height, made) } else { cylinder(o.width / 2.0, o.height, made) }
}

private fn games_steer(me) {
    let state = me.data;
    let now = time();
    let ground = if now - state.jumped_at > GRACE { games_find_ground(me, state) };
    state.under = ground?.vol;
    if ground != () {
        state.stood_at = now;
        state.carried = games_speed_at(ground.vol, me.position - vec(0, state.height / 2.0, 0));
        if state.wish.length() > 0 && games_climb(me, state) { ground.normal = vec(0, 1, 0); }
    }

    // It reaches its full speed in a tenth of a second on the ground, and in a third of one in the air.
    let own = me.speed - state.carried;
    let change = state.wish * state.speed - vec(own.x, 0, own.z);
    let most = max(state.speed, 1) * dt() * if ground == () { 3 } else { 10 };
    own += change * min(most / (change.length() + 1e-12), 1);
    if now - state.asked_at <= GRACE && now - state.stood_at <= GRACE {
        own.y = sqrt(2 * gravity().length() * state.jump);
        state += #{ jumped_at: now, asked_at: -INF, stood_at: -INF, under: () };
    } else if ground != () {
        // It walks along a slope, and does not slide down it.
        let normal = ground.normal;
        own.y = -(own.x * normal.x + own.z * normal.z) / normal.y;
        if normal.y < 0.9999 { me.force_add += me.mass * (normal * dot(gravity(), normal) - gravity()); }
    }
    // A character that is left alone may fall asleep.
    if dist(me.speed, own + state.carried) > 1e-4 { me.speed = own + state.carried; }
    me.data = state;
}

// Returns what is underfoot, as `cast` does. A character that was standing follows the ground down a step.
private fn games_find_ground(me, state) {
    let was_standing = state.under != ();
    let touching = 0.01 * state.height;
    let hit = cast(me, [0, -touching - if was_standing { state.step } else { 0 }, 0]);
    if hit == () || hit.normal.y < MIN_UPRIGHT { return (); }
    // What a blow or a spring has thrown upward has left the ground.
    if me.speed.y - games_speed_at(hit.vol, hit.point).y > 1.5 * state.speed + 0.5 { return (); }
    if hit.dist > touching { me.position.y -= hit.dist; }
    hit
}

// The speed of a volume's surface at a point.
private fn games_speed_at(volume, point) {
    let belt = volume.speed_surface;
    let angle = volume.rota.length();
    let axis = volume.rota.unit();
    let turned = belt * cos(angle) + cross(axis, belt) * sin(angle) + axis * dot(axis, belt) * (1 - cos(angle));
    volume.speed + cross(volume.speed_rota, point - volume.position) + turned
}

// If a step is in the way, tries going up, forward and down again. Returns whether that put it on the step.
private fn games_climb(me, state) {
    let forward = state.wish.unit();
    let reach = state.wish.length() * state.speed * dt();
    let wall = cast(me, forward * reach);
    if wall == () || wall.normal.y >= MIN_UPRIGHT { return false; }
    let start = me.position;
    let margin = 0.01 * state.height;
    let rise = cast(me, [0, state.step + margin, 0])?.dist ?? state.step + margin;
    let stride = forward * (wall.dist + margin);
    me.position.y += rise;
    if cast(me, stride) == () {
        me.position += stride;
        let top = cast(me, [0, -rise, 0]);
        if top != () && top.normal.y >= MIN_UPRIGHT && rise - top.dist <= state.step + 0.1 * margin {
            me.position.y -= top.dist;
            return true;
        }
    }
    me.position = start;
    false
}
