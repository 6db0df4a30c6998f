gravity = 9.81;
