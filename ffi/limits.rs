//! What a context can do: its features and limits, `opSupportLimits`, and its use of memory.

use webnn_core::graph::{DataType, GRAPH_OPERANDS, InputLayout, OPERATORS, OperandLimits};
use webnn_core::kernel::DeviceClass;
use webnn_core::{Ceiling, ContextOptions, Result};

use crate::abi::{
    Chain, Extension, Flags, Out, Unchecked, WNNBool, WNNChainedStruct, WNNSType, WNNStringView, item,
    type_error,
};
use crate::context::WNNContext;
use crate::error::WNNStatus;
use crate::operators::enums::WNNInputOperandLayout;

/// The value of a 32-bit limit that means "no limit".
pub const WNN_LIMIT_U32_UNDEFINED: u32 = u32::MAX;

/// The value of a 64-bit limit that means "no limit".
pub const WNN_LIMIT_U64_UNDEFINED: u64 = u64::MAX;

c_flags! {
    /// Optional features of a device. They make graphs faster, and no graph needs one.
    pub enum WNNFeatures {
        ShaderF16 = 0x1,
        ShaderInt64 = 0x2,
        Subgroups = 0x4,
    }
}

c_flags! {
    /// A set of data types. The bit of a @ref WNNOperandDataType is 1 shifted left by its value.
    pub enum WNNOperandDataTypes {
        Float32 = 0x2,
        Float16 = 0x4,
        Int32 = 0x8,
        Uint32 = 0x10,
        Int64 = 0x20,
        Uint64 = 0x40,
        Int8 = 0x80,
        Uint8 = 0x100,
        Int4 = 0x200,
        Uint4 = 0x400,
    }
}

impl From<DataType> for WNNOperandDataTypes {
    fn from(data_type: DataType) -> Self {
        match data_type {
            DataType::Float32 => Self::Float32,
            DataType::Float16 => Self::Float16,
            DataType::Int32 => Self::Int32,
            DataType::Uint32 => Self::Uint32,
            DataType::Int64 => Self::Int64,
            DataType::Uint64 => Self::Uint64,
            DataType::Int8 => Self::Int8,
            DataType::Uint8 => Self::Uint8,
            DataType::Int4 => Self::Int4,
            DataType::Uint4 => Self::Uint4,
        }
    }
}

c_enum! {
    /// The kind of device that kernels are scheduled for.
    #[mirrors(DeviceClass)]
    pub enum WNNDeviceClass {
        Gpu = 1,
        Software = 2,
    }
}

/// Extends @ref WNNContextOptions. Lowers the context's limits and hides features, to test how a program runs
/// on a weaker device. It cannot raise a limit.
#[repr(C)]
pub struct WNNContextRestrictions {
    chain: WNNChainedStruct,
    /// Whether to keep to WebGPU's default limits and no optional feature.
    baseline: WNNBool,
    disabled_features: Flags<WNNFeatures>,
    #[cfg_attr(codegen, default(WNN_LIMIT_U64_UNDEFINED))]
    max_tensor_byte_length: u64,
    #[cfg_attr(codegen, default(WNN_LIMIT_U64_UNDEFINED))]
    max_buffer_size: u64,
    #[cfg_attr(codegen, default(WNN_LIMIT_U32_UNDEFINED))]
    max_storage_buffers_per_shader_stage: u32,
    #[cfg_attr(codegen, default(WNN_LIMIT_U32_UNDEFINED))]
    max_compute_workgroup_storage_size: u32,
    #[cfg_attr(codegen, default(WNN_LIMIT_U32_UNDEFINED))]
    max_compute_invocations_per_workgroup: u32,
    /// With `Undefined`, the adapter's own class.
    device_class: Unchecked<WNNDeviceClass>,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNContextRestrictions {
    const S_TYPE: WNNSType = WNNSType::ContextRestrictions;
}

impl WNNContextRestrictions {
    pub fn apply(&self, options: &mut ContextOptions) -> Result<()> {
        let base = if self.baseline.get("baseline")? { Ceiling::BASELINE } else { Ceiling::NONE };
        let is_disabled = self.disabled_features.get("disabledFeatures")?;
        options.device_class = self.device_class.optional("deviceClass")?;
        options.ceiling = Ceiling {
            float16: base.float16 && !is_disabled(WNNFeatures::ShaderF16),
            int64: base.int64 && !is_disabled(WNNFeatures::ShaderInt64),
            subgroups: base.subgroups && !is_disabled(WNNFeatures::Subgroups),
            max_binding_bytes: base.max_binding_bytes.min(self.max_tensor_byte_length),
            max_buffer_bytes: base.max_buffer_bytes.min(self.max_buffer_size),
            max_storage_buffers: base.max_storage_buffers.min(self.max_storage_buffers_per_shader_stage),
            max_workgroup_bytes: base.max_workgroup_bytes.min(self.max_compute_workgroup_storage_size),
            max_workgroup_invocations: base
                .max_workgroup_invocations
                .min(self.max_compute_invocations_per_workgroup),
            ..base
        };
        Ok(())
    }
}

/// The features and limits that a context works with.
#[repr(C)]
pub struct WNNLimits {
    next_in_chain: Chain,
    features: Flags<WNNFeatures>,
    /// The most bytes in one operand or tensor.
    max_tensor_byte_length: u64,
    max_buffer_size: u64,
    /// How many buffers one kernel may bind.
    max_storage_buffers_per_shader_stage: u32,
    max_compute_workgroup_storage_size: u32,
    max_compute_invocations_per_workgroup: u32,
    /// A view whose offset is a multiple of this is bound in place. Any other view costs a copy on the
    /// device.
    view_offset_alignment: u32,
    device_class: Unchecked<WNNDeviceClass>,
    preferred_input_layout: Unchecked<WNNInputOperandLayout>,
}

/// `MLTensorLimits`: the data types and ranks that one operand of one operator may have. The names are static
/// strings.
#[repr(C)]
pub struct WNNTensorLimits {
    next_in_chain: Chain,
    /// The specification's name, or empty for the graph's own `input`, `constant` and `output`.
    operator_name: WNNStringView,
    /// The specification's name.
    operand_name: WNNStringView,
    data_types: Flags<WNNOperandDataTypes>,
    min_rank: u32,
    max_rank: u32,
}

impl WNNTensorLimits {
    fn fill(&mut self, (operator, limits): (&str, &OperandLimits)) -> Result<()> {
        self.next_in_chain.expect_empty("WNNTensorLimits")?;
        self.operator_name = WNNStringView::new(operator);
        self.operand_name = WNNStringView::new(limits.name);
        self.data_types = limits.data_types.iter().map(WNNOperandDataTypes::from).collect();
        self.min_rank = limits.min_rank as u32;
        self.max_rank = limits.max_rank as u32;
        Ok(())
    }
}

/// The bytes of device memory that a context holds.
#[repr(C)]
pub struct WNNMemoryUsage {
    next_in_chain: Chain,
    /// The buffers and tensors that the library allocated for the caller.
    buffer_size: u64,
    weight_size: u64,
    scratch_size: u64,
}

fn operands() -> impl Iterator<Item = (&'static str, &'static OperandLimits)> {
    let operators =
        OPERATORS.iter().flat_map(|(name, signature)| signature.operands().map(|limits| (*name, limits)));
    GRAPH_OPERANDS.iter().map(|limits| ("", limits)).chain(operators)
}

/// Gives the features and limits of the context.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetLimits(context: WNNContext, limits: Out<WNNLimits>) -> WNNStatus {
    context.call(|context| {
        let (limits, target) = (limits.get("limits")?, context.target());
        limits.next_in_chain.expect_empty("WNNLimits")?;
        let features = [
            target.float16.then_some(WNNFeatures::ShaderF16),
            target.int64.then_some(WNNFeatures::ShaderInt64),
            target.subgroup_sizes.map(|_| WNNFeatures::Subgroups),
        ];
        *limits = WNNLimits {
            next_in_chain: Chain::EMPTY,
            features: features.into_iter().flatten().collect(),
            max_tensor_byte_length: target.max_binding_bytes,
            max_buffer_size: target.max_buffer_bytes,
            max_storage_buffers_per_shader_stage: target.max_storage_buffers,
            max_compute_workgroup_storage_size: target.max_workgroup_bytes,
            max_compute_invocations_per_workgroup: target.max_workgroup_invocations,
            view_offset_alignment: target.offset_alignment,
            device_class: Unchecked::new(target.class),
            preferred_input_layout: Unchecked::new(InputLayout::Nchw),
        };
        Ok(())
    })
}

/// `opSupportLimits` for one operand, by the specification's names, such as `conv2d` and `filter`. With
/// no operator, the operands are the graph's own `input`, `constant` and `output`.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextFindOpSupportLimit(
    context: WNNContext,
    operator_name: WNNStringView,
    operand_name: WNNStringView,
    limits: Out<WNNTensorLimits>,
) -> WNNStatus {
    context.call(|_| {
        let (operator, operand) = (operator_name.get("operatorName")?, operand_name.get("operandName")?);
        let known: Vec<_> = operands().filter(|(name, _)| *name == operator).collect();
        let found = known.iter().find(|(_, limits)| limits.name == operand).ok_or_else(|| {
            let names: Vec<_> = known.iter().map(|(_, limits)| limits.name).collect();
            match names.join(", ").as_str() {
                "" => type_error(format!("there is no operator \"{operator}\"")),
                names => type_error(format!("\"{operator}\" has no operand \"{operand}\", only {names}")),
            }
        })?;
        limits.get("limits")?.fill(*found)
    })
}

/// The number of entries in `opSupportLimits`: one for each operand of each operator.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetOpSupportLimitCount(context: WNNContext) -> usize {
    context.call(|_| Ok(operands().count()))
}

/// Gives one entry of `opSupportLimits`. The entries of one operator are adjacent.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetOpSupportLimit(
    context: WNNContext,
    index: usize,
    limits: Out<WNNTensorLimits>,
) -> WNNStatus {
    context.call(|_| limits.get("limits")?.fill(*item(&operands().collect::<Vec<_>>(), index, "entries")?))
}

/// Gives the device memory that the context holds now.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetMemoryUsage(context: WNNContext, usage: Out<WNNMemoryUsage>) -> WNNStatus {
    context.call(|context| {
        let (usage, totals) = (usage.get("usage")?, context.memory());
        usage.next_in_chain.expect_empty("WNNMemoryUsage")?;
        usage.buffer_size = totals.buffers;
        usage.weight_size = totals.weights;
        usage.scratch_size = totals.scratch;
        Ok(())
    })
}
