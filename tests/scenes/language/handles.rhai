// Ids count up per kind and are not reused; removing an object takes its links along.
import "../modules/expect" as expect;

let a = ball(1, #{ name: "first", data: #{ hits: [] } });
let b = cube(1, #{ position: [3, 0] });
assert(a.id == 1 && b.id == 2 && image(1, 1).id == 1 && a != b && vol(2) == b);
a.data.hits.push(4);
assert(data vol(1).hits == [4] && a.name == "first");

let tie = spring(a, b);
assert(volumes() == [a, b] && links() == [tie] && images() == [image(1)]);
remove(b);
assert(!exists(b) && !exists(tie) && exists(a) && links() == []);
assert(ball(1).id == 3 && ball(1, #{ id: 7 }).id == 7);

expect::error(|| b.mass, "vol(2) no longer exists");
expect::error(|| ball(1, #{ id: 7 }), "vol(7) exists already");
expect::error(|| ball(1, #{ mass: -1 }), "cannot be -1: expected a finite number above 0");
assert(volumes().len() == 3, "a refused constructor leaves nothing behind");
