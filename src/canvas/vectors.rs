//! Reads and writes the layers of an image that hold a vector for each pixel. See [`VectorLayer`].

use super::{Area, Image, Layer, Plane};

/// Grids pad their rows, which would waste too much on a longer and thinner image.
pub const MAX_MOVING_SIDE: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorLayer {
    /// A layer of the shifts' channels. Their `Color` is the shift itself.
    Shift(Layer),
    Flow,
    /// The force on the flow in the present frame.
    FlowForce,
    /// The force on the flow that returns at each reset. Writing it writes the present force too.
    PersistentFlowForce,
}

impl VectorLayer {
    /// Returns the layer that is meant outside the frame loop, where a force lasts until it is changed.
    pub fn persistent(self) -> Self {
        match self {
            Self::Shift(Layer::Force) => Self::Shift(Layer::PersistentForce),
            Self::FlowForce => Self::PersistentFlowForce,
            other => other,
        }
    }
}

impl Image {
    /// Returns the two planes whose sum is one component of a layer.
    pub fn vector_terms(&self, layer: VectorLayer, axis: usize) -> [&Plane; 2] {
        match layer {
            VectorLayer::Shift(layer) => self.shift.channels[axis].terms(layer),
            VectorLayer::Flow => self.flow_terms(axis),
            VectorLayer::FlowForce => [&self.flow.force[axis], &Plane::ZERO],
            VectorLayer::PersistentFlowForce => [&self.flow.persistent_force[axis], &Plane::ZERO],
        }
    }

    /// Writes the x and the y components. They must have the image's size, or be flat.
    pub fn write_vectors(&mut self, layer: VectorLayer, area: Area, values: [&Plane; 2]) {
        let size = self.size();
        let put = |planes: &mut [Plane; 2]| {
            planes.iter_mut().zip(values).for_each(|(plane, new)| plane.write(size, area, new))
        };
        match layer {
            VectorLayer::Shift(layer) => {
                for (channel, new) in self.shift.channels.iter_mut().zip(values) {
                    channel.write(layer, size, area, new, true, self.frame_rate);
                }
                self.reset_pinned(area);
            }
            VectorLayer::Flow => self.write_flow(area, values),
            VectorLayer::FlowForce => put(&mut self.flow.force),
            VectorLayer::PersistentFlowForce => {
                [&mut self.flow.persistent_force, &mut self.flow.force].into_iter().for_each(put)
            }
        }
    }

    /// Brings the speed of some pixels' shifts the given fraction of the way to a velocity.
    pub(super) fn push_shift(&mut self, pushes: &[(usize, f32, [f32; 2])]) {
        let size = self.size();
        for (axis, channel) in self.shift.channels.iter_mut().enumerate() {
            channel.sync();
            let speeds = channel.velocity.pixels_mut(size);
            for &(pixel, fraction, velocity) in pushes {
                speeds[pixel] += fraction * (velocity[axis] - speeds[pixel]);
                channel.active_region.include_pixel(size, pixel);
            }
        }
    }
}
