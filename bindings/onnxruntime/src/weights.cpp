#include "weights.hpp"

namespace provider {

Weights WeightStore::share(const std::vector<const Value *> &values) {
    const std::lock_guard lock(mutex_);
    for (auto entry = weights_.begin(); entry != weights_.end();) {
        entry = entry->second.expired() ? weights_.erase(entry) : std::next(entry);
    }
    Weights weights;
    for (const Value *value : values) {
        if (value->isConstant) weights.push_back(share(*value));
    }
    return weights;
}

std::shared_ptr<const Weight> WeightStore::share(const Value &constant) {
    Ort::ConstValue tensor;
    check(constant.source.GetInitializer(tensor));
    if (!tensor) fail("ONNX Runtime gives no value for the initializer \"" + constant.name + "\"");
    const std::string_view elements = onnx::contents(tensor);
    const Message graph =
        Message().message(onnx::INITIALIZER, onnx::tensorHeader(constant.name, tensor), elements.size());
    const std::string header = Message().message(onnx::GRAPH, graph, elements.size()).bytes();

    for (auto [entry, end] = weights_.equal_range(constant.name); entry != end; ++entry) {
        const std::shared_ptr<const Weight> known = entry->second.lock();
        if (known && known->graphField.substr(0, header.size()) == header &&
            known->graphField.substr(header.size()) == elements) {
            return known;
        }
    }

    // A model must name an opset, though this one has no node.
    const auto file = std::make_shared<std::string>(onnx::modelHeader({{"", 21}}).bytes());
    const size_t start = file->size();
    file->reserve(start + header.size() + elements.size());
    file->append(header).append(elements);

    using Loan = std::shared_ptr<const std::string>;
    wnn::ReleaseCallbackInfo release{};
    release.callback = [](void *loan, void *) { delete static_cast<Loan *>(loan); };
    release.userdata1 = new Loan(file);
    const wnn::Model model = checked(instance_.loadOnnxBorrowed(*file, {}, release));
    const auto weight = std::make_shared<Weight>(Weight{model, file, std::string_view(*file).substr(start)});
    weights_.emplace(constant.name, weight);
    return weight;
}

wnn::Model WeightStore::load(const std::string &file, const Weights &weights) const {
    std::vector<wnn::Model> models;
    for (const auto &weight : weights) models.push_back(weight->model);
    wnn::ModelSharedInitializers shared;
    shared.models = models;
    wnn::ModelOptions options;
    options.nextInChain = &shared;
    return checked(instance_.loadOnnx(file, options));
}

} // namespace provider
