// A script's own `blur` and `shot` hide the built-in words, as functions, methods, variables and closures.
fn blur(a, b) { a + b }
fn blur(by) { this += by; }
fn shot() { 7 }
assert(blur(1, 2) == 3 && shot() == 7);
assert(picture(2, 2, |x, y| blur(x, y)).max.r == 2);
let count = 1;
count.blur(4);
assert(count == 5);

let blur = 0.5;
let shot = #{ shot: |a, b| a * b, blur: 2 };
fn read() { blur * shot.blur }
assert(read() == 1 && shot.shot(2, 3) == 6);
