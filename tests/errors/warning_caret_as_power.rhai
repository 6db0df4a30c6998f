let c = 3*10^8;
