for i in range(3):
    ball(0.1)
