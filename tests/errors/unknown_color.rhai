image(4, 4, "tomatoe");
