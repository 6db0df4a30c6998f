yes dynamc;
