let height = 2;
mass vol(ball(1)) = hieght;
