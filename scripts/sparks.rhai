// Sparks that cool as they fly, from a wheel of fireworks.
//
//     simrun scripts/sparks.rhai --set rate=3000

let rate = param("rate", 700.0, #{ min: 50, max: 6000 });

gravity(9.81);
background("#05060c");
ground(#{ color: "#14161f", friction: 0.4 });
cylinder(0.03, 1.6, #{ position: [0, 0.8, -0.12], color: "#343845" });

// A spark is white at first and ends as a dull red, which fades. Its light adds to that of the others.
let spark = #{
    rate: rate / 3, life: 1.6, spread: 0.13, bounce: 0.45, blend: "add", trail_each: 7,
    color: ["white", "#ffd066", "#ff7a1a", "#c42b08", rgba(0.5, 0, 0, 0)], radius: [0.007, 0.003],
};
let nozzles = [emitter(spark), emitter(spark), emitter(spark)];

fn F2() {
    for i in 0..3 {
        let angle = 5 * time + TAU * i / 3;
        nozzles[i].position = vec(0.25 * cos(angle), 1.6 + 0.25 * sin(angle), 0);
        nozzles[i].speed = vec(sin(angle), -cos(angle), 0) * 3.8;
    }
}

view(#{ eye: [1.8, 1.7, 5.6], aim: [0, 1.15, 0] });
yes dynamic;
interaction(480);
