fn F1() {
    print(frame);

run(1);
