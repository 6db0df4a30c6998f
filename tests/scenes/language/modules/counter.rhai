// Counts the frames, with a closure that it installs as it loads.
let n = 0;
fn count() { n }
interaction func(2) = || { n += 1; };
