assert_near(vec(1, 2), [1, 3], 0.1, "the landing place");
