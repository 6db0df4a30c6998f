// Each line once made simrun panic. It follows the set-up in words.rs.
compound([ball(0.2, #{ mass: 5, position: [1e300, 0, 0] }), box(2, 0.1, 0.1)])
emitter(#{ rate: 200, life: 1.5, speed: 1e300, spread: 0.2 })
rod([1, 1, 0], ball(4294967296, #{ mass: 1.7e308 }), #{ limit: [0, 1e150] }); acc rota vol(line) = -1e300
constraint("body b  constraint |b.position| - 1", #{ b: ball(4294967296, #{ mass: 1.7e308, position: [9223372036854775807, 0] }) })
