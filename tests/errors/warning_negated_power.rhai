let v = 3;
print(-v**2);
