// A box tumbling about its middle axis keeps its angular momentum and energy, whole or welded from two halves.
for trial in [[100.0, 1.0], [0.01, 5.0], [1.0, 40.0]] {
    for welded in [false, true] {
        reset(); yes dynamic;
        let s = trial[0];
        let w = vec(0.05, 1, 0.05) * trial[1];
        let parts = [];
        for z in if welded { [-s / 4, s / 4] } else { [0.0] } {
            let depth = if welded { s / 2 } else { s };
            parts.push(box(0.1 * s, 0.4 * s, depth, #{ density: 500, position: [0, 0, z], speed: cross(w, vec(0, 0, z)), speed_rota: w }));
        }
        if welded { anc(parts[0], parts[1], #{ kind: "weld", at: [0, 0, 0] }); }
        let spin = || parts.reduce(|sum, b| sum + b.momentum_rota + cross(b.position, b.momentum), vec(0, 0, 0));
        let spin_before = spin.call();
        let before = energy();
        run(600);
        assert_near((spin.call() - spin_before).length() / spin_before.length(), 0, 0.005, `spin for ${trial}, welded ${welded}`);
        assert_near(energy() / before, 1, 0.01, `energy for ${trial}, welded ${welded}`);
    }
}
