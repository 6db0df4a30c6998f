ball(0.5);
print(mass vol(2));
