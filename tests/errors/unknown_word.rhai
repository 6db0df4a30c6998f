let b = ball(0.5);
limit sped vol(b) = 10;
