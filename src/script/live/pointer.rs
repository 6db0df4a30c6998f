//! The mouse: it moves sliders, pulls volumes, paints and stirs images, and turns the camera. `LiveState::press` starts a drag,
//! and `pick_at` finds what is under the pointer.

use super::super::session::Session;
use super::screen::Button;
use super::state::{Drag, LiveState, WindowMode};
use crate::base::math::Vec3;
use crate::canvas::{PixelPoint, Size};
use crate::collision::pick;
use crate::geometry::Decomposition;
use crate::render::controls::SliderLayout;
use crate::render::{self, Camera, Orbit};
use crate::world::{Anchor, Handle, MouseGrab, Switch, World};

/// The radians that the camera turns for a drag over the frame's whole height.
const ORBIT_RATE: f64 = 3.0;
/// The change in the logarithm of the zoom for one notch of the wheel.
const ZOOM_RATE: f64 = 0.12;

pub struct Picked {
    pub volume: Option<Handle>,
    pub point: Vec3,
}

fn in_pixels(at: PixelPoint, size: Size) -> PixelPoint {
    at.component_mul(&PixelPoint::new(size.width as f64, size.height as f64))
}

fn camera(session: &Session, orbit: &Orbit) -> Camera {
    let world = session.world();
    Camera::new(&world.camera_setup(), render::frame_size(&world, session.config.size), orbit)
}

fn on_image(world: &World, image: Handle, at: PixelPoint) -> PixelPoint {
    in_pixels(at, world.images[image].size()).add_scalar(-0.5)
}

/// Finds what is visible at `at`, which is in fractions of the frame's size. On an image, the resulting point is in
/// that image's pixels.
pub fn pick_at(session: &Session, at: PixelPoint, orbit: &Orbit) -> Picked {
    let world = session.world();
    if let Some(&image) = world.displayed_images().first() {
        return Picked { volume: None, point: on_image(&world, image, at).push(0.0) };
    }
    let camera = camera(session, orbit);
    let ((from, direction), in_air) =
        (camera.ray(in_pixels(at, camera.size)), camera.unproject(in_pixels(at, camera.size), camera.target()));
    let hit = pick(&world, from, direction, Decomposition::Exact, |volume| volume.is_visible());
    let point = hit.as_ref().map_or(in_air, |hit| hit.point);
    // A flat scene has no depth to point at.
    let is_flat = camera.is_face_on() && world.camera_setup().is_flat;
    Picked { volume: hit.map(|hit| hit.volume), point: if is_flat { point.xy().push(0.0) } else { point } }
}

impl LiveState {
    fn layout(&self, session: &Session) -> (SliderLayout, PixelPoint) {
        let surface = self.surface(session);
        let is_page = session.config.live.as_ref().is_some_and(|live| live.mode == WindowMode::Page);
        let drawn_sliders = if is_page { 0 } else { session.params.borrow().sliders().len() };
        (SliderLayout::new(surface.height, drawn_sliders), in_pixels(self.mouse.at, surface))
    }

    pub(super) fn press(&mut self, session: &Session, button: Button) {
        let (layout, pixel) = self.layout(session);
        self.drag_camera = Some(camera(session, &self.orbit));
        self.drag = match (button, layout.slider_at(pixel)) {
            (Button::Left, Some(slider)) => Some(Drag::Slider(slider)),
            (Button::Left, None) => {
                (self.mouse.down, self.mouse.pressed) = (true, true);
                self.start_drag(session)
            }
            (Button::Other, _) => session.world().settings.is_on(Switch::Orbit).then_some(Drag::Pan),
        };
        self.move_pointer(session, self.mouse.at);
    }

    fn start_drag(&self, session: &Session) -> Option<Drag> {
        let world = session.world();
        let (images, drags) = (world.displayed_images(), world.settings.is_on(Switch::Drag));
        if let Some(&top) = images.iter().rfind(|&&image| world.images[image].can_move()).or(images.last()) {
            return drags.then_some(Drag::Paint(top, self.mouse.at));
        }
        let Picked { volume, point } = pick_at(session, self.mouse.at, &self.orbit);
        match volume
            .filter(|&volume| drags && world.volumes[volume].is_dynamic() && world.volumes[volume].emitter().is_none())
        {
            Some(held) => {
                let (volume, local) = (&world.volumes[held], world.volumes[held].pose().to_local(point));
                let vertex =
                    volume.is_soft().then(|| volume.nearest_vertex(local)).flatten().map(|vertex| vertex as u32);
                Some(Drag::Volume(Anchor { vertex, ..Anchor::on(held, local) }, point))
            }
            None if !world.settings.is_on(Switch::Orbit) => None,
            None if world.camera_setup().is_flat && camera(session, &self.orbit).is_face_on() => Some(Drag::Pan),
            None => Some(Drag::Orbit),
        }
    }

    pub(super) fn release(&mut self, session: &Session, button: Button) {
        if button == Button::Left && self.mouse.down {
            (self.mouse.down, self.mouse.released) = (false, true);
        }
        if let Some(Drag::Slider(slider)) = self.drag.take() {
            // If the script read this parameter only at its start, the new value needs a restart to take effect.
            let is_script = session.config.live.as_ref().is_some_and(|live| live.mode != WindowMode::HostDriven);
            self.wants_restart |= is_script && !session.params.borrow().is_read_live(slider);
        }
        session.world_mut().mouse_grab = None;
    }

    pub(super) fn move_pointer(&mut self, session: &Session, to: PixelPoint) {
        let from = std::mem::replace(&mut self.mouse.at, to);
        match self.drag {
            Some(Drag::Slider(slider)) => {
                let (layout, pixel) = self.layout(session);
                self.sliders.extend(session.params.borrow_mut().slide(slider, layout.fraction_at(pixel)));
            }
            Some(Drag::Paint(image, _)) if session.world().exists(image) => {
                let path = [from, to].map(|at| on_image(&session.world(), image, at));
                session.world_mut().paint_with_mouse(image, &path);
            }
            Some(Drag::Orbit) => {
                let camera = camera(session, &self.orbit);
                let travel = in_pixels(to - from, camera.size) * (ORBIT_RATE / camera.size.height as f64);
                let pitch = libm::asin(-camera.forward().y.clamp(-1.0, 1.0));
                let lowest = if session.world().ground_level().is_some() { pitch.min(0.02) } else { -1.55 };
                self.orbit.yaw -= travel.x;
                self.orbit.pitch += (pitch + travel.y).clamp(lowest, 1.55) - pitch;
            }
            Some(Drag::Pan) => {
                let camera = camera(session, &self.orbit);
                let [from, to] = [from, to].map(|at| camera.unproject(in_pixels(at, camera.size), camera.target()));
                self.orbit.pan += from - to;
            }
            _ => {}
        }
    }

    /// Stirs the image that is being dragged over. This is done once a frame, since the pointer's speed matters.
    pub(super) fn stir(&mut self, session: &Session) {
        if let Some(Drag::Paint(image, from)) = &mut self.drag
            && session.world().exists(*image)
        {
            let path = [std::mem::replace(from, self.mouse.at), self.mouse.at]
                .map(|at| on_image(&session.world(), *image, at));
            session.world_mut().stir_with_mouse(*image, &path);
        }
    }

    /// Makes the grabbed point of a volume follow the pointer. While nothing is simulated, the volume is simply moved
    /// there.
    pub(super) fn update_grab(&self, session: &Session) {
        let Some(Drag::Volume(anchor @ Anchor { volume: Some(held), .. }, grab_point)) = self.drag else { return };
        let Some(camera) = &self.drag_camera else { return };
        let (mut goal, mut world) =
            (camera.unproject(in_pixels(self.mouse.at, camera.size), grab_point), session.world_mut());
        if !anchor.exists(&world) {
            return;
        }
        if world.settings.is_on(Switch::Planar) {
            goal.z = anchor.position(&world).z;
        }
        world.mouse_grab = Some(MouseGrab { anchor, target: goal });
        if self.is_paused || !world.settings.is_on(Switch::Dynamic) {
            let displacement = goal - anchor.position(&world);
            world.volumes[held].position += displacement;
            world.mark_changed(held);
        }
    }

    pub(super) fn zoom(&mut self, session: &Session, notches: f64) {
        if session.world().settings.is_on(Switch::Orbit) {
            self.orbit.zoom = (self.orbit.zoom + ZOOM_RATE * notches).clamp(-8.0, 8.0);
        }
    }
}
