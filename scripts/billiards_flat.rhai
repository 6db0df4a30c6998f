// A flat table, after the break. Drag any ball with the mouse, and fling it into a pocket.
//
//     simrun scripts/billiards_flat.rhai

import "billiards" as billiards;

let table = billiards::flat_table() + #{ drops: true };
billiards::strike(table, [1, 0], param("speed", 6.0, #{ min: 0, max: 12 }));
let potted = [];

fn F3() {
    potted += billiards::collect(table);
    text(`potted: ${potted}`, [0, -0.92]);
}

background("#f4f1ea");
view(#{ aim: [0, -0.05, 0], ortho: 1.85 });
yes dynamic;
interaction(900);
