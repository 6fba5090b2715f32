#include "dispatcher.hpp"

#include <algorithm>

namespace provider {

wnn::Shape deviceShape(const Feed &feed) {
    for (int64_t size : feed.shape) {
        if (size > INT32_MAX)
            fail("\"" + feed.name + "\" has a size of " + std::to_string(size) + ", which is too large");
    }
    return {feed.shape.begin(), feed.shape.end()};
}

Dispatcher::Tensors Dispatcher::borrow() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return {};
    Tensors tensors = std::move(idle_.back());
    idle_.pop_back();
    return tensors;
}

wnn::NamedTensor Dispatcher::bind(Tensors &tensors, const std::string &name, wnn::OperandDataType type,
                                  const wnn::Shape &shape, bool isInput) const {
    wnn::Tensor &tensor = tensors[name];
    if (!tensor || tensor.getShape() != shape) {
        wnn::TensorDescriptor descriptor{type, shape};
        descriptor.writable = isInput;
        descriptor.readable = !isInput;
        descriptor.label = name;
        // The old one goes first, so that the two are not held at once.
        tensor = nullptr;
        tensor = checked(context_.createTensor(descriptor));
    }
    return {name, tensor};
}

void Dispatcher::run(const wnn::RunPlan &plan, const Feeds &feeds, Ort::KernelContext &kernel) {
    Tensors tensors = borrow();
    std::vector<wnn::NamedTensor> inputs, outputs;
    std::vector<Ort::UnownedValue> results;
    for (size_t index = 0; index < plan.getOutputCount(); index++) {
        wnn::ModelPortInfo port;
        check(plan.getOutput(index, port));
        Ort::UnownedValue result = kernel.GetOutput(index, Shape(port.shape.begin(), port.shape.end()));
        if (result.GetTensorSizeInBytes() == 0) continue;
        outputs.push_back(bind(tensors, port.name, port.dataType, port.shape, false));
        results.push_back(result);
    }
    if (plan.hasGraph()) {
        const wnn::Graph graph = checked(plan.getGraph());
        for (size_t index = 0; index < graph.getInputCount(); index++) {
            wnn::PortInfo port;
            check(graph.getInput(index, port));
            const auto feed = std::find_if(feeds.list.begin(), feeds.list.end(), [&](const Feed &candidate) {
                return candidate.name == port.name;
            });
            if (feed == feeds.list.end()) fail("the input \"" + port.name + "\" is not given");
            inputs.push_back(bind(tensors, port.name, port.dataType, deviceShape(*feed), true));
            check(context_.writeTensor(inputs.back().tensor, feed->contents));
        }
        check(context_.dispatch(graph, inputs, outputs));
    }
    for (size_t index = 0; index < outputs.size(); index++) {
        Ort::UnownedValue &result = results[index];
        check(context_.readTensor(outputs[index].tensor,
                                  {result.GetTensorMutableRawData(), result.GetTensorSizeInBytes()}));
    }
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(tensors));
}

} // namespace provider
