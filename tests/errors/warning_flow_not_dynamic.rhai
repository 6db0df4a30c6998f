let smoke = image(8, 8, "white", #{ rise: 100 });
brush(smoke, #{ push: 1 });
yes dynamic; yes image;
run(2);
