import "modules/maker" as maker;
maker::heavy_ball(-2);
