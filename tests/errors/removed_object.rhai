let b = ball(0.5);
remove(b);
print(b.mass);
