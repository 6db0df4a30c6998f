// Under an even white sky, a convex Lambert solid shows just its own colour, and clear glass or a white mirror cannot be seen.
for look in [[#{ color: 0.5, shine: 0 }, 0.5], [#{ color: 1 }, 1], [#{ glass: 1.5 }, 1], [#{ glass: 2.4, roughness: 0.3 }, 1],
             [#{ color: 1, metal: 1, roughness: 0 }, 1], [#{ color: 1, metal: 1, roughness: 0.6 }, 1]] {
    reset();
    sky("white");
    ball(1, look[0]);
    view(#{ eye: [0, 0, 5], aim: [0, 0, 0], ortho: 1 });
    assert_near(shot(32, 32).mean.g, look[1], 0.01, `${look[0]}`);
}
