import "helper" as helper;

export const SPEED = 4;
let shots = 0;

fn fire() {
    shots += 1;
    let shot = ball(0.1);
    speed vol(shot) = 0, helper::double(SPEED);
    shot
}

fn fired() { shots }
