fn double(x) { 2 * x }
fn broken() { nowhere }
