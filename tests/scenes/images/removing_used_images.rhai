// Removing an image affects just the objects that use it at that moment.
fn blank() { image(4, 4, "grey") }
let paper = blank();
let first = blank();
let second = blank();
let pen = brush(paper, #{ palette: first });
let sea = fluid(#{ surface: first });
let swell = traj(sea, "level", [0, 1]);
pen.palette = second;
sea.surface = second;
remove(first);
assert(pen.palette == second && sea.surface == second);
remove(second);
assert(pen.palette == () && sea.surface == () && exists(swell));
remove(paper);
assert(!exists(pen));
remove(sea);
assert(!exists(swell));
