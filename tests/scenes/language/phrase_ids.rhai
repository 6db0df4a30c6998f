// An id is an integer, a handle, a list, an array or a range; a bad one changes nothing.
import "../modules/expect" as expect;

for i in 0..3 { ball(1); }
mass vol(1..=3) = 2;
mass vol(1..3) *= 2;
mass vol(vol(2), 3) += 1;
assert(mass vol(volumes()) == [4.0, 5.0, 3.0]);
assert(mass vol([1]) == [4.0] && mass vol([]) == []);

expect::error(|| { mass vol(1, 9) = 7; }, "there is no vol(9)");
expect::error(|| { mass vol(1, 3) -= 3; }, "mass vol(3) cannot be 0");
assert(mass vol(1..=3) == [4.0, 5.0, 3.0]);
