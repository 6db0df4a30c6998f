// Boats of several parts on a swell. The fluid's `plane` closure gives the water's surface at each part.
//
//     simrun scripts/boats.rhai --set swell=0.3

let swell = param("swell", 0.18, #{ min: 0, max: 0.4 });

// The sum of two deep-water waves. Each has the angular frequency √(g·k), where k is 2π / wavelength.
fn sea_level(x, z) {
    swell * (sin(0.9 * x + 0.3 * z - 3.05 * time()) + 0.4 * sin(1.1 * z - 1.3 * x - 4.09 * time()))
}

let sea = fluid(#{ drag: [1.5, 2], plane: |part, matrix, context| {
    let p = matrix.position;
    let normal = vec(sea_level(p.x - 0.25, p.z) - sea_level(p.x + 0.25, p.z), 0.5, sea_level(p.x, p.z - 0.25) - sea_level(p.x, p.z + 0.25));
    [normal.x, normal.y, normal.z, -dot(normal, vec(p.x, sea_level(p.x, p.z), p.z))]
} });

// A fluid whose plane is a closure is not drawn. So a second fluid, in which nothing floats, shows the same waves.
let look = image(128, 128, "#2b7fb8", #{ dynamic: 1 });
fluid(#{ surface: look, size: [24, 24], height: 4 });
fn F3() {
    color image(look) = |x, y| rgb(0.17, 0.5, 0.72) + sea_level((x - 63.5) * 0.1875, (y - 63.5) * 0.1875) / 4;
}

fn catamaran(place, heading, color) {
    let parts = [box(1.5, 0.06, 1.2, #{ density: 250, position: [0, 0.22, 0], color: "#d9b27c" })];
    for side in [-0.55, 0.55] {
        for end in [-0.5, 0.5] { parts.push(capsule(0.19, 0.9, #{ density: 220, position: [end, 0, side], angle: PI / 2, color: color })); }
    }
    parts.push(cylinder(0.025, 1.9, #{ density: 400, position: [0.25, 1.2, 0], color: "#6b4226" }));
    parts.push(hull([[0.22, 0.45, 0.01], [0.22, 0.45, -0.01], [0.22, 2.1, 0], [-0.85, 0.45, 0.1]], #{ density: 100, color: "white" }));
    compound(parts, #{ position: place, rota: [0, heading, 0], buoyancy: sea })
}

catamaran([-2, 0.2, 0.5], 0.4, "#e8604c");
catamaran([1.8, 0.2, -1], -0.6, "#f2c014");
let buoy = compound([
    ball(0.3, #{ density: 50, color: "#f07c1a" }),
    cone(0.16, 0.5, #{ density: 50, position: [0, 0.38, 0], color: "white" }),
    cylinder(0.02, 0.3, #{ density: 1000, position: [0, -0.4, 0], color: "#444a55" }),
    ball(0.1, #{ density: 7800, position: [0, -0.55, 0], color: "#444a55" }),
]);
buoy.position = [0.8, -0.4, 2];
buoy.buoyancy = sea;

gravity(9.81);
view(#{ eye: [0.5, 3.6, 7.5], aim: [0, 0.3, 0] });
yes dynamic; yes image;
interaction(600);
