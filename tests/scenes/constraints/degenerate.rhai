// Zero lengths, repeated rows and contradictions stay finite and calm.
let texts = [
    "|b.position|", "unit b.position", "|b.position| - 1", "{ b.position b.position 2 * b.position.x }", "{ b.position.y b.position.y - 1 }",
    "b.position dot b.position", "|b.position| + 1", "1", "{ |b.position - [1 0]| - 0.5  |b.position + [1 0]| - 0.5 }", "|b.velocity|",
    "atan2(b.position.y, b.position.x)", "sqrt |b.position.y|", "{ b.velocity.y - 1  b.position.y }",
];
for text in texts {
    for is_stiff in [true, false] {
        reset(); gravity(9.81); yes dynamic;
        let b = ball(0.1, #{ mass: 1 });
        constraint(`body b  constraint ${text}`, #{ b: b, stiff: is_stiff });
        for i in 1..=120 {
            run(1);
            // No faster than a free fall and a spring of 10 Hz could make it.
            assert(b.speed.length() < 9.81 * time + if is_stiff { 1.1 } else { 65 }, `${text}, stiff ${is_stiff}: ${b.speed} in frame ${i}`);
        }
    }
}
