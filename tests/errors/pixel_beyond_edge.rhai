let pond = image(4, 4);
color pixel(4, 0) image(pond) = 1;
