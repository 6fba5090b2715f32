// Each node has a stage. A path that leaves the device goes up a stage, so the nodes that are taken in one
// stage can be one partition. A node that is given up later keeps that true: its partition's other nodes do
// not touch it.
#include "placement.hpp"

#include <map>

namespace provider {
namespace {

constexpr int MANY_HEAVY_NODES = 16;

/// Zero for a type that no input or output of a WebNN graph can have.
int bitsOf(ONNXTensorElementDataType type) {
    switch (type) {
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT4:
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT4: return 4;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL:
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8:
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8: return 8;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16: return 16;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT:
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32:
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32: return 32;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64:
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64: return 64;
    default: return 0;
    }
}

class Placer {
  public:
    Placer(const Graph &graph, const std::vector<Role> &roles, uint64_t maxBytes)
        : graph_(graph), roles_(roles), maxBytes_(maxBytes), reasons_(roles.size()), stages_(roles.size()) {
        for (const Node &node : graph.nodes()) forwards_.push_back(&node);
        backwards_.assign(forwards_.rbegin(), forwards_.rend());
    }

    Placement run(const std::vector<wnn::NodeSupport> &verdicts) {
        for (const Node *node : forwards_) reasons_[node->index] = verdicts[node->index].reason;
        leaveRecurrencesOfOpenLength();
        leaveLightNodesThatFollowData();
        do {
            leaveWhatTheHostNeeds();
            assignStages();
        } while (leaveUnfitPorts());
        leaveIslandsNotWorthATrip();

        std::map<int, Nodes> byStage;
        for (const Node *node : forwards_) {
            if (isTaken(node)) byStage[stages_[node->index]].push_back(node);
        }
        Placement placement{{}, reasons_};
        for (const auto &entry : byStage) placement.partitions.push_back(entry.second);
        return placement;
    }

  private:
    const Role &role(const Node *node) const { return roles_[node->index]; }
    bool isTaken(const Node *node) const { return reasons_[node->index].empty(); }

    void leave(const Node *node, std::string reason) {
        if (isTaken(node)) reasons_[node->index] = std::move(reason);
    }

    /// Whether `other` is in the partition of `node`, which is taken.
    bool isBeside(const Node *node, const Node *other) const {
        return other && isTaken(other) && stages_[other->index] == stages_[node->index];
    }

    /// Whether a result of `node`, which is taken, is read outside its partition.
    bool isExported(const Node *node, const Value *output) const {
        return output->isGraphOutput ||
               any(output->consumers, [&](const Node *consumer) { return !isBeside(node, consumer); });
    }

    /// One such layer would make its whole partition build for each length, which is too dear if it is a
    /// small part.
    void leaveRecurrencesOfOpenLength() {
        const auto others = std::count_if(forwards_.begin(), forwards_.end(), [&](const Node *node) {
            return isTaken(node) && role(node).isHeavy && !role(node).hasOpenLength;
        });
        for (const Node *node : forwards_) {
            if (role(node).hasOpenLength && (role(node).followsData || others >= MANY_HEAVY_NODES)) {
                leave(node,
                      "its number of steps may vary, and the nodes around it would be built anew for each");
            }
        }
    }

    /// Selections of boxes and the like are often empty, or refuse bounds, and would make a partition build
    /// in each run.
    void leaveLightNodesThatFollowData() {
        const auto leadsIn = [&](const Node *node) {
            return isTaken(node) && role(node).followsData && !role(node).computesSizes;
        };
        std::vector<bool> isAfterHeavy(forwards_.size());
        for (const Node *node : forwards_) {
            const auto passesOn = [&](const Node *producer) {
                return isTaken(producer) && isAfterHeavy[producer->index];
            };
            isAfterHeavy[node->index] =
                role(node).followsData && (role(node).isHeavy || any(node->producers, passesOn));
            if (leadsIn(node) && !isAfterHeavy[node->index]) {
                leave(node, "its sizes depend on data, and no convolution or product comes before it");
            }
        }
    }

    /// Leaves computations on shapes and constants whose results the host reads, unless that would cut a
    /// partition.
    void leaveWhatTheHostNeeds() {
        std::vector<bool> needsNoDevice(forwards_.size());
        for (const Node *node : forwards_) {
            const auto isOnHost = [&](const Node *producer) {
                return !isTaken(producer) || needsNoDevice[producer->index];
            };
            needsNoDevice[node->index] =
                (role(node).computesSizes || role(node).isConstant) && all(node->producers, isOnHost);
        }
        const auto isLeft = [&](const Node *node) { return !isTaken(node); };
        const auto isReadByHost = [&](const Value *value) {
            return value->isGraphOutput || any(value->consumers, isLeft);
        };
        for (const Node *node : backwards_) {
            // To measure a tensor that stays on the device, the host would have to read it.
            const bool servesOnlyHost = role(node).computesSizes && all(node->consumers, isLeft) &&
                                        (!role(node).readsShape || all(node->inputs, isReadByHost));
            if (servesOnlyHost || (needsNoDevice[node->index] && any(node->outputs, isReadByHost))) {
                leave(node, "it computes from shapes or constants, and the host needs its result");
            }
        }
    }

    /// Each node runs as early as it can. Then light ones that read nothing from the device move to their
    /// first reader, so that dequantised weights, masks and sizes are made in the partition that uses them.
    void assignStages() {
        std::vector<bool> mayWait(forwards_.size());
        for (const Node *node : forwards_) {
            int &stage = stages_[node->index] = 0;
            for (const Node *producer : node->producers) {
                stage = std::max(stage, stages_[producer->index] + (isTaken(producer) && !isTaken(node)));
            }
            const auto isLoose = [&](const Node *producer) {
                return !isTaken(producer) || mayWait[producer->index];
            };
            const bool readsSizes = role(node).computesSizes && !role(node).readsShape;
            mayWait[node->index] =
                isTaken(node) && (readsSizes || (!role(node).isHeavy && all(node->producers, isLoose)));
        }
        for (const Node *node : backwards_) {
            if (!mayWait[node->index] || node->consumers.empty()) continue;
            int &stage = stages_[node->index] = std::numeric_limits<int>::max();
            for (const Node *consumer : node->consumers) {
                stage = std::min(stage, stages_[consumer->index] - !isTaken(consumer));
            }
        }
    }

    /// Sequences, wide types and large values may be within a partition only. Returns whether any node was
    /// left.
    bool leaveUnfitPorts() {
        bool hasLeft = false;
        const auto require = [&](const Node *node, const Value *port) {
            const int bits = bitsOf(port->type);
            if (bits && port->elementCount().value_or(0) * bits / 8 <= double(maxBytes_)) return;
            leave(node, "\"" + port->name + "\" cannot be a tensor on the device, for its " +
                            (bits ? "size" : "type"));
            hasLeft = true;
        };
        for (const Node *node : forwards_) {
            for (const Value *input : node->inputs) {
                if (isTaken(node) && !input->isConstant && !isBeside(node, input->producer))
                    require(node, input);
            }
            for (const Value *output : node->outputs) {
                if (isTaken(node) && isExported(node, output)) require(node, output);
            }
        }
        return hasLeft;
    }

    /// The nodes of a partition that are connected to `start`, and have not been seen.
    Nodes island(const Node *start, std::vector<bool> &isSeen) const {
        Nodes found;
        const auto visit = [&](const Node *node) {
            if (isSeen[node->index] || !isBeside(start, node)) return;
            isSeen[node->index] = true;
            found.push_back(node);
        };
        visit(start);
        for (size_t next = 0; next < found.size(); next++) {
            const Node *node = found[next];
            for (const Node *producer : node->producers) visit(producer);
            for (const Node *consumer : node->consumers) visit(consumer);
        }
        return found;
    }

    bool isWorthATrip(const Nodes &nodes) const {
        const auto exports = [&](const Node *node) {
            return any(node->outputs, [&](const Value *output) { return isExported(node, output); });
        };
        if (!any(nodes, exports)) return false;
        if (any(nodes, [&](const Node *node) { return role(node).isHeavy; })) return true;
        // In the body of a loop the trip would be made for each iteration.
        return !graph_.isNested() && !any(nodes, [&](const Node *node) { return role(node).followsData; }) &&
               !all(nodes, [&](const Node *node) { return role(node).isTrivial; });
    }

    void leaveIslandsNotWorthATrip() {
        std::vector<bool> isSeen(forwards_.size());
        for (const Node *start : forwards_) {
            const Nodes nodes = island(start, isSeen);
            if (isWorthATrip(nodes)) continue;
            for (const Node *node : nodes)
                leave(node, "it is part of too little work to pay for a trip to the device");
        }
    }

    const Graph &graph_;
    const std::vector<Role> &roles_;
    const uint64_t maxBytes_;
    Nodes forwards_, backwards_;
    std::vector<std::string> reasons_;
    std::vector<int> stages_;
};

} // namespace

Placement place(const Graph &graph, const std::vector<wnn::NodeSupport> &verdicts,
                const std::vector<Role> &roles, uint64_t maxBytes) {
    return Placer(graph, roles, maxBytes).run(verdicts);
}

} // namespace provider
