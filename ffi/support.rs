//! Which nodes of an ONNX model can be imported.

#![cfg_attr(not(feature = "onnx"), allow(unused))]

#[cfg(feature = "onnx")]
use webnn_onnx as onnx;

use crate::abi::{Chain, Handle, Out, Unchecked, WNNStringView, item};
use crate::context::{Child, Named, WNNContext};
use crate::error::WNNStatus;
use crate::model::{WNNImportOptions, WNNModel, with_importer};

/// A verdict on each node of a model's main graph, for a caller who has another way to run some of them. A function
/// or a subgraph counts as part of its node.
pub type WNNModelSupport = Handle<Child<ModelSupport>>;

pub struct ModelSupport {
    #[cfg(feature = "onnx")]
    nodes: Vec<onnx::NodeSupport>,
}

impl Named for ModelSupport {
    const NAME: &str = "modelSupport";
}

c_enum! {
    /// Whether a node can be imported.
    pub enum WNNNodeVerdict {
        Supported = 1,
        /// Nothing stands against it, but the shape of an input is not known.
        Undecided = 2,
        /// It needs the elements of an input at import, usually for a shape, and they come only at run time.
        NeedsValue = 3,
        /// For its operator, an attribute, a type, or its shapes.
        Unsupported = 4,
    }
}

/// The verdict on one node. Its strings are valid as long as the @ref WNNModelSupport.
#[repr(C)]
pub struct WNNNodeSupport {
    next_in_chain: Chain,
    /// The node's name, or else its first output's.
    name: WNNStringView,
    /// With its domain, unless that is ONNX's own: "Conv", "com.microsoft.Attention".
    operator_name: WNNStringView,
    verdict: Unchecked<WNNNodeVerdict>,
    /// Empty for a node that is supported or undecided.
    reason: WNNStringView,
}

/// Judges each node of a model, and builds nothing. Free dimensions need no size. Behind a node that is refused, the
/// types and shapes are those that the model declares, as after ONNX's shape inference.
///
/// Errors: reported, and the result is `NULL`, if the options do not fit the model, or if its opset or its size is
/// beyond the importer.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCheckModel(
    context: WNNContext,
    model: WNNModel,
    options: Option<&WNNImportOptions>,
) -> WNNModelSupport {
    context.call(|context| {
        let model = model.get("model")?;
        with_importer! {
            let nodes = model.core.check(&mut context.create_builder(), &WNNImportOptions::convert(options)?)?;
            Ok(Child::new(context, ModelSupport { nodes }))
        }
    })
}

/// The number of nodes.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelSupportGetNodeCount(model_support: WNNModelSupport) -> usize {
    model_support.call(|support| with_importer!(Ok(support.nodes.len())))
}

/// Gives the verdict on a node. They are in the order of the file, if that is topological.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelSupportGetNode(
    model_support: WNNModelSupport,
    index: usize,
    node: Out<WNNNodeSupport>,
) -> WNNStatus {
    model_support.call(|support| {
        with_importer! {
            let (info, own) = (node.get("node")?, item(&support.nodes, index, "nodes")?);
            info.next_in_chain.expect_empty("WNNNodeSupport")?;
            info.name = WNNStringView::new(&own.name);
            info.operator_name = WNNStringView::new(&own.operator);
            info.verdict = Unchecked::new(match own.verdict {
                onnx::Verdict::Supported => WNNNodeVerdict::Supported,
                onnx::Verdict::Undecided => WNNNodeVerdict::Undecided,
                onnx::Verdict::NeedsValue => WNNNodeVerdict::NeedsValue,
                _ => WNNNodeVerdict::Unsupported,
            });
            info.reason = WNNStringView::new(&own.reason);
            Ok(())
        }
    })
}
