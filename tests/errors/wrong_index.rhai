let masses = [1, 2];
let b = ball(0.5);
print(masses[b]);
