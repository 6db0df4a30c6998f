// Each line once made simrun panic. It follows the set-up in words.rs.
compound([ball(0.2, #{ mass: 5, position: [1e300, 0, 0] }), box(2, 0.1, 0.1)])
emitter(#{ rate: 200, life: 1.5, speed: 1e300, spread: 0.2 })
