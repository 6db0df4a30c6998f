let tank = fluid(#{ size: [2, 2] });
