//! Which nodes of an ONNX model can be imported.

#![cfg_attr(not(feature = "onnx"), allow(unused))]

#[cfg(feature = "onnx")]
use webnn_onnx as onnx;

use crate::abi::{Chain, Handle, Out, Unchecked, WNNStringView, item};
use crate::context::{Child, Named, WNNContext};
use crate::error::WNNStatus;
use crate::model::{WNNImportOptions, WNNModel, with_importer};

/// Says for each node of a model's main graph whether it can be imported, so that the caller can run the
/// other nodes elsewhere. A function or a subgraph counts as part of the node that uses it.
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
        /// No obstacle was found, but the shape of an input is not known, so the import may still refuse it.
        Undecided = 2,
        /// The import needs the values of one of its inputs, usually for a shape, but they are known only at
        /// run time.
        NeedsValue = 3,
        /// Its operator, an attribute, a data type or its shapes are not supported.
        Unsupported = 4,
    }
}

/// The verdict on one node. Its strings are valid as long as the @ref WNNModelSupport.
#[repr(C)]
pub struct WNNNodeSupport {
    next_in_chain: Chain,
    /// The node's name, or else its first output's.
    name: WNNStringView,
    /// The operator, with its domain unless that is ONNX's own: "Conv", "com.microsoft.Attention".
    operator_name: WNNStringView,
    verdict: Unchecked<WNNNodeVerdict>,
    /// Empty for a node that is supported or undecided.
    reason: WNNStringView,
}

/// Checks which nodes of a model can be imported, and builds nothing. Free dimensions need no size. The
/// outputs of a refused node are taken to have the types and shapes that the model declares, so run ONNX's
/// shape inference first to get verdicts on the nodes that follow it.
///
/// Errors: reported, and the result is `NULL`, if the options do not fit the model, if its opset is too new,
/// or if it is too large to import.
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
