// A parameter that nobody sets has its default, and can be read back by name.
assert(param("count", 3) == 3 && param("count") == 3);
assert(param("title", "pond") == "pond" && param("loud", true));
assert(param("gain", 0.5, #{ min: 0, max: 1 }) == 0.5);
