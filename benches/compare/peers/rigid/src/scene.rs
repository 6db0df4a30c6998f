//! A scene in terms that belong to neither engine, and the scenes of `pile.rhai`, `hulls.rhai`, `pyramid.rhai`
//! and `gas.rhai`.

pub type Point = [f32; 3];

pub const GRAVITY: f32 = 9.81;
pub const DENSITY: f32 = 1.0;

const RADIUS: f32 = 0.5;
const CUBE: Shape = Shape::Box { half: [RADIUS; 3] };
pub const FLOOR: Body = Body::fixed_box([0.0, -1.0, 0.0], [30.0, 1.0, 30.0]);
const PYRAMID_ROWS: u8 = 20;

#[derive(Clone, Copy)]
pub enum Shape {
    Ball {
        radius: f32,
    },
    Box {
        half: Point,
    },
    /// Upright, with this distance between the centres of its ends.
    Capsule {
        radius: f32,
        length: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    /// The convex hull of the points that `on_sphere` gives.
    Hull {
        radius: f32,
        corners: u16,
    },
}

/// Points along a spiral from pole to pole, which covers the sphere evenly.
pub fn on_sphere(radius: f32, count: u16) -> impl Iterator<Item = Point> {
    (0..count).map(f32::from).map(move |index| {
        let (height, (sine, cosine)) = ((2.0 * index + 1.0) / f32::from(count) - 1.0, (2.4 * index).sin_cos());
        let from_axis = (1.0 - height * height).sqrt();
        [from_axis * cosine, height, from_axis * sine].map(|along| radius * along)
    })
}

pub struct Body {
    pub shape: Shape,
    pub centre: Point,
    pub moves: bool,
    pub velocity: Point,
    pub angular_velocity: Point,
}

impl Body {
    pub const fn moving(shape: Shape, centre: Point) -> Self {
        Self { shape, centre, moves: true, velocity: [0.0; 3], angular_velocity: [0.0; 3] }
    }

    pub const fn fixed_box(centre: Point, half: Point) -> Self {
        Self { moves: false, ..Self::moving(Shape::Box { half }, centre) }
    }
}

#[derive(Clone, Copy)]
pub enum JointKind {
    Hinge { limits: Option<[f32; 2]> },
    Ball { cone: f32 },
}

/// `bodies` are indices into the scene's, parent first. `at` and `axis` are in the world.
pub struct Joint {
    pub kind: JointKind,
    pub bodies: [usize; 2],
    pub at: Point,
    pub axis: Point,
}

pub struct State {
    pub centre: Point,
    pub speed: f32,
}

/// Named figures that tell how well a scene was solved.
type Outcome = [(&'static str, f32); 2];

pub struct Scene {
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub gravity: f32,
    pub friction: f32,
    pub restitution: f32,
    pub collides: bool,
    /// The engine's steps in a frame, each with its own collision detection, and its substeps in each of those.
    pub steps: u8,
    pub substeps: u8,
    pub frames: usize,
    /// Whether its time is that of the mean frame, because the cost varies with the motion, or else of the median one.
    pub takes_mean: bool,
    pub outcome: fn(&[State]) -> Outcome,
}

impl Scene {
    /// Four substeps are what both engines use by default or recommend.
    pub fn new(bodies: Vec<Body>, frames: usize, outcome: fn(&[State]) -> Outcome) -> Self {
        let (joints, gravity, friction, restitution) = (Vec::new(), GRAVITY, 0.5, 0.0);
        Self {
            bodies,
            joints,
            gravity,
            friction,
            restitution,
            collides: true,
            steps: 1,
            substeps: 4,
            frames,
            takes_mean: false,
            outcome,
        }
    }
}

/// A floor with four walls.
fn yard() -> Vec<Body> {
    let mut bodies = vec![FLOOR];
    for offset in [-11.0, 11.0] {
        bodies.push(Body::fixed_box([offset, 20.0, 0.0], [1.0, 20.0, 12.0]));
        bodies.push(Body::fixed_box([0.0, 20.0, offset], [12.0, 20.0, 1.0]));
    }
    bodies
}

pub fn pile() -> Scene {
    let mut bodies = yard();
    let mut random = 1;
    bodies.extend((0..5000u16).map(|index| {
        let [column, row, layer] = [index % 17, index / 17 % 17, index / (17 * 17)].map(f32::from);
        let [x, z] = [column, row].map(|cell| 1.1 * (cell - 8.0) + 0.08 * centred(&mut random));
        let shape = if index % 2 == 0 { Shape::Ball { radius: RADIUS } } else { CUBE };
        Body::moving(shape, [x, 1.0 + 1.1 * layer, z])
    }));
    Scene::new(bodies, 300, height_and_speed)
}

pub fn hulls() -> Scene {
    let (mut bodies, mut random) = (yard(), 1);
    bodies.extend((0..1000u16).map(|index| {
        let [column, row, layer] = [index % 18, index / 18 % 18, index / (18 * 18)];
        let radius = 0.4 + 0.2 * centred(&mut random);
        let shape = match (index + layer) % 3 {
            0 => Shape::Cylinder { radius, height: 2.0 * radius },
            1 => Shape::Capsule { radius: 0.25, length: 2.0 * radius - 0.5 },
            _ => Shape::Hull { radius, corners: 8 + index / 3 % 9 },
        };
        let [x, z] = [column, row].map(|cell| 1.1 * (f32::from(cell) - 8.5));
        Body {
            angular_velocity: [(); 3].map(|()| 4.0 * centred(&mut random)),
            ..Body::moving(shape, [x, 1.0 + 1.1 * f32::from(layer), z])
        }
    }));
    Scene { takes_mean: true, ..Scene::new(bodies, 240, height_and_speed) }
}

/// A number from −0.5 to 0.5, from the same generator as in `generator.rhai`, so that all engines start alike.
pub fn centred(random: &mut u32) -> f32 {
    *random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    (*random >> 8) as f32 / 16_777_216.0 - 0.5
}

pub fn height_and_speed(states: &[State]) -> Outcome {
    let mean = |figure: fn(&State) -> f32| states.iter().map(figure).sum::<f32>() / states.len() as f32;
    [("height", mean(|state| state.centre[1])), ("speed", mean(|state| state.speed))]
}

pub fn pyramid() -> Scene {
    let mut bodies = vec![FLOOR];
    for level in 0..PYRAMID_ROWS {
        let count = PYRAMID_ROWS - level;
        let (left, y) = (-f32::from(count - 1) / 2.0, f32::from(level) + RADIUS);
        bodies.extend((0..count).map(|k| Body::moving(CUBE, [left + f32::from(k), y, 0.0])));
    }
    Scene::new(bodies, 600, pyramid_outcome)
}

fn pyramid_outcome(states: &[State]) -> Outcome {
    let [x, y, z] = states.last().expect("the pyramid has a top").centre;
    [("drift_mm", 1000.0 * x.hypot(z)), ("sag_mm", 1000.0 * (f32::from(PYRAMID_ROWS) - RADIUS - y))]
}

pub fn gas() -> Scene {
    let (mut bodies, mut random) = (yard(), 1);
    bodies.push(Body::fixed_box([0.0, 21.0, 0.0], [12.0, 1.0, 12.0]));
    bodies.extend((0..2000u16).map(|index| {
        let [column, row, layer] = [index % 13, index / 13 % 13, index / (13 * 13)].map(f32::from);
        let centre = [1.5 * (column - 6.0), 1.0 + 1.5 * layer, 1.5 * (row - 6.0)];
        Body {
            velocity: [(); 3].map(|()| 10.0 * centred(&mut random)),
            ..Body::moving(Shape::Ball { radius: 0.25 }, centre)
        }
    }));
    Scene {
        gravity: 0.0,
        friction: 0.0,
        restitution: 1.0,
        takes_mean: true,
        ..Scene::new(bodies, 300, height_and_speed)
    }
}
