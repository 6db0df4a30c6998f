//! The scenes of `pile.rhai` and `pyramid.rhai`, in terms that belong to neither engine.

pub type Point = [f32; 3];

pub const GRAVITY: Point = [0.0, -9.81, 0.0];
pub const DENSITY: f32 = 1.0;
pub const FRICTION: f32 = 0.5;

const RADIUS: f32 = 0.5;
const CUBE: Shape = Shape::Box { half: [RADIUS; 3] };
const FLOOR: Body = Body::fixed_box([0.0, -1.0, 0.0], [30.0, 1.0, 30.0]);
const PYRAMID_ROWS: u8 = 20;

#[derive(Clone, Copy)]
pub enum Shape {
    Ball { radius: f32 },
    Box { half: Point },
}

pub struct Body {
    pub shape: Shape,
    pub centre: Point,
    pub moves: bool,
}

impl Body {
    const fn fixed_box(centre: Point, half: Point) -> Self {
        Self { shape: Shape::Box { half }, centre, moves: false }
    }
}

pub struct State {
    pub centre: Point,
    pub speed: f32,
}

/// Named figures that tell how well a scene was solved.
type Outcome = [(&'static str, f32); 2];

pub struct Scene {
    pub bodies: Vec<Body>,
    pub frames: usize,
    pub outcome: fn(&[State]) -> Outcome,
}

pub fn pile() -> Scene {
    let mut bodies = vec![FLOOR];
    for offset in [-11.0, 11.0] {
        bodies.push(Body::fixed_box([offset, 20.0, 0.0], [1.0, 20.0, 12.0]));
        bodies.push(Body::fixed_box([0.0, 20.0, offset], [12.0, 20.0, 1.0]));
    }
    let mut random = 1;
    bodies.extend((0..5000u16).map(|index| {
        let [column, row, layer] = [index % 17, index / 17 % 17, index / (17 * 17)].map(f32::from);
        let [x, z] = [column, row].map(|cell| 1.1 * (cell - 8.0) + nudge(&mut random));
        let shape = if index % 2 == 0 { Shape::Ball { radius: RADIUS } } else { CUBE };
        Body { shape, centre: [x, 1.0 + 1.1 * layer, z], moves: true }
    }));
    Scene { bodies, frames: 300, outcome: pile_outcome }
}

/// Up to 4 cm either way, from the same generator as in `pile.rhai`, so that all engines start alike.
fn nudge(random: &mut u32) -> f32 {
    *random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    0.08 * ((*random >> 8) as f32 / 16_777_216.0 - 0.5)
}

fn pile_outcome(states: &[State]) -> Outcome {
    let mean = |figure: fn(&State) -> f32| states.iter().map(figure).sum::<f32>() / states.len() as f32;
    [("height", mean(|state| state.centre[1])), ("speed", mean(|state| state.speed))]
}

pub fn pyramid() -> Scene {
    let mut bodies = vec![FLOOR];
    for level in 0..PYRAMID_ROWS {
        let count = PYRAMID_ROWS - level;
        let (left, y) = (-f32::from(count - 1) / 2.0, f32::from(level) + RADIUS);
        bodies.extend((0..count).map(|k| Body { shape: CUBE, centre: [left + f32::from(k), y, 0.0], moves: true }));
    }
    Scene { bodies, frames: 600, outcome: pyramid_outcome }
}

fn pyramid_outcome(states: &[State]) -> Outcome {
    let [x, y, z] = states.last().expect("the pyramid has a top").centre;
    [("drift_mm", 1000.0 * x.hypot(z)), ("sag_mm", 1000.0 * (f32::from(PYRAMID_ROWS) - RADIUS - y))]
}
