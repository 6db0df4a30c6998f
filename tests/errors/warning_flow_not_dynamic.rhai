image(8, 8, "white", #{ rise: 100 });
yes dynamic; yes image;
run(2);
