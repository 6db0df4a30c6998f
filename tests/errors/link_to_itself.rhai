let b = ball(0.5, #{ mass: 1 });
anc(b, b);
