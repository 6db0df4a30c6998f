let pond = image(4, 4);
color image(pond) = |x, y| sine(x);
