//! `World`: every object and setting of a scene, as plain data. Scripts change it through the table in `props`, and
//! `frame` advances it.
//!
//! | Where | What |
//! |---|---|
//! | `handle`, `store`, `changes`, `write_log` | Handles, the store of each kind of object, and the tracking of changes |
//! | `references`, `link_list`, `volume_index` | Indices: what refers to an object, a volume's links, and what lies along a ray |
//! | `volume`, `surface`, `loads`, `charge` | What every body has, how it collides, and the forces that scripts put on it |
//! | `components`, `component_store` | What only some volumes have |
//! | `vertices/` | Soft volumes, particles, liquids and skins, and the vertices of rigid volumes |
//! | `link/` | Anchors, springs, rods, joints and symbolic constraints |
//! | `field`, `fluid/`, `trajectory/`, `brush/` | Force fields, buoyancy, keyframe animation and brushes |
//! | `display/` | Appearances, lights, annotations and the camera |
//! | `settings`, `totals`, `field_energy` | The switches and the clock; total energy and momentum |
//! | `props/` | The properties that scripts read and write |
//!
//! A file that defines data which `World` or `Volume` holds imports neither of them. The methods that need them are in
//! other files of the same folder.

mod brush;
mod changes;
mod charge;
mod component_store;
mod components;
mod display;
mod error;
mod field;
mod field_energy;
mod fluid;
mod handle;
mod kinematic;
mod link;
mod link_list;
mod loads;
mod mouse_grab;
pub mod props;
mod references;
mod script_value;
mod settings;
mod shatter;
mod slot_set;
mod store;
mod surface;
mod totals;
mod trajectory;
mod vertices;
mod volume;
mod volume_index;
mod write_log;

pub use brush::Brush;
pub use components::{Components, DistanceLimit, MoveTarget, SpeedLimits, Tether, TorsionSpring, Trail};
pub use display::{
    Align, Annotation, AnnotationShape, Appearance, Background, CameraSetup, DeformedGeometry, DeformedShape,
    FileMaterials, FileTexture, Focus, Lens, Light, LightSource, ParticleSet, Pbr, Projection, RenderSettings, Speck,
    TextPosition, Tone, View, VisibleShape, palette,
};
pub use error::WorldError;
pub use field::Field;
pub use fluid::{Buoyancy, DisplacedWater, FloatingVolume, Fluid, FluidBoundary, Lift};
pub use handle::{Handle, ObjectKind};
pub use link::{Anchor, Constraint, ConstraintResult, Joint, JointSettings, JointType, Link, LinkKind, Motor, Spring};
pub use loads::{ExternalForce, Loads};
pub use mouse_grab::MouseGrab;
pub use script_value::ScriptValue;
pub use settings::{Settings, Switch};
pub use store::{IdTable, Store};
pub use surface::{ContactMaterial, Friction, LayerTable, MaterialOverride, MaterialTable, Surface};
pub use trajectory::{Easing, Repeat, Trajectory};
pub use vertices::continuum::{
    ContactKey, Continuum, ElementState, Factor, Inelastic, Law, Material, Setup, StepMemory, VelocityLead,
    least_eigenvalue,
};
pub use vertices::{
    BuoyancyElement, Gas, MAX_PARTICLES, Medium, MediumKind, ParticleBlend, ParticleTrails, VertexCluster, VertexEdits,
    VertexOverrides, Vertices, bend_vector, best_fit_rotation, dihedral_angle, inverse_inertia, particles_across,
};
pub use volume::{SleepState, Volume, VolumeKind};
pub use volume_index::{VolumeBounds, VolumeIndex};

use crate::base::math::Vec3;
use crate::canvas::Image;
use references::References;
use slot_set::SlotSet;

#[derive(Clone, Debug)]
pub struct World {
    pub settings: Settings,
    pub volumes: Store<Volume>,
    pub components: Components,
    /// The slots of the volumes that had vertices at the last `clear_changes`.
    slots_with_vertices: SlotSet,
    /// The version of `volumes` at the last `flush_vertex_edits`.
    flushed_version: u64,
    /// The version of `volumes` at the last `mark_all_changed`, until `clear_changes`.
    all_changed_version: Option<u64>,
    /// The volumes that `raycast` can hit, those that the mouse can pick, and all volumes.
    pub solid_index: VolumeIndex,
    pub pick_index: VolumeIndex,
    pub query_index: VolumeIndex,
    pub links: Store<Link>,
    pub images: Store<Image>,
    pub brushes: Store<Brush>,
    pub fields: Store<Field>,
    pub fluids: Store<Fluid>,
    pub trajectories: Store<Trajectory>,
    references: References,
    pub lights: Store<Light>,
    /// There is at most one view.
    pub views: Store<View>,
    pub render_settings: RenderSettings,
    pub mouse_grab: Option<MouseGrab>,
    pub materials: MaterialTable,
    pub layers: LayerTable,
    /// The images that the script has chosen to show, from the bottom layer up. See `displayed_images` for the default.
    pub display: Vec<Handle>,
    /// Whether a frame is running. A force that is written during a frame lasts for that frame only.
    pub in_frame: bool,
}

/// A type that the world keeps in a store of its own.
pub trait Object: Sized + 'static {
    const KIND: ObjectKind;
    fn store(world: &World) -> &Store<Self>;
    fn store_mut(world: &mut World) -> &mut Store<Self>;
}

macro_rules! stored_in {
    ($($object:ty => $field:ident, $kind:ident;)*) => {
        $(impl Object for $object {
            const KIND: ObjectKind = ObjectKind::$kind;

            fn store(world: &World) -> &Store<Self> {
                &world.$field
            }

            fn store_mut(world: &mut World) -> &mut Store<Self> {
                &mut world.$field
            }
        })*

        impl World {
            pub fn ids(&self, kind: ObjectKind) -> &IdTable {
                match kind { $(ObjectKind::$kind => &self.$field.ids,)* }
            }

            fn ids_mut(&mut self, kind: ObjectKind) -> &mut IdTable {
                match kind { $(ObjectKind::$kind => &mut self.$field.ids,)* }
            }
        }
    };
}

stored_in! {
    Volume => volumes, Volume;
    Link => links, Link;
    Image => images, Image;
    Brush => brushes, Brush;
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
            volumes: Store::new(ObjectKind::Volume),
            components: Components::default(),
            slots_with_vertices: SlotSet::default(),
            flushed_version: 0,
            all_changed_version: None,
            solid_index: VolumeIndex::default(),
            pick_index: VolumeIndex::default(),
            query_index: VolumeIndex::default(),
            links: Store::new(ObjectKind::Link),
            images: Store::new(ObjectKind::Image),
            brushes: Store::new(ObjectKind::Brush),
            fields: Store::new(ObjectKind::Field),
            fluids: Store::new(ObjectKind::Fluid),
            trajectories: Store::new(ObjectKind::Trajectory),
            references: References::default(),
            lights: Store::new(ObjectKind::Light),
            views: Store::new(ObjectKind::View),
            render_settings: RenderSettings::default(),
            mouse_grab: None,
            materials: MaterialTable::default(),
            layers: LayerTable::default(),
            display: Vec::new(),
            in_frame: false,
        }
    }
}

impl World {
    pub fn exists(&self, handle: Handle) -> bool {
        self.ids(handle.kind).contains(handle)
    }

    /// Returns the handle if its object still exists.
    pub fn check(&self, handle: Handle) -> Result<Handle, WorldError> {
        if self.exists(handle) { Ok(handle) } else { Err(WorldError::Removed(handle)) }
    }

    pub fn get<O: Object>(&self, handle: Handle) -> Result<&O, WorldError> {
        O::store(self).get(handle).ok_or(WorldError::Removed(handle))
    }

    /// Names an object in a message, by its handle and its shape or kind of link: "vol(1) (ball)".
    pub fn describe(&self, handle: Handle) -> String {
        let shape =
            self.volumes.get(handle).map(|volume| volume.medium().map_or(volume.shape.name(), |it| it.kind.name()));
        let what = shape.or_else(|| self.links.get(handle).map(|link| link.kind.name()));
        what.map_or_else(|| handle.to_string(), |what| format!("{handle} ({what})"))
    }

    /// How a message refers to an object: by its handle, followed by its name if it has one.
    pub fn label(&self, handle: Handle) -> String {
        self.components.names.get(handle).map_or_else(|| handle.to_string(), |name| format!("{handle} {name:?}"))
    }

    /// The acceleration of a volume in free flight, where the fields push it with `field_force`.
    pub fn free_acc(&self, volume: Handle, field_force: Vec3) -> Vec3 {
        let acc = |loads: &Loads| self.volumes[volume].free_acc(loads, field_force, &self.settings);
        self.components.loads.get(volume).map_or_else(|| acc(&Loads::default()), acc)
    }

    /// Whether two volumes pass through each other unnoticed, because of their groups, their layers or a link.
    pub fn ignore_each_other(&self, handles: [Handle; 2]) -> bool {
        let [a, b] = handles.map(|handle| &self.volumes[handle]);
        let (fewer, other) = if a.links.len() <= b.links.len() { (a, handles[1]) } else { (b, handles[0]) };
        let parts_them =
            |link: &Link| link.disables_collisions(&self.settings) && link.volumes().any(|volume| volume == other);
        (a.surface.group != 0 && a.surface.group == b.surface.group)
            || !self.layers.collides([a.surface.layer(), b.surface.layer()])
            || fewer.links.iter().any(|&link| parts_them(&self.links[link]))
    }

    /// Adds an object with the given `id`, or else with the next free one.
    pub fn add<O: Object>(&mut self, id: Option<i64>, object: O) -> Result<Addition, WorldError> {
        let previous_id = self.ids(O::KIND).last_id;
        let handle = O::store_mut(self).insert(id, object)?;
        self.register_link(handle);
        if let Some(trajectory) = self.trajectories.get(handle) {
            self.references.set(handle, [trajectory.target.object]);
        }
        self.mark_changed(handle);
        Ok(Addition { handle, previous_id })
    }

    /// Adds a link to the lists of its volumes.
    fn register_link(&mut self, handle: Handle) {
        for volume in self.links.get(handle).into_iter().flat_map(Link::volumes) {
            self.volumes[volume].links.insert(handle);
        }
    }

    /// Removes an object that was just added, and frees its id for the next one.
    pub fn undo_add(&mut self, Addition { handle, previous_id }: Addition) {
        self.remove(handle);
        let ids = self.ids_mut(handle.kind);
        if ids.last_id == handle.id {
            ids.last_id = previous_id;
        }
    }

    /// Removes an object, and those that depend on it: a volume's links, an image's brushes, and any object's
    /// trajectories.
    pub fn remove(&mut self, handle: Handle) {
        match handle.kind {
            ObjectKind::Volume => {
                if let Some(volume) = self.volumes.take(handle) {
                    self.components.remove_all(handle);
                    volume.links.iter().for_each(|&link| self.remove(link));
                }
            }
            ObjectKind::Link => {
                for volume in self.links.take(handle).iter().flat_map(Link::volumes) {
                    if let Some(volume) = self.volumes.get_mut(volume) {
                        volume.links.remove(handle);
                        volume.mark_changed();
                    }
                }
            }
            ObjectKind::Image => {
                self.images.take(handle);
                self.display.retain(|image| *image != handle);
            }
            ObjectKind::Brush => drop(self.brushes.take(handle)),
            ObjectKind::Field => {
                self.mark_changed(handle);
                self.fields.take(handle);
            }
            ObjectKind::Fluid => {
                self.mark_changed(handle);
                self.fluids.take(handle);
            }
            ObjectKind::Trajectory => drop(self.trajectories.take(handle)),
            ObjectKind::Light => _ = self.lights.take(handle),
            ObjectKind::View => _ = self.views.take(handle),
        }
        self.references.remove(handle).into_iter().for_each(|referrer| self.drop_reference(referrer, handle));
    }

    /// Removes an object that cannot do without the `removed` one, or else clears its reference to that.
    fn drop_reference(&mut self, referrer: Handle, removed: Handle) {
        if let Some(fluid) = self.fluids.get_mut(referrer) {
            fluid.surface = None;
        } else if let Some(brush) = self.brushes.get_mut(referrer).filter(|brush| brush.image != removed) {
            brush.palette = None;
        } else if matches!(referrer.kind, ObjectKind::Brush | ObjectKind::Trajectory) {
            self.remove(referrer);
        }
    }

    /// Puts a volume in a fluid, or takes it out.
    pub fn set_buoyancy(&mut self, volume: Handle, buoyancy: Option<Buoyancy>) {
        self.references.set(volume, buoyancy.as_ref().map(|it| it.fluid));
        self.components.buoyancy.set(volume, buoyancy);
    }

    /// Continues the ids and serial numbers of `later`, which this world replaces when a snapshot is restored. Handles
    /// made since the snapshot thus never come to mean other objects.
    pub fn keep_counters_of(&mut self, later: &Self) {
        for kind in ObjectKind::ALL {
            let (ids, theirs) = (self.ids_mut(kind), later.ids(kind));
            (ids.last_id, ids.last_serial) = (ids.last_id.max(theirs.last_id), theirs.last_serial);
        }
    }

    /// Makes an empty world in which none of this world's handles will ever be valid.
    pub fn successor(&self) -> Self {
        let mut world = Self::default();
        for kind in ObjectKind::ALL {
            world.ids_mut(kind).last_serial = self.ids(kind).last_serial;
        }
        world
    }
}

/// The result of `World::add`, with what `World::undo_add` needs to reverse it.
#[derive(Clone, Copy)]
pub struct Addition {
    pub handle: Handle,
    previous_id: i64,
}
