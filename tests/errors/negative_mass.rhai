let b = ball(0.5);
mass vol(b) = -1;
