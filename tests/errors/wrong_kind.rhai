let pond = image(4, 4);
position vol(pond) = 1, 2;
