// A stunned cue ball leaves at a right angle to the ball that it cuts, draw brings it back, and side dies at 11 rad/s².
import "billiards" as billiards;
fn two_balls(offset) {
    reset(); yes dynamic;
    let table = billiards::table();
    for ball in table.balls.extract(2) { remove(ball); }
    table.balls[1].position = table.balls[0].position + vec(0.1, 0, offset * table.radius);
    table
}
let table = two_balls(1);
billiards::strike(table, [1, 0, 0], 4);
run(1);
let ways = table.balls.extract(0, 2).map(|ball| ball.speed.unit());
// Restitution below 1 and friction between the balls take a few degrees off.
assert_near(to_degrees(acos(dot(ways[0], ways[1]))), 87, 3);

for follow in [-0.45, 0.45] {
    table = two_balls(0);
    billiards::strike(table, [1, 0, 0], 1.5, #{ follow: follow });
    run(40);
    assert(table.balls[0].speed.x * follow > 0.1, `${table.balls[0].speed}`);
}
table = two_balls(0);
table.balls[0].speed_rota = [0, 30, 0];
run(60);
assert_near(table.balls[0].speed_rota.y, 19, 0.2);
