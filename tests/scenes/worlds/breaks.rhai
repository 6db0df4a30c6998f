// In a break no ball leaves but by a pocket or a jump, none ends inside another, and the energy never rises.
import "billiards" as billiards;
let count = param("breaks", 3);
let jumps = 0;
for is_flat in [true, false] {
    for number in 0..count {
        reset(); seed(number); yes dynamic;
        let table = if is_flat { billiards::flat_table() } else { billiards::table() };
        let speed = if number % 4 == 0 { 12 } else { random(3, 12) };
        billiards::strike(table, vec(1, 0, 0) + table.across * random(-0.03, 0.03), speed, #{ follow: random(-0.3, 0.3), side: random(-0.3, 0.3) });
        let place = `break ${number}, flat ${is_flat}`;
        let jumped = [];
        while !billiards::settle(table) {
            let before = energy();
            run(1);
            // A soft contact with the cloth holds a few microjoules that are not counted.
            assert(energy() < before + 2e-5, `${place}: the energy rose by ${energy() - before} J at ${time} s`);
            let dropped = contacts().filter(|c| c.sensor).map(|c| c.b.data);
            for (ball, n) in table.balls { if exists(ball) && !is_flat && ball.position.y > 1.27 * table.radius { jumped.push(n); } }
            for n in billiards::collect(table) {
                assert(n in dropped || n in jumped, `${place}: ball ${n} went through a cushion`);
                if !(n in dropped) { jumps += 1; }
            }
            assert(time < 60, `${place} does not end`);
        }
        let left = table.balls.filter(|ball| exists(ball));
        for (a, i) in left {
            for b in left.extract(i + 1) { assert(dist(a.position, b.position) > 2 * table.radius - 1e-4, `${place}: ${a} is in ${b}`); }
        }
    }
}
print(`${count} breaks on each table; ${jumps} balls jumped off`);
