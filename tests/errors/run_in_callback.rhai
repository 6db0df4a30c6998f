fn F1() { run(1); }
run(1);
