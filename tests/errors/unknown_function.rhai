let b = bal(0.5);
