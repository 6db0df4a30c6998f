let dust = particles([[0, 0], [1, 0]], #{ mass: 1 });
anc(dust, WORLD, #{ kind: "weld" });
yes dynamic;
run(2);
