// Fails after it has installed a closure.
let seen = ball(1, #{ data: 0 });
interaction func(4) = || { seen.data += 1; };
throw "gave up";
