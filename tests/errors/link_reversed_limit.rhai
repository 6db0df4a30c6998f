rod([0, 1, 0], ball(0.1, #{ mass: 1 }), #{ limit: [2, 1] });
