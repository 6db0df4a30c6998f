//! What exists, as plain data: volumes, links, images, brushes, lights, the view and the settings.

mod constraint;
mod deformed;
mod end;
mod field;
mod fluid;
mod framing;
mod link;
mod look;
mod painter;
pub mod props;
mod settings;
mod store;
mod studio;
mod surface;
mod totals;
mod trajectory;
mod vertices;
mod view;
mod volume;

pub use constraint::{Constraint, Tally};
pub use deformed::{Deformation, Deformed};
pub use end::End;
pub use field::Field;
pub use fluid::{Afloat, Bound, Buoyancy, Fluid, Imprint, Lift};
pub use link::{Anc, AncKind, Grip, Link, LinkKind, Motor, Spring};
pub use look::{Look, Shown, palette};
pub use painter::Painter;
pub use settings::{Settings, Switch};
pub use store::{Handle, Kind, Roster, Store};
pub use studio::{Align, Backdrop, Beam, Figure, Light, Mark, Spot, Studio};
pub use surface::{Materials, Override, Rule, Surface};
pub use trajectory::{Law, Repeat, Trajectory};
pub use vertices::{
    Gas, Grain, MOST_PARTICLES, Particular, Patch, Vertices, bend_of, best_fit, fold_of, inverse_inertia,
};
pub use view::{Lens, Shot, View};
pub use volume::{Leash, Rest, ScriptValue, Torsion, Volume};

use crate::canvas::Image;
use crate::math::Vec3;
use std::collections::BTreeMap;

/// Why the world would not do what it was asked. It is then as it was.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0} no longer exists")]
    Gone(Handle),
    #[error("there is no {}({id}): {known}", kind.word())]
    NoSuchId { kind: Kind, id: i64, known: String },
    #[error("{0} exists already; choose a free id")]
    IdTaken(Handle),
    #[error("{place} cannot be {value}: {reason}")]
    BadValue { place: String, value: String, reason: String },
    #[error("{0}")]
    Unfit(String),
}

#[derive(Clone, Debug)]
pub struct World {
    pub settings: Settings,
    pub volumes: Store<Volume>,
    pub links: Store<Link>,
    pub images: Store<Image>,
    pub brushes: Store<Painter>,
    pub fields: Store<Field>,
    pub fluids: Store<Fluid>,
    pub trajectories: Store<Trajectory>,
    /// The trajectories of each object that has any.
    drivers: BTreeMap<Handle, Vec<Handle>>,
    pub lights: Store<Light>,
    /// Holds one at most.
    pub views: Store<View>,
    pub studio: Studio,
    /// A point of a volume that the mouse holds, and where it wants it.
    pub hand: Option<(End, Vec3)>,
    pub materials: Materials,
    /// The images to show, bottom first; empty leaves the choice to the renderer.
    pub display: Vec<Handle>,
    /// Whether a frame is under way, in which a force that is written does not stand.
    pub in_frame: bool,
}

/// A type that the world keeps in a store of its own.
pub trait Object: Sized + 'static {
    const KIND: Kind;
    fn store(world: &World) -> &Store<Self>;
    fn store_mut(world: &mut World) -> &mut Store<Self>;
}

macro_rules! stored_in {
    ($($object:ty => $field:ident, $kind:ident;)*) => {
        $(impl Object for $object {
            const KIND: Kind = Kind::$kind;

            fn store(world: &World) -> &Store<Self> {
                &world.$field
            }

            fn store_mut(world: &mut World) -> &mut Store<Self> {
                &mut world.$field
            }
        })*

        impl World {
            pub fn roster(&self, kind: Kind) -> &Roster {
                match kind { $(Kind::$kind => &self.$field.roster,)* }
            }

            fn roster_mut(&mut self, kind: Kind) -> &mut Roster {
                match kind { $(Kind::$kind => &mut self.$field.roster,)* }
            }
        }
    };
}

stored_in! {
    Volume => volumes, Volume;
    Link => links, Link;
    Image => images, Image;
    Painter => brushes, Brush;
    Field => fields, Field;
    Fluid => fluids, Fluid;
    Trajectory => trajectories, Trajectory;
    Light => lights, Light;
    View => views, View;
}

impl Default for World {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            volumes: Store::new(Kind::Volume),
            links: Store::new(Kind::Link),
            images: Store::new(Kind::Image),
            brushes: Store::new(Kind::Brush),
            fields: Store::new(Kind::Field),
            fluids: Store::new(Kind::Fluid),
            trajectories: Store::new(Kind::Trajectory),
            drivers: BTreeMap::new(),
            lights: Store::new(Kind::Light),
            views: Store::new(Kind::View),
            studio: Studio::default(),
            hand: None,
            materials: Materials::default(),
            display: Vec::new(),
            in_frame: false,
        }
    }
}

impl World {
    pub fn exists(&self, handle: Handle) -> bool {
        self.roster(handle.kind).contains(handle)
    }

    pub fn check(&self, handle: Handle) -> Result<Handle, Refusal> {
        if self.exists(handle) { Ok(handle) } else { Err(Refusal::Gone(handle)) }
    }

    pub fn get<O: Object>(&self, handle: Handle) -> Result<&O, Refusal> {
        O::store(self).get(handle).ok_or(Refusal::Gone(handle))
    }

    /// The handle with what it stands for: "vol(1) (ball)".
    pub fn describe(&self, handle: Handle) -> String {
        let shape = self.volumes.get(handle).map(|volume| volume.shape.name());
        let what = shape.or_else(|| self.links.get(handle).map(|link| link.kind.name()));
        what.map_or_else(|| handle.to_string(), |what| format!("{handle} ({what})"))
    }

    /// Adds an object under `id`, or under the next one.
    pub fn add<O: Object>(&mut self, id: Option<i64>, object: O) -> Result<Addition, Refusal> {
        let previous_id = self.roster(O::KIND).last_id;
        let handle = O::store_mut(self).insert(id, object)?;
        self.enter_link(handle);
        if let Some(trajectory) = self.trajectories.get(handle) {
            self.drivers.entry(trajectory.place.object).or_default().push(handle);
        }
        self.disturb(handle);
        Ok(Addition { handle, previous_id })
    }

    /// Adds a link to the lists of its volumes.
    fn enter_link(&mut self, handle: Handle) {
        for volume in self.links.get(handle).into_iter().flat_map(Link::volumes) {
            let links = &mut self.volumes[volume].links;
            links.extend((links.last() != Some(&handle)).then_some(handle));
        }
    }

    /// Takes back an addition, with its id.
    pub fn withdraw(&mut self, Addition { handle, previous_id }: Addition) {
        self.remove(handle);
        let roster = self.roster_mut(handle.kind);
        if roster.last_id == handle.id {
            roster.last_id = previous_id;
        }
    }

    /// Removes an object, and whatever cannot be without it.
    pub fn remove(&mut self, handle: Handle) {
        match handle.kind {
            Kind::Volume => {
                let links = self.volumes.take(handle).map(|volume| volume.links);
                links.into_iter().flatten().for_each(|link| self.remove(link));
            }
            Kind::Link => {
                for volume in self.links.take(handle).iter().flat_map(Link::volumes) {
                    if let Some(volume) = self.volumes.get_mut(volume) {
                        volume.links.retain(|link| *link != handle);
                        volume.disturb();
                    }
                }
            }
            Kind::Image => {
                self.images.take(handle);
                self.display.retain(|image| *image != handle);
                self.forget_image_in_brushes(handle);
                self.fluids.iter_mut().for_each(|(_, fluid)| _ = fluid.surface.take_if(|image| *image == handle));
            }
            Kind::Brush => drop(self.brushes.take(handle)),
            Kind::Field => {
                self.disturb(handle);
                self.fields.take(handle);
            }
            Kind::Fluid => {
                self.disturb(handle);
                self.fluids.take(handle);
            }
            Kind::Trajectory => {
                let drivers = self.trajectories.take(handle).and_then(|it| self.drivers.get_mut(&it.place.object));
                drivers.into_iter().for_each(|drivers| drivers.retain(|other| *other != handle));
            }
            Kind::Light => _ = self.lights.take(handle),
            Kind::View => _ = self.views.take(handle),
        }
        self.drivers.remove(&handle).into_iter().flatten().for_each(|orphan| self.remove(orphan));
    }

    /// Notes that a script changed an object, which wakes the volumes that it concerns.
    pub fn disturb(&mut self, handle: Handle) {
        if matches!(handle.kind, Kind::Field | Kind::Fluid) {
            self.volumes.iter_mut().for_each(|(_, volume)| volume.rest.wake());
        }
        for volume in self.links.get(handle).into_iter().flat_map(Link::volumes).chain([handle]) {
            self.volumes.get_mut(volume).into_iter().for_each(Volume::disturb);
        }
    }

    pub fn disturb_all(&mut self) {
        self.volumes.iter_mut().for_each(|(_, volume)| volume.disturb());
    }

    /// Goes on counting ids and serials from where `later` got to, for a world that takes its place.
    pub fn keep_counters_of(&mut self, later: &Self) {
        for kind in Kind::ALL {
            let (roster, theirs) = (self.roster_mut(kind), later.roster(kind));
            (roster.last_id, roster.last_serial) = (roster.last_id.max(theirs.last_id), theirs.last_serial);
        }
    }

    /// An empty world in which none of this one's handles will ever be valid.
    pub fn successor(&self) -> Self {
        let mut world = Self::default();
        for kind in Kind::ALL {
            world.roster_mut(kind).last_serial = self.roster(kind).last_serial;
        }
        world
    }
}

#[derive(Clone, Copy)]
pub struct Addition {
    pub handle: Handle,
    previous_id: i64,
}
