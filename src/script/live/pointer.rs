//! What the mouse does: it moves sliders, pulls volumes, paints images and turns the camera.

use super::super::session::Session;
use super::{Button, Showing, State};
use crate::canvas::{Point, Size};
use crate::collision::pointed_at;
use crate::geometry::View;
use crate::math::Vec3;
use crate::render::controls::Layout;
use crate::render::{self, Camera, Orbit};
use crate::world::{End, Handle, Switch, World};

/// Radians for a drag over the frame's height, and the logarithm of the zoom for a notch of the wheel.
const TURN: f64 = 3.0;
const ZOOM: f64 = 0.12;

#[derive(Clone, Copy, Default)]
pub struct Mouse {
    /// In parts of the frame's width and height.
    pub at: Point,
    pub down: bool,
    pub pressed: bool,
    pub released: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Grip {
    Slider(usize),
    /// The point that is held, and where it was when it was taken.
    Volume(End, Vec3),
    Paint(Handle),
    Orbit,
    Pan,
}

pub struct Picked {
    pub volume: Option<Handle>,
    pub point: Vec3,
}

fn in_pixels(at: Point, size: Size) -> Point {
    at.component_mul(&Point::new(size.width as f64, size.height as f64))
}

fn camera(session: &Session, orbit: &Orbit) -> Camera {
    let world = session.world();
    Camera::new(&world.shot(), render::frame_size(&world, session.config.size), orbit)
}

fn on_image(world: &World, image: Handle, at: Point) -> Point {
    in_pixels(at, world.images[image].size()).add_scalar(-0.5)
}

/// What is seen at a place in the frame. On an image, the point is in that image's pixels.
pub fn pick(session: &Session, at: Point, orbit: &Orbit) -> Picked {
    let world = session.world();
    if let Some(&image) = world.displayed_images().first() {
        return Picked { volume: None, point: on_image(&world, image, at).push(0.0) };
    }
    let camera = camera(session, orbit);
    let ((from, direction), in_air) =
        (camera.ray(in_pixels(at, camera.size)), camera.unproject(in_pixels(at, camera.size), camera.aim()));
    let hit = pointed_at(&world, from, direction, View::Exact, |volume| volume.is_visible());
    let point = hit.as_ref().map_or(in_air, |hit| hit.point);
    // A flat scene has no depth to point at.
    let is_flat = camera.is_square_on() && world.shot().is_flat;
    Picked { volume: hit.map(|hit| hit.volume), point: if is_flat { point.xy().push(0.0) } else { point } }
}

impl State {
    fn layout(&self, session: &Session) -> (Layout, Point) {
        let surface = self.surface(session);
        (Layout::new(surface.height, session.params.borrow().sliders().len()), in_pixels(self.mouse.at, surface))
    }

    pub(super) fn press(&mut self, session: &Session, button: Button) {
        let (layout, pixel) = self.layout(session);
        self.gripping_camera = Some(camera(session, &self.orbit));
        self.grip = match (button, layout.slider_at(pixel)) {
            (Button::Left, Some(slider)) => Some(Grip::Slider(slider)),
            (Button::Left, None) => {
                (self.mouse.down, self.mouse.pressed) = (true, true);
                self.grip_in_scene(session)
            }
            (Button::Other, _) => session.world().settings.is_on(Switch::Orbit).then_some(Grip::Pan),
        };
        self.move_pointer(session, self.mouse.at);
    }

    fn grip_in_scene(&self, session: &Session) -> Option<Grip> {
        let world = session.world();
        let (images, drags) = (world.displayed_images(), world.settings.is_on(Switch::Drag));
        if let Some(&top) = images.iter().rfind(|&&image| world.images[image].can_move()).or(images.last()) {
            return drags.then_some(Grip::Paint(top));
        }
        let Picked { volume, point } = pick(session, self.mouse.at, &self.orbit);
        match volume
            .filter(|&volume| drags && world.volumes[volume].is_dynamic() && world.volumes[volume].emitter().is_none())
        {
            Some(held) => {
                let (volume, local) = (&world.volumes[held], world.volumes[held].pose().to_local(point));
                let vertex =
                    volume.is_soft().then(|| volume.nearest_vertex(local)).flatten().map(|vertex| vertex as u32);
                Some(Grip::Volume(End { vertex, ..End::on(held, local) }, point))
            }
            None if !world.settings.is_on(Switch::Orbit) => None,
            None if world.shot().is_flat && camera(session, &self.orbit).is_square_on() => Some(Grip::Pan),
            None => Some(Grip::Orbit),
        }
    }

    pub(super) fn release(&mut self, session: &Session, button: Button) {
        if button == Button::Left && self.mouse.down {
            (self.mouse.down, self.mouse.released) = (false, true);
        }
        if let Some(Grip::Slider(slider)) = self.grip.take() {
            // A value that the scene read only as it began takes effect by beginning again.
            let is_script = session.config.live.as_ref().is_some_and(|live| live.showing != Showing::BesidePrompt);
            self.wants_restart |= is_script && !session.params.borrow().is_read_live(slider);
        }
        session.world_mut().hand = None;
    }

    pub(super) fn move_pointer(&mut self, session: &Session, to: Point) {
        let from = std::mem::replace(&mut self.mouse.at, to);
        match self.grip {
            Some(Grip::Slider(slider)) => {
                let (layout, pixel) = self.layout(session);
                self.sliders.extend(session.params.borrow_mut().slide(slider, layout.part_at(pixel)));
            }
            Some(Grip::Paint(image)) if session.world().exists(image) => {
                let path = [from, to].map(|at| on_image(&session.world(), image, at));
                session.world_mut().paint_by_hand(image, &path);
            }
            Some(Grip::Orbit) => {
                let camera = camera(session, &self.orbit);
                let travel = in_pixels(to - from, camera.size) * (TURN / camera.size.height as f64);
                let pitch = libm::asin(-camera.forward().y.clamp(-1.0, 1.0));
                let lowest = if session.world().ground_level().is_some() { pitch.min(0.02) } else { -1.55 };
                self.orbit.yaw -= travel.x;
                self.orbit.pitch += (pitch + travel.y).clamp(lowest, 1.55) - pitch;
            }
            Some(Grip::Pan) => {
                let camera = camera(session, &self.orbit);
                let [from, to] = [from, to].map(|at| camera.unproject(in_pixels(at, camera.size), camera.aim()));
                self.orbit.pan += from - to;
            }
            _ => {}
        }
    }

    /// Keeps a volume that is held coming to the pointer. While paused, it is simply put there.
    pub(super) fn hold(&self, session: &Session) {
        let Some(Grip::Volume(end @ End { volume: Some(held), .. }, taken)) = self.grip else { return };
        let Some(camera) = &self.gripping_camera else { return };
        let (mut goal, mut world) =
            (camera.unproject(in_pixels(self.mouse.at, camera.size), taken), session.world_mut());
        if !end.exists(&world) {
            return;
        }
        if world.settings.is_on(Switch::Planar) {
            goal.z = end.position(&world).z;
        }
        world.hand = Some((end, goal));
        if self.is_paused || !world.settings.is_on(Switch::Dynamic) {
            let gap = goal - end.position(&world);
            world.volumes[held].position += gap;
            world.disturb(held);
        }
    }

    pub(super) fn zoom(&mut self, session: &Session, notches: f64) {
        if session.world().settings.is_on(Switch::Orbit) {
            self.orbit.zoom = (self.orbit.zoom + ZOOM * notches).clamp(-8.0, 8.0);
        }
    }
}
