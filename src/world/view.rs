//! The camera: what the script asked of it, and where that puts it.

use super::{End, Switch, World};
use crate::geometry::Extent;
use crate::math::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    Perspective,
    /// With the height of the view in metres, if that is fixed.
    Orthographic(Option<f64>),
}

/// Whatever is `None` the camera chooses by itself.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// Both are measured from what is followed, if anything is.
    pub eye: Option<Vec3>,
    pub aim: Option<Vec3>,
    /// From the bottom of the frame to its top, in radians.
    pub fov: f64,
    pub lens: Option<Lens>,
    pub follow: Option<End>,
    /// The stiffness in 1/s², and the damping in 1/s.
    pub spring: Option<[f64; 2]>,
}

impl Default for View {
    fn default() -> Self {
        Self { eye: None, aim: None, fov: 0.6, lens: None, follow: None, spring: None }
    }
}

/// The aim and the eye as they lag on the view's spring.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dolly {
    places: [Option<Vec3>; 2],
    speeds: [Vec3; 2],
}

/// All that the renderer needs to place the camera.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub aim: Vec3,
    pub eye: Option<Vec3>,
    /// What must be seen, if the eye is not given.
    pub subject: Extent,
    /// Where the scene began.
    pub home: Extent,
    pub fov: f64,
    pub lens: Option<Lens>,
    /// Whether all lies in one plane, to be seen square on.
    pub is_flat: bool,
}

impl World {
    fn view(&self) -> View {
        self.views.iter().next().map(|(_, view)| *view).unwrap_or_default()
    }

    /// Where the aim and the eye are asked to be.
    fn camera_goals(&self, view: &View) -> [Option<Vec3>; 2] {
        match view.follow.filter(|end| end.exists(self)).map(|end| end.position(self)) {
            Some(origin) => [Some(origin + view.aim.unwrap_or_default()), view.eye.map(|eye| origin + eye)],
            // Once what it followed is gone, it stays where it was.
            None if view.follow.is_some() => self.studio.dolly.map_or([None; 2], |dolly| dolly.places),
            None => [view.aim, view.eye],
        }
    }

    /// An implicit step, which is stable for any spring.
    pub(super) fn move_dolly(&mut self) {
        let (view, step) = (self.view(), 1.0 / self.settings.fps);
        let mut next = Dolly { places: self.camera_goals(&view), speeds: [Vec3::zeros(); 2] };
        if let Some((last, [stiffness, damping])) = self.studio.dolly.zip(view.spring) {
            for index in 0..2 {
                let Some((place, goal)) = last.places[index].zip(next.places[index]) else { continue };
                next.speeds[index] = (last.speeds[index] + (goal - place) * (stiffness * step))
                    / (1.0 + step * (damping + stiffness * step));
                next.places[index] = Some(place + next.speeds[index] * step);
            }
        }
        self.studio.dolly = Some(next);
    }

    pub fn shot(&self) -> Shot {
        let (view, framing) = (self.view(), self.framing());
        let unit = Extent::around(Vec3::y() * (0.5 + self.ground_level().unwrap_or(-0.5)), Vec3::repeat(1.0));
        let [home, mut subject] = framing.map_or([unit; 2], |framing| [framing.home, framing.shown]);
        let goals = self.camera_goals(&view);
        let lagging = self.studio.dolly.filter(|_| view.spring.is_some()).map_or(goals, |dolly| dolly.places);
        let [aim, eye] = [0, 1].map(|index| goals[index].and(lagging[index].or(goals[index])));
        let aim = aim.unwrap_or(if eye.is_some() { home.centre() } else { subject.centre() });
        if let Some(followed) = view.follow.and_then(|end| self.volumes.get(end.volume?)) {
            subject = Extent::around(aim, Vec3::repeat((2.0 * followed.reach()).max(0.08 * home.radius()).min(1e15)));
        }
        let mut shapes =
            self.volumes.iter().map(|(_, volume)| &volume.shape).filter(|shape| !shape.is_plane()).peekable();
        let is_flat =
            self.settings.is_on(Switch::Planar) || (shapes.peek().is_some() && shapes.all(|shape| shape.is_flat()));
        Shot { aim, eye, subject, home, fov: view.fov, lens: view.lens, is_flat }
    }
}
