#include "provider.hpp"

#include "fork.hpp"
#include "kernel.hpp"
#include "placement.hpp"
#include "support.hpp"

namespace provider {
namespace {

InputFacts factsOf(const Graph &graph, const std::vector<Role> &roles) {
    InputFacts facts;
    for (const Node &node : graph.nodes()) {
        for (const Value *input : node.inputs) {
            if (input->producer && roles[input->producer->index].computesSizes)
                facts.sizes.insert(input->name);
            const bool isModelInput = !graph.isNested() && input->source.IsRequiredGraphInput();
            // ONNX Runtime lets any shape pass for a scalar.
            if (isModelInput && input->elementCount() && !input->shape->empty())
                facts.fixed.insert(input->name);
        }
    }
    return facts;
}

void report(const Graph &graph, const Placement &placement) {
    size_t taken = 0;
    for (const Node &node : graph.nodes()) {
        const std::string &reason = placement.reasons[node.index];
        taken += reason.empty();
        if (!reason.empty())
            log(ORT_LOGGING_LEVEL_INFO, ("leaves " + node.describe() + ": " + reason).c_str());
    }
    const std::string summary = "takes " + std::to_string(taken) + " of " +
                                std::to_string(graph.nodes().size()) + " nodes, in " +
                                std::to_string(placement.partitions.size()) + " partitions";
    log(ORT_LOGGING_LEVEL_INFO, summary.c_str());
}

} // namespace

Provider::Provider(Options options, std::shared_ptr<Device> device, const OrtLogger *logger)
    : OrtEp{}, options_(std::move(options)), device_(std::move(device)), logger_(logger) {
    ort_version_supported = ORT_API_VERSION;
    GetName = [](const OrtEp *) noexcept { return NAME; };
    GetCapability = [](OrtEp *self, const OrtGraph *graph, OrtEpGraphSupportInfo *claims) noexcept {
        Provider &provider = *static_cast<Provider *>(self);
        return guarded(provider.logger_, [&] { provider.claim(Graph(Ort::ConstGraph(graph)), claims); });
    };
    Compile = [](OrtEp *self, const OrtGraph **graphs, const OrtNode **fusedNodes, size_t count,
                 OrtNodeComputeInfo **kernels, OrtNode **) noexcept {
        Provider &provider = *static_cast<Provider *>(self);
        return guarded(provider.logger_, [&] { provider.compile(graphs, fusedNodes, count, kernels); });
    };
    ReleaseNodeComputeInfos = [](OrtEp *, OrtNodeComputeInfo **kernels, size_t count) noexcept {
        if (isForked) return;
        for (size_t index = 0; index < count; index++) delete static_cast<Kernel *>(kernels[index]);
    };
}

void Provider::claim(const Graph &graph, OrtEpGraphSupportInfo *claims) {
    std::vector<wnn::NodeSupport> verdicts;
    try {
        verdicts = checkSupport(graph, *device_);
    } catch (const Ort::Exception &error) {
        return log(ORT_LOGGING_LEVEL_WARNING, (std::string("takes no node: ") + error.what()).c_str());
    }
    wnn::Limits limits;
    check(device_->context().getLimits(limits));
    const std::vector<Role> roles = findRoles(graph, verdicts);
    const Placement placement = place(graph, verdicts, roles, limits.maxTensorByteLength);
    report(graph, placement);
    facts_ = factsOf(graph, roles);

    OrtNodeFusionOptions fusion{};
    fusion.ort_version_supported = ORT_API_VERSION;
    fusion.drop_constant_initializers = true;
    for (const Nodes &partition : placement.partitions) {
        std::vector<const OrtNode *> nodes;
        for (const Node *node : partition) nodes.push_back(node->source);
        Ort::ThrowOnError(
            Ort::GetEpApi().EpGraphSupportInfo_AddNodesToFuse(claims, nodes.data(), nodes.size(), &fusion));
    }
}

void Provider::compile(const OrtGraph **graphs, const OrtNode **fusedNodes, size_t count,
                       OrtNodeComputeInfo **kernels) {
    std::vector<std::unique_ptr<Kernel>> made;
    for (size_t index = 0; index < count; index++) {
        const Graph graph{Ort::ConstGraph(graphs[index])};
        const auto partition =
            std::make_shared<Partition>(graph, Ort::ConstNode(fusedNodes[index]), facts_, device_->weights());
        made.push_back(std::make_unique<Kernel>(partition, device_, options_, logger_));
    }
    for (size_t index = 0; index < count; index++) kernels[index] = made[index].release();
}

} // namespace provider
