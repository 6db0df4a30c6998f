let n = 3;
print(eval("1 / n"));
