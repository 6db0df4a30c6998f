let b = ball(0.5);
energy vol(b) = 3;
