//! Counts the allocations of scripts. They show that properties need no heap, and that a tape is used again.

use simrun::Interpreter;

fn allocations(simrun: &mut Interpreter, code: &str) -> u64 {
    allocation_counter::measure(|| _ = simrun.eval(code).unwrap()).count_total
}

#[test]
fn reading_and_writing_properties_allocates_nothing() {
    let mut simrun = Interpreter::new();
    let set_up = "let b = ball(1, #{ mass: 1, data: #{ rate: 2 } }); let all = [b]; let v = vec(); let x = 0.0;
                  let im = image(4, 4, |x, y| x / 4); let brush = brush(im);";
    simrun.eval(set_up).unwrap();
    for statement in [
        "let mass = b.mass",
        "v = b.position",
        "x = b.speed.x + b.velocity.length() + all[0].angle * b.data.rate",
        "v = speed vol(b) * mass vol(b.id)",
        "b.mass = 2",
        "b.force = (v - b.position) * 2",
        "b.speed = 1, x, 0",
        "b.speed.y += 1",
        "all[0].position += vec(0, 1)",
        "b.acc += v",
        "b.rota += 0.1",
        "b.color = [1, 0.5, 0]",
        "brush.radius = 3",
        "force vol(b) = 0, -1",
        "speed vol(b) *= 0.5",
        "position vol(b).x = i",
    ] {
        let mut run = |count| allocations(&mut simrun, &format!("for i in 0..{count} {{ {statement}; }}"));
        let [_, short, long] = [1000, 1000, 3000].map(&mut run);
        assert!(long < short + 20, "`{statement}` made {short} allocations in 1000 runs, and {long} in 3000");
    }
}

#[test]
fn a_closure_is_traced_again_only_after_a_change() {
    let set_up = "let gain = 1.0; let other = 0; let im = image(8, 8, |x, y| x / 8); let lamp = ball(1);
                  let sheet = grid(6, 6, 1, 1, #{ mass: 1, spring: 0.01 }); yes dynamic;
                  fn slow(x) { let sum = 0.0; for i in 0..2000 { sum += x; } sum * gain * lamp.mass * 1e-6 }";
    for (prepare, work) in [
        ("fn work() { color image(im) = |x, y| color pixel(x + slow(y), y) image(im); }", "work()"),
        ("fn work() { speed vertex(0..36) vol(sheet) = |i, p| p * slow(p.x); }", "work()"),
        ("field(|p, v, t| p * slow(p.x) * sin(t))", "run(1)"),
    ] {
        let mut simrun = Interpreter::new();
        simrun.eval(&format!("{set_up} {prepare}")).unwrap();
        let first = allocations(&mut simrun, work);
        for (change, is_traced) in [("other = 1", false), ("gain = 2.0", true), ("lamp.mass = 3", true), ("1", false)] {
            simrun.eval(change).unwrap();
            let again = allocations(&mut simrun, work);
            assert_eq!(again > first / 4, is_traced, "{prepare} after `{change}`: {first}, then {again} allocations");
        }
    }
}
