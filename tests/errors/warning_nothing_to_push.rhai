brush(image(8, 8), #{ push: 1 });
run(2);
