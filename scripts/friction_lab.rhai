// A winch drags a block by a spring, and the force is plotted. The block holds until the pull reaches μs·m·g, and then
// slides against μk·m·g until it sticks again.
//
//     simrun scripts/friction_lab.rhai               (move the sliders)
//     simrun scripts/friction_lab.rhai --set kinetic=0.55 --csv friction.csv --plot friction.png

let grip = #{ friction_static: param("static", 0.6, #{ min: 0, max: 1 }), friction: param("kinetic", 0.35, #{ min: 0, max: 1 }) };
let pace = param("winch speed", 0.2, #{ min: 0.05, max: 0.6 });

yes planar;
gravity(9.81);
ground(grip);
let block = rect(0.6, 0.3, grip + #{ mass: 2, position: [0, 0.15], color: "#f7cf7a" });
let winch = disc(0.06, #{ position: [1.2, 0.15], color: "#44505e" });
winch.local = |me| move_to(me, [1.2 + pace * (time + dt), 0.15]);
let tie = spring(point(block, [0.3, 0]), winch, #{ stiffness: 30 });

fn F3() {
    // By Newton's second law, friction is the pull minus m·a.
    let weight = block.mass * 9.81;
    let friction = tie.force - block.mass * block.acc.x;
    arrow(block.position + vec(0, 0.3, 0), [tie.force, 0], #{ scale: 0.06, color: "#1565d8", label: "pull" });
    arrow(block.position - vec(0, 0.15, 0), [-friction, 0], #{ scale: 0.06, color: "#d62839", label: "friction" });
    text(if block.speed.x > 0.005 { "slides" } else { "sticks" }, block.position);

    trace("pull (N)", tie.force, #{ panel: "force" });
    trace("friction (N)", friction, #{ panel: "force" });
    trace("μs m g", max(grip.friction_static, grip.friction) * weight, #{ panel: "force" });
    trace("μk m g", grip.friction * weight, #{ panel: "force" });
    if winch.position.x > 3.6 { stop(); }
}

view(#{ aim: [1.5, 0.95, 0], ortho: 2.9 });
yes dynamic; yes plot;
interaction(900);
