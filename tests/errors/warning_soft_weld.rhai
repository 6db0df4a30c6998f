let jelly = cube(1, #{ mass: 1, spring: [100, 1] });
anc(jelly, WORLD, #{ kind: "weld" });
yes dynamic;
run(2);
