//! What an ONNX model says about itself.

#![cfg_attr(not(feature = "onnx"), allow(unused))]

use crate::abi::{Chain, Out, WNNStringView, item};
use crate::error::WNNStatus;
use crate::model::{WNNModel, with_importer};

/// What a model's file says about the model. The strings are valid as long as the model, and empty if it
/// omits them.
#[repr(C)]
pub struct WNNModelMetadata {
    next_in_chain: Chain,
    producer_name: WNNStringView,
    producer_version: WNNStringView,
    domain: WNNStringView,
    version: i64,
    description: WNNStringView,
    graph_name: WNNStringView,
    graph_description: WNNStringView,
}

/// A key and a value that the author has stored in a model. They are valid as long as the model.
#[repr(C)]
pub struct WNNModelProperty {
    next_in_chain: Chain,
    key: WNNStringView,
    value: WNNStringView,
}

/// Describes the model.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetMetadata(model: WNNModel, metadata: Out<WNNModelMetadata>) -> WNNStatus {
    model.call(|model| {
        with_importer! {
            let (info, own) = (metadata.get("metadata")?, model.core.metadata());
            info.next_in_chain.expect_empty("WNNModelMetadata")?;
            info.producer_name = WNNStringView::new(&own.producer_name);
            info.producer_version = WNNStringView::new(&own.producer_version);
            info.domain = WNNStringView::new(&own.domain);
            info.version = own.version;
            info.description = WNNStringView::new(&own.description);
            info.graph_name = WNNStringView::new(&own.graph_name);
            info.graph_description = WNNStringView::new(&own.graph_description);
            Ok(())
        }
    })
}

/// The number of properties.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetPropertyCount(model: WNNModel) -> usize {
    model.call(|model| with_importer!(Ok(model.core.metadata().properties.len())))
}

/// Gives a property. They are in the order of the file.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetProperty(
    model: WNNModel,
    index: usize,
    property: Out<WNNModelProperty>,
) -> WNNStatus {
    model.call(|model| {
        with_importer! {
            let (info, (key, value)) = (property.get("property")?, item(&model.core.metadata().properties, index, "properties")?);
            info.next_in_chain.expect_empty("WNNModelProperty")?;
            (info.key, info.value) = (WNNStringView::new(key), WNNStringView::new(value));
            Ok(())
        }
    })
}
