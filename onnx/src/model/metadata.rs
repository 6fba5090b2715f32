//! What a model says about itself.

use super::text::text;
use crate::proto;

/// A text that the model does not have is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    pub producer_name: String,
    pub producer_version: String,
    pub domain: String,
    pub version: i64,
    pub description: String,
    pub graph_name: String,
    pub graph_description: String,
    /// The author's own keys and values, in the file's order.
    pub properties: Vec<(String, String)>,
}

impl Metadata {
    pub(super) fn new(model: &proto::ModelProto) -> Self {
        let of_graph = |field: fn(&proto::GraphProto) -> &[u8]| {
            model.graph.as_ref().map(field).map(text).unwrap_or_default()
        };
        Self {
            producer_name: text(&model.producer_name),
            producer_version: text(&model.producer_version),
            domain: text(&model.domain),
            version: model.model_version,
            description: text(&model.doc_string),
            graph_name: of_graph(|graph| &graph.name),
            graph_description: of_graph(|graph| &graph.doc_string),
            properties: model
                .metadata_props
                .iter()
                .map(|entry| (text(&entry.key), text(&entry.value)))
                .collect(),
        }
    }
}
