//! Places the camera. `World::camera_setup` combines the script's `View` with the automatic framing, for the renderer.

use super::view::{CameraPlacement, CameraSpring};
use super::{Focus, Lens, Projection, View};
use crate::base::math::Vec3;
use crate::geometry::Aabb;
use crate::world::{Anchor, Switch, World};

/// All that the renderer needs to place the camera.
#[derive(Clone, Copy, Debug)]
pub struct CameraSetup {
    pub aim: Vec3,
    pub eye: Option<Vec3>,
    /// The box that must be in view, if the eye is not given.
    pub bounds: Aabb,
    /// The box around the volumes as they were when they first appeared.
    pub initial_bounds: Aabb,
    pub fov: f64,
    pub projection: Option<Projection>,
    /// Whether the whole scene lies in one plane, which is best seen from straight ahead.
    pub is_flat: bool,
    pub lens: Lens,
    /// An anchor here is fixed in the world.
    pub focus: Option<Focus>,
}

/// A camera that moves by this part of the distance to its aim in one frame has made a cut.
const CUT_FRACTION: f64 = 0.5;

impl CameraSetup {
    fn placement(&self) -> CameraPlacement {
        CameraPlacement { aim: self.aim, eye: self.eye, bounds: self.bounds }
    }
}

impl World {
    pub fn view(&self) -> View {
        self.views.iter().next().map(|(_, view)| *view).unwrap_or_default()
    }

    /// The world positions that the view asks for, for the aim and for the eye.
    fn camera_targets(&self, view: &View) -> [Option<Vec3>; 2] {
        match view.follow.filter(|anchor| anchor.exists(self)).map(|anchor| anchor.position(self)) {
            Some(origin) => [Some(origin + view.aim.unwrap_or_default()), view.eye.map(|eye| origin + eye)],
            // Once the followed anchor has been removed, the camera stays where it was.
            None if view.follow.is_some() => {
                self.render_settings.camera_spring.map_or([None; 2], |state| state.positions)
            }
            None => [view.aim, view.eye],
        }
    }

    /// Advances the camera's spring by one frame of film, with backward Euler, which is stable for any stiffness.
    pub(super) fn step_camera_spring(&mut self) {
        let (view, step) = (self.view(), 1.0 / self.settings.fps);
        let mut next = CameraSpring { positions: self.camera_targets(&view), velocities: [Vec3::zeros(); 2] };
        if let Some((last, [stiffness, damping])) = self.render_settings.camera_spring.zip(view.spring) {
            for index in 0..2 {
                let Some((position, target)) = last.positions[index].zip(next.positions[index]) else { continue };
                next.velocities[index] = (last.velocities[index] + (target - position) * (stiffness * step))
                    / (1.0 + step * (damping + stiffness * step));
                next.positions[index] = Some(position + next.velocities[index] * step);
            }
        }
        self.render_settings.camera_spring = Some(next);
    }

    pub fn camera_setup(&self) -> CameraSetup {
        let (view, framing) = (self.view(), self.framing());
        let unit = Aabb::around(Vec3::y() * (0.5 + self.ground_level().unwrap_or(-0.5)), Vec3::repeat(1.0));
        let [initial_bounds, mut bounds] = framing.map_or([unit; 2], |framing| [framing.initial, framing.current]);
        let targets = self.camera_targets(&view);
        let lagging = self
            .render_settings
            .camera_spring
            .filter(|_| view.spring.is_some())
            .map_or(targets, |state| state.positions);
        let [aim, eye] = [0, 1].map(|index| targets[index].and(lagging[index].or(targets[index])));
        let aim = aim.unwrap_or(if eye.is_some() { initial_bounds.center() } else { bounds.center() });
        if let Some(followed) = view.follow.and_then(|anchor| self.volumes.get(anchor.volume?)) {
            bounds = Aabb::around(
                aim,
                Vec3::repeat((2.0 * followed.bounding_radius()).max(0.08 * initial_bounds.radius()).min(1e15)),
            );
        }
        let mut shapes =
            self.volumes.iter().map(|(_, volume)| &volume.shape).filter(|shape| !shape.is_plane()).peekable();
        let is_flat =
            self.settings.is_on(Switch::Planar) || (shapes.peek().is_some() && shapes.all(|shape| shape.is_flat()));
        let View { fov, projection, lens, focus, .. } = view;
        let focus = match focus {
            Some(Focus::On(anchor)) => anchor.exists(self).then(|| Focus::On(Anchor::fixed(anchor.position(self)))),
            other => other,
        };
        CameraSetup { aim, eye, bounds, initial_bounds, fov, projection, is_flat, lens, focus }
    }

    /// Remembers where the camera is, if its own motion is to blur the next frame.
    pub(super) fn note_camera(&mut self) {
        let now = (self.view().lens.shutter > 0.0).then(|| self.camera_setup().placement());
        let placements = &mut self.render_settings.camera_placements;
        *placements = [placements[1], now];
    }

    /// The camera as it was when the shutter opened. `setup` is the present one.
    pub fn camera_setup_at_opening(&self, setup: &CameraSetup) -> CameraSetup {
        let [Some(before), Some(now)] = self.render_settings.camera_placements else { return *setup };
        let (aim, eye) = (before.aim - now.aim, before.eye.zip(now.eye).map(|(before, now)| before - now));
        let distance = now.eye.map_or(2.0 * now.bounds.radius(), |eye| (eye - now.aim).norm());
        if aim.norm().max(eye.unwrap_or_default().norm()) > CUT_FRACTION * distance {
            return *setup;
        }
        let part = setup.lens.shutter;
        let bounds = Aabb {
            min: setup.bounds.min + (before.bounds.min - now.bounds.min) * part,
            max: setup.bounds.max + (before.bounds.max - now.bounds.max) * part,
        };
        CameraSetup {
            aim: setup.aim + aim * part,
            eye: setup.eye.map(|it| it + eye.unwrap_or_default() * part),
            bounds,
            ..*setup
        }
    }
}
