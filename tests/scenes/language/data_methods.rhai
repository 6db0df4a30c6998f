// A method changes the `data` that it is called on.
import "../modules/expect" as expect;

fn count_up() { this.n += 1; this.n }
let agent = ball(1, #{ data: #{ n: 0, list: [1, 2], inner: #{ n: 0 } } });
const SAME = vol(1);
agent.data.count_up();
SAME.data.count_up();
vol(1).data.count_up();
volumes()[0].data.count_up();
agent["data"].count_up();
agent?.data.count_up();
data vol(agent).count_up();
agent.data.call(|| this.n += 1);
eval("agent.data.count_up()");
for each in volumes() { each.data.count_up(); }
assert(agent.data.count_up() == 11 && agent.data.n == 11);

// The method may be deep in the data, and more may follow it.
agent.data.inner.count_up();
assert(agent.data.list.pop().is_even && agent.data.inner.n == 1 && agent.data.list == [1]);
let other = ball(1, #{ data: #{ n: 0, friend: agent } });
other.data.friend.data.inner.count_up();
raycast([-5, 0, 0], [1, 0, 0]).vol.data.count_up();
assert(agent.data.inner.n == 2 && agent.data.n + other.data.n == 12);

// A copy stays a copy, and a snapshot keeps the data that it was taken with.
agent.data.n = 0;
let copy = agent.data;
copy.count_up();
let before = snapshot();
agent.data.count_up();
restore(before);
assert(agent.data.n == 0 && copy.n == 1);

// The method may read and write the data through the volume too, or remove the volume.
fn both_ways() { this.n += 1; vol(1).data.list.push(vol(1).data.inner.count_up()); this.fresh = true; }
agent.data.both_ways();
assert(agent.data == #{ n: 1, list: [1, 3], inner: #{ n: 3 }, fresh: true });
agent.data.list.map(|x| vol(1).data.n += x);
assert(agent.data.n == 5);
fn leave(id) { this.n += 1; remove(vol(id)); }
other.data.leave(other.id);
assert(!exists(other));

// What it changed before an error is kept.
fn stumble() { this.n = -1; throw "fell"; }
expect::error(|| vol(1).data.stumble(), "fell");
assert(agent.data.n == -1);

// A value that cannot be compared is written all the same.
fn remember() { this.saved = snapshot(); }
agent.data.remember();
agent.mass = 1;
yes dynamic;
run(2);
agent.data.remember();
run(1);
restore(agent.data.saved);
assert(frame == 2);

// The same holds for a fluid's context, and for a name.
let sea = fluid(#{ context: #{ n: 0 } });
sea.context.count_up();
context fluid(sea).count_up();
fn shout() { this += "!"; }
agent.name = "bob";
agent.name.shout();
assert(sea.context.n == 2 && agent.name == "bob!");
remove(sea);

// A method that changes nothing is no change to the world, which a field's closure may not make.
let strength = 2;
agent.data = #{ pull: |p| vec(strength, 0, 0), list: [1] };
field(|p, v, t| vol(1).data.pull(p) * vol(1).data.list.len());
run(1);
assert_near(agent.acc.x, 2, 1e-9);
