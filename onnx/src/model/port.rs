//! What a model declares about its inputs and outputs.

use std::fmt;

use webnn_core::graph::DataType;

use super::element_type::{ElementType, name_of_code};
use super::text::text;
use crate::proto;

/// An input or an output of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub name: String,
    /// Absent if WebNN has no such type. A `bool` is a `uint8` that is 0 or 1.
    pub data_type: Option<DataType>,
    /// The type in the model, such as `float32`, `bool`, `bfloat16` or `sequence`.
    pub type_name: &'static str,
    /// Absent if the model does not even give the rank.
    pub shape: Option<Vec<Dimension>>,
}

/// One dimension of a [`Port`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dimension {
    Fixed(u32),
    /// Chosen at import. One that the model leaves unnamed is called `PORT:AXIS`, as in `image:0`.
    Free(String),
}

impl Port {
    pub(super) fn new(value: &proto::ValueInfo) -> Self {
        let name = text(&value.name);
        let tensor = value.r#type.as_ref().and_then(|declared| declared.tensor_type.as_ref());
        let code = tensor.map_or(0, |tensor| tensor.elem_type.into());
        let type_name = match &value.r#type {
            Some(proto::Type { sequence_type: Some(()), .. }) => "sequence",
            Some(proto::Type { map_type: Some(()), .. }) => "map",
            Some(proto::Type { optional_type: Some(()), .. }) => "optional",
            _ => name_of_code(code),
        };
        // Exporters also write a free dimension as -1, or name it "?".
        let dimension = |(axis, dimension): (usize, &proto::DimensionProto)| match (
            dimension.dim_value.map(u32::try_from),
            text(&dimension.dim_param).as_str(),
        ) {
            (Some(Ok(size)), _) => Dimension::Fixed(size),
            (_, "" | "?") => Dimension::Free(format!("{}:{axis}", crate::abridged(&name))),
            (_, free) => Dimension::Free(free.into()),
        };
        let shape = tensor.and_then(|tensor| tensor.shape.as_ref());
        let shape = shape.map(|shape| shape.dim.iter().enumerate().map(dimension).collect());
        let data_type = ElementType::from_code(code).and_then(ElementType::data_type).ok();
        Self { name, data_type, type_name, shape }
    }

    pub fn is_bool(&self) -> bool {
        self.type_name == "bool"
    }
}

/// The type and the shape, as in `int64[batch, 128]`.
impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(shape) = &self.shape else { return f.write_str(self.type_name) };
        let text = |dimension: &Dimension| match dimension {
            Dimension::Fixed(size) => size.to_string(),
            Dimension::Free(name) => name.clone(),
        };
        write!(f, "{}[{}]", self.type_name, shape.iter().map(text).collect::<Vec<_>>().join(", "))
    }
}
