let b = ball(0.5);
b.postion = [0, 1];
