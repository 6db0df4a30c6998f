constraint("body a  scalar reach  limit reach 0 inf  constraint |a.position| - reach", #{ a: cube(1, #{ mass: 1 }), reach: -2 });
yes dynamic;
run(1);
