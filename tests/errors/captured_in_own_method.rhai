let sizes = [3, 1];
print(sizes.map(|size| size * sizes.len()));
