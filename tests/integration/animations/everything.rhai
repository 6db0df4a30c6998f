// One of each thing that an animation can hold. In a few frames, it prints where they are as a line of JSON.
fps(30);
gravity(9.81);
ground(#{ name: "floor" });
light(#{ direction: [1, -2, -1] });
let lamp = light(#{ position: [0, 3, 2], color: "#403020" });

let plaid = image(8, 8, |x, y| if (x + y) % 2 < 1 { rgb(1, 1, 1) } else { rgb(0.8, 0.1, 0.2) });
let cloth = grid(8, 8, 1, 1, #{ name: "cloth", mass: 1, spring: [200, 0.5], position: [0, 1.5, 0], texture: plaid });
attach(vertex(cloth, 0));
let rag = grid(6, 6, 0.6, 0.6, #{ name: "rag", mass: 3, spring: [40, 0.1], tear: 0.4, position: [-2, 2.5, 0] });
attach(vertex(rag, 0));
let jelly = cube(0.4, #{ name: "jelly", mass: 1, divisions: 2, spring: [300, 0.3], position: [1.2, 0.6, 1] });
let cord = rope([-1, 2, 1], [0, 2, 1], 6, #{ name: "cord", mass: 0.1, radius: 0.02 });
attach(vertex(cord, 0));
emitter(#{ name: "sparks", rate: 40, life: 0.4, speed: 2, radius: 0.03, position: [2, 0.1, 0], color: ["yellow", "#ff000000"] });
particles([[-1, 1, -1], [-1.2, 1.5, -1]], #{ name: "dust", mass: 1, radius: 0.05 });
let ripples = image(8, 8, "#2b7fb8", #{ dynamic: 1 });
color pixel(3, 3) image(ripples) = "white";
fluid(#{ surface: ripples, size: [1, 1], level: 0.1, height: 0.1 });

let die = box(0.3, 0.2, 0.4, #{ name: "die", mass: 1, position: [1, 2, -1], speed_rota: [9, 4, 0], metal: 1, roughness: 0.2 });
let marble = ball(0.2, #{ name: "marble", mass: 1, position: [-1, 1, 2], speed: [1, 0, 0], bounce: 0.5, glass: 1.5 });
let bob = ball(0.1, #{ name: "bob", mass: 1, position: [2.5, 1.5, 1], color: "orange", glow: 3, shine: 0.5 });
spring([2, 2.5, 1], bob, #{ stiffness: 40 });
let visitor = ();

fn numbers(points) { points.map(|p| [p.x, p.y, p.z]) }

fn F2() {
    if frame == 10 { visitor = cone(0.2, 0.4, #{ name: "visitor", mass: 1, position: [0, 2, 2] }); }
    if frame == 20 { remove(visitor); }
    bob.color = rgba(1, 0.5, 0, 1 - frame / 100.0);
    cloth.color = if frame < 15 { "white" } else { "yellow" };
    jelly.glow = frame / 30.0;
    lamp.color = rgb(0.25, 0.2, frame / 100.0);
    view(#{ eye: [1 + frame / 20.0, 3, 7], aim: [0, 1, 0], fov: 0.6 + frame / 300.0 });
}

fn F4() {
    if frame in [0, 1, 9, 10, 19, 20, 29] {
        let places = #{
            die: [point(die, [0.15, 0.1, 0.2]).position, point(die, [-0.15, 0.1, -0.2]).position],
            marble: [point(marble, [0, 0.2, 0]).position, point(marble, [0.2, 0, 0]).position],
            visitor: if frame in 10..20 { [point(visitor, [0, 0.3, 0]).position] } else { [] },
            cloth: [], jelly: [], rag: [vertex(rag, 35).position],
        };
        for i in 0..64 { places.cloth.push(vertex(cloth, i).position); }
        for i in 0..8 { places.jelly.push(vertex(jelly, i).position); }
        for name in places.keys() { places[name] = numbers(places[name]); }
        print(#{ frame: frame, places: places }.to_json());
    }
}

yes dynamic; yes image;
run(30);
