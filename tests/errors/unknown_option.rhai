ball(0.5, #{ mas: 2 });
