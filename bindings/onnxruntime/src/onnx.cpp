#include "onnx.hpp"

namespace provider::onnx {
namespace {

// The numbers of fields in onnx.proto.
enum OpsetField { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };
enum ValueField { VALUE_NAME = 1, VALUE_TYPE = 2, TENSOR_TYPE = 1, ELEMENT_TYPE = 1, SHAPE = 2 };
enum ShapeField { DIMENSION = 1, DIMENSION_VALUE = 1, DIMENSION_NAME = 2 };
enum NodeField {
    NODE_INPUT = 1,
    NODE_OUTPUT = 2,
    NODE_NAME = 3,
    OPERATOR = 4,
    ATTRIBUTE = 5,
    NODE_DOMAIN = 7
};
enum TensorField { DIMS = 1, DATA_TYPE = 2, TENSOR_NAME = 8, RAW_DATA = 9 };

/// Each kind of attribute has the field of this number, and the AttributeType of one less.
enum AttributeKind { A_FLOAT = 2, AN_INT = 3, A_STRING = 4, A_TENSOR = 5, FLOATS = 7, INTS = 8, STRINGS = 9 };
enum AttributeField { ATTRIBUTE_NAME = 1, ATTRIBUTE_TYPE = 20 };

/// The first version with 4-bit integers. From version 4 on, an initializer need not be an input.
constexpr int WRITTEN_IR_VERSION = 10;

void put(Message &message, int field, float value) {
    message.real(field, value);
}

void put(Message &message, int field, int64_t value) {
    message.integer(field, value);
}

void put(Message &message, int field, const std::string &value) {
    message.text(field, value);
}

template <class T>
Message attributeOf(const std::string &name, AttributeKind kind, const std::vector<T> &values) {
    Message attribute;
    attribute.text(ATTRIBUTE_NAME, name).integer(ATTRIBUTE_TYPE, kind - 1);
    for (const T &value : values) put(attribute, kind, value);
    return Message().message(ATTRIBUTE, attribute);
}

template <class T> Message single(Ort::ConstOpAttr source, AttributeKind kind) {
    T value{};
    check(source.GetValue(value));
    return attributeOf<T>(source.GetName(), kind, {value});
}

template <class T> Message list(Ort::ConstOpAttr source, AttributeKind kind) {
    std::vector<T> values;
    check(source.GetValueArray(values));
    return attributeOf(source.GetName(), kind, values);
}

std::optional<Message> tensorAttribute(Ort::ConstOpAttr source) {
    Ort::Value tensor;
    if (!source.GetTensorAttributeAsOrtValue(tensor).IsOK() ||
        tensor.GetTensorTypeAndShapeInfo().GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING) {
        return std::nullopt;
    }
    std::string bytes = tensorHeader("", tensor.GetConst()).bytes();
    bytes += contents(tensor.GetConst());
    return attributeOf<std::string>(source.GetName(), A_TENSOR, {bytes});
}

} // namespace

Message modelHeader(const std::vector<Ort::OperatorSet> &opsets) {
    Message model;
    model.integer(IR_VERSION, WRITTEN_IR_VERSION);
    for (const Ort::OperatorSet &opset : opsets) {
        model.message(OPSET_IMPORT,
                      Message().text(OPSET_DOMAIN, opset.domain).integer(OPSET_VERSION, opset.version));
    }
    return model;
}

Message valueInfo(const std::string &name, ONNXTensorElementDataType type, const std::optional<Shape> &shape,
                  std::string_view freeName) {
    Message tensor;
    tensor.integer(ELEMENT_TYPE, type);
    if (shape) {
        Message dimensions;
        for (int64_t size : *shape) {
            Message dimension;
            if (size >= 0) dimension.integer(DIMENSION_VALUE, size);
            if (size < 0 && !freeName.empty()) dimension.text(DIMENSION_NAME, freeName);
            dimensions.message(DIMENSION, dimension);
        }
        tensor.message(SHAPE, dimensions);
    }
    return Message().text(VALUE_NAME, name).message(VALUE_TYPE, Message().message(TENSOR_TYPE, tensor));
}

Message node(const std::string &name, const std::string &domain, const std::string &operatorName,
             const std::vector<std::string> &inputs, const std::vector<std::string> &outputs) {
    Message node;
    for (const std::string &input : inputs) node.text(NODE_INPUT, input);
    for (const std::string &output : outputs) node.text(NODE_OUTPUT, output);
    return node.text(NODE_NAME, name).text(OPERATOR, operatorName).text(NODE_DOMAIN, domain);
}

std::optional<Message> attribute(Ort::ConstOpAttr source) {
    OrtOpAttrType type = ORT_OP_ATTR_UNDEFINED;
    if (!Ort::Status(Ort::GetApi().OpAttr_GetType(source, &type)).IsOK()) return std::nullopt;
    switch (type) {
    case ORT_OP_ATTR_FLOAT: return single<float>(source, A_FLOAT);
    case ORT_OP_ATTR_INT: return single<int64_t>(source, AN_INT);
    case ORT_OP_ATTR_STRING: return single<std::string>(source, A_STRING);
    case ORT_OP_ATTR_FLOATS: return list<float>(source, FLOATS);
    case ORT_OP_ATTR_INTS: return list<int64_t>(source, INTS);
    case ORT_OP_ATTR_STRINGS: return list<std::string>(source, STRINGS);
    case ORT_OP_ATTR_TENSOR: return tensorAttribute(source);
    default: return std::nullopt;
    }
}

Message attribute(const std::string &name, int64_t value) {
    return attributeOf<int64_t>(name, AN_INT, {value});
}

std::string_view contents(Ort::ConstValue tensor) {
    const size_t size = tensor.GetTensorSizeInBytes();
    return {size ? static_cast<const char *>(tensor.GetTensorRawData()) : "", size};
}

Message tensorHeader(const std::string &name, Ort::ConstValue tensor) {
    const Ort::TensorTypeAndShapeInfo info = tensor.GetTensorTypeAndShapeInfo();
    Message header;
    for (int64_t size : info.GetShape()) header.integer(DIMS, size);
    header.integer(DATA_TYPE, info.GetElementType()).text(TENSOR_NAME, name);
    return header.text(RAW_DATA, "", contents(tensor).size());
}

} // namespace provider::onnx
