//! The values that flow between the calls of a builder.

use std::sync::{Arc, OnceLock};

use super::dynamic::Sizes;
use super::{DataType, Descriptor, Size, Value};

/// `MLOperand`. Cheap to clone, and keeps neither its builder nor any constant alive.
#[derive(Clone, Debug)]
pub struct Operand(Arc<OperandInner>);

#[derive(Debug)]
struct OperandInner {
    builder: u64,
    value: Value,
    descriptor: Descriptor,
    sizes: Option<Sizes>,
    size_texts: OnceLock<Vec<String>>,
    origin: OperandOrigin,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum OperandOrigin {
    Input(String),
    Constant,
    Computed,
}

impl Operand {
    pub(super) fn new(
        builder: u64,
        value: Value,
        descriptor: Descriptor,
        sizes: Option<Sizes>,
        origin: OperandOrigin,
    ) -> Self {
        Self(Arc::new(OperandInner {
            builder,
            value,
            descriptor,
            sizes,
            size_texts: OnceLock::new(),
            origin,
        }))
    }

    pub fn descriptor(&self) -> &Descriptor {
        &self.0.descriptor
    }

    pub fn data_type(&self) -> DataType {
        self.0.descriptor.data_type
    }

    /// The shape, or the maximum shape if it [varies](Self::is_dynamic).
    pub fn shape(&self) -> &[u32] {
        &self.0.descriptor.shape
    }

    /// Whether its shape is known only at a dispatch.
    pub fn is_dynamic(&self) -> bool {
        self.0.sizes.is_some()
    }

    /// The shape at a dispatch.
    pub fn sizes(&self) -> Vec<Size> {
        self.0
            .sizes
            .as_deref()
            .map_or_else(|| self.shape().iter().map(|&size| size.into()).collect(), Vec::from)
    }

    /// [`Self::sizes`] as text that lives as long as the operand.
    pub fn size_texts(&self) -> &[String] {
        self.0.size_texts.get_or_init(|| self.sizes().iter().map(Size::to_string).collect())
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    /// The name, if this is an input of the graph.
    pub fn input_name(&self) -> Option<&str> {
        match &self.0.origin {
            OperandOrigin::Input(name) => Some(name),
            OperandOrigin::Constant | OperandOrigin::Computed => None,
        }
    }

    pub fn is_constant(&self) -> bool {
        self.0.origin == OperandOrigin::Constant
    }

    /// What this operand is in the network that its builder finishes.
    pub fn value(&self) -> Value {
        self.0.value
    }

    pub(super) fn builder(&self) -> u64 {
        self.0.builder
    }

    pub(super) fn is_computed(&self) -> bool {
        self.0.origin == OperandOrigin::Computed
    }

    /// A descriptor of the same data type.
    pub(super) fn with_shape(&self, shape: impl Into<Vec<u32>>) -> Descriptor {
        Descriptor::new(self.data_type(), shape)
    }
}
