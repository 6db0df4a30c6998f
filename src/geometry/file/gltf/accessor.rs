//! `Accessor`: reads the elements of a glTF accessor as floats, however they are stored.

use super::super::error::MeshError;
use super::asset::Asset;
use super::schema::{Integer, Sparse};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: Integer) -> Result<Self, MeshError> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            other => return Err(MeshError::Gltf(format!("{other} is no component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    /// Scales an integer so that the largest of its type is 1.
    fn normalize(self, value: f64) -> f64 {
        let largest: f64 = match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => return value,
        };
        (value / largest).max(-1.0)
    }
}

/// Elements of `N` components in a buffer view.
struct Elements<'a, const N: usize> {
    bytes: &'a [u8],
    stride: usize,
    component: Component,
}

impl<'a, const N: usize> Elements<'a, N> {
    /// Checks that the view holds `count` elements from `offset` on.
    fn new(
        asset: &'a Asset,
        view: Integer,
        offset: Integer,
        count: usize,
        component: Component,
    ) -> Result<Self, MeshError> {
        let index = view.0;
        let view = view.look_up(&asset.document.buffer_views, "buffer view")?;
        asset.check_extensions(&view.extensions)?;
        let size = N * component.size();
        let stride = if view.byte_stride.0 == 0 { size } else { view.byte_stride.0 };
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = (asset.buffer(view.buffer)?.get(view.byte_offset.0..))
            .filter(|_| offset.0.saturating_add(length) <= view.byte_length.0)
            .and_then(|bytes| bytes.get(offset.0..)?.get(..length))
            .ok_or_else(|| MeshError::Gltf(format!("buffer view {index} is too short for its accessor")))?;
        Ok(Self { bytes, stride, component })
    }

    fn get(&self, index: usize) -> [f64; N] {
        std::array::from_fn(|part| {
            self.component.read(&self.bytes[index * self.stride + part * self.component.size()..])
        })
    }
}

/// An accessor whose elements have `N` components. They are decoded one by one, because many primitives may each use a
/// small part of one large accessor.
pub struct Accessor<'a, const N: usize> {
    index: usize,
    pub count: usize,
    component: Component,
    is_normalized: bool,
    /// Without a buffer view, the elements are zero.
    dense: Option<Elements<'a, N>>,
    /// The elements that a sparse accessor replaces.
    replaced: HashMap<usize, [f64; N]>,
}

impl<'a, const N: usize> Accessor<'a, N> {
    const ELEMENT_TYPE: &'static str = match N {
        1 => "SCALAR",
        2 => "VEC2",
        3 => "VEC3",
        4 => "VEC4",
        16 => "MAT4",
        _ => panic!("no element that is read has this many components"),
    };

    pub fn new(asset: &'a Asset, index: Integer) -> Result<Self, MeshError> {
        let accessor = index.look_up(&asset.document.accessors, "accessor")?;
        asset.check_extensions(&accessor.extensions)?;
        if accessor.element_type != Self::ELEMENT_TYPE {
            let cause = format!("accessor {} must be {}, not {:?}", index.0, Self::ELEMENT_TYPE, accessor.element_type);
            return Err(MeshError::Gltf(cause));
        }
        let (count, component) = (accessor.count.0, Component::from_code(accessor.component_type)?);
        let dense = accessor.buffer_view.map(|view| Elements::new(asset, view, accessor.byte_offset, count, component));
        let replaced = accessor.sparse.as_ref().map(|sparse| Self::replacements(asset, sparse, component));
        Ok(Self {
            index: index.0,
            count,
            component,
            is_normalized: accessor.normalized,
            dense: dense.transpose()?,
            replaced: replaced.transpose()?.unwrap_or_default(),
        })
    }

    fn replacements(
        asset: &Asset,
        Sparse { count, indices, values }: &Sparse,
        component: Component,
    ) -> Result<HashMap<usize, [f64; N]>, MeshError> {
        let index_component = Component::from_code(indices.component_type)?;
        let indices = Elements::<1>::new(asset, indices.buffer_view, indices.byte_offset, count.0, index_component)?;
        let values = Elements::<N>::new(asset, values.buffer_view, values.byte_offset, count.0, component)?;
        Ok((0..count.0).map(|entry| (indices.get(entry)[0] as usize, values.get(entry))).collect())
    }

    pub fn is_quantized(&self) -> bool {
        self.component != Component::F32
    }

    pub fn has_data(&self) -> bool {
        self.dense.is_some() || !self.replaced.is_empty()
    }

    pub fn get(&self, element: usize) -> Result<[f64; N], MeshError> {
        let Self { index, count, .. } = *self;
        if element >= count {
            let cause = format!("it uses element {element} of accessor {index}, which has {count}, counted from 0");
            return Err(MeshError::Gltf(cause));
        }
        let stored = self.replaced.get(&element).copied().or_else(|| Some(self.dense.as_ref()?.get(element)));
        let stored = stored.unwrap_or([0.0; N]);
        Ok(if self.is_normalized { stored.map(|value| self.component.normalize(value)) } else { stored })
    }
}
