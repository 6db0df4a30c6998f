let b = sphere(pos=vector(0, 5, 0), radius=0.5, color=color.red);
