let b = ball(0.5);
b.speed = [sqrt(-1), 0];
