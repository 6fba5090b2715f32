// Writes the parts of an ONNX file, which is how nodes travel from ONNX Runtime to libwebnn's importer.
#pragma once

#include <optional>
#include <vector>

#include "boundary.hpp"
#include "protobuf.hpp"

namespace provider {

/// A negative size is free.
using Shape = std::vector<int64_t>;

namespace onnx {

enum ModelField { IR_VERSION = 1, GRAPH = 7, OPSET_IMPORT = 8 };
enum GraphField { NODE = 1, GRAPH_NAME = 2, INITIALIZER = 5, INPUT = 11, OUTPUT = 12, VALUE_INFO = 13 };

/// A ModelProto without its graph.
Message modelHeader(const std::vector<Ort::OperatorSet> &opsets);

/// A ValueInfoProto. `freeName` names each free dimension, unless it is empty.
Message valueInfo(const std::string &name, ONNXTensorElementDataType type, const std::optional<Shape> &shape,
                  std::string_view freeName = {});

/// A NodeProto, to which attributes may be merged.
Message node(const std::string &name, const std::string &domain, const std::string &operatorName,
             const std::vector<std::string> &inputs, const std::vector<std::string> &outputs);

/// The part of a NodeProto that holds one attribute. Absent for one that ONNX Runtime does not let a provider
/// read.
std::optional<Message> attribute(Ort::ConstOpAttr source);
Message attribute(const std::string &name, int64_t value);

/// The elements of a tensor of numbers.
std::string_view contents(Ort::ConstValue tensor);

/// A TensorProto, up to its `contents`, which are pending.
Message tensorHeader(const std::string &name, Ort::ConstValue tensor);

} // namespace onnx
} // namespace provider
