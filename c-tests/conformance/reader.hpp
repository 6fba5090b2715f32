// Converts JSON to the types of webnn.h.

#pragma once

#include <set>

#include "tensor.hpp"

template <class Enum> using Names = std::map<std::string, Enum>;

inline Names<WNNInputOperandLayout> namesOf(WNNInputOperandLayout) {
    return {{"nchw", WNNInputOperandLayout_Nchw}, {"nhwc", WNNInputOperandLayout_Nhwc}};
}

inline Names<WNNConv2dFilterOperandLayout> namesOf(WNNConv2dFilterOperandLayout) {
    return {{"oihw", WNNConv2dFilterOperandLayout_Oihw},
            {"hwio", WNNConv2dFilterOperandLayout_Hwio},
            {"ohwi", WNNConv2dFilterOperandLayout_Ohwi},
            {"ihwo", WNNConv2dFilterOperandLayout_Ihwo}};
}

inline Names<WNNConvTranspose2dFilterOperandLayout> namesOf(WNNConvTranspose2dFilterOperandLayout) {
    return {{"iohw", WNNConvTranspose2dFilterOperandLayout_Iohw},
            {"hwoi", WNNConvTranspose2dFilterOperandLayout_Hwoi},
            {"ohwi", WNNConvTranspose2dFilterOperandLayout_Ohwi}};
}

inline Names<WNNGruWeightLayout> namesOf(WNNGruWeightLayout) {
    return {{"zrn", WNNGruWeightLayout_Zrn}, {"rzn", WNNGruWeightLayout_Rzn}};
}

inline Names<WNNRecurrentNetworkActivation> namesOf(WNNRecurrentNetworkActivation) {
    return {{"relu", WNNRecurrentNetworkActivation_Relu},
            {"sigmoid", WNNRecurrentNetworkActivation_Sigmoid},
            {"tanh", WNNRecurrentNetworkActivation_Tanh}};
}

inline Names<WNNRecurrentNetworkDirection> namesOf(WNNRecurrentNetworkDirection) {
    return {{"forward", WNNRecurrentNetworkDirection_Forward},
            {"backward", WNNRecurrentNetworkDirection_Backward},
            {"both", WNNRecurrentNetworkDirection_Both}};
}

inline Names<WNNLstmWeightLayout> namesOf(WNNLstmWeightLayout) {
    return {{"iofg", WNNLstmWeightLayout_Iofg}, {"ifgo", WNNLstmWeightLayout_Ifgo}};
}

inline Names<WNNPaddingMode> namesOf(WNNPaddingMode) {
    return {{"constant", WNNPaddingMode_Constant},
            {"edge", WNNPaddingMode_Edge},
            {"reflection", WNNPaddingMode_Reflection}};
}

inline Names<WNNRoundingType> namesOf(WNNRoundingType) {
    return {{"floor", WNNRoundingType_Floor}, {"ceil", WNNRoundingType_Ceil}};
}

inline Names<WNNInterpolationMode> namesOf(WNNInterpolationMode) {
    return {{"nearest-neighbor", WNNInterpolationMode_NearestNeighbor},
            {"linear", WNNInterpolationMode_Linear}};
}

// Reads the arguments of one call, and owns the arrays that it makes for them.
class Reader {
  public:
    Reader(const Operands &operands, const Json &options) : operands(operands), options(options) {}

    template <class T> T convert(const Json &json) {
        if constexpr (std::is_same_v<T, WNNOperand>) {
            const auto found = operands.find(json.at("operand"));
            if (found == operands.end()) throw Failure("there is no operand " + json["operand"].dump());
            return found->second.get();
        } else if constexpr (std::is_same_v<T, WNNStringView>) {
            return view(json.get_ref<const std::string &>());
        } else if constexpr (std::is_same_v<T, WNNNumber>) {
            if (!json.is_object()) return WNN_DOUBLE(parseFloat(json));
            const std::string digits = json.at("bigint");
            return digits[0] == '-' ? WNN_INT64(std::stoll(digits)) : WNN_UINT64(std::stoull(digits));
        } else if constexpr (std::is_same_v<T, WNNOperandDataType>) {
            return DataType::named(json).value;
        } else if constexpr (std::is_enum_v<T>) {
            const auto names = namesOf(T{});
            const auto found = names.find(json);
            if (found == names.end()) throw Failure(json.dump() + " is no value of its enum");
            return found->second;
        } else if constexpr (std::is_floating_point_v<T>) {
            return T(parseFloat(json));
        } else {
            if (json.is_boolean()) return json.get<bool>();
            const int64_t value = json;
            if (json != value || int64_t(T(value)) != value)
                throw Failure(json.dump() + " does not fit its C type");
            return T(value);
        }
    }

    // Never NULL, which would mean absent rather than empty.
    template <class T> const T *array(const Json &json) {
        const auto items = std::make_shared<std::vector<T>>();
        items->reserve(json.size() + 1);
        for (const Json &item : json) items->push_back(convert<T>(item));
        kept.push_back(items);
        return items->data();
    }

    template <class T> T &make() {
        kept.push_back(std::make_shared<T>());
        return *static_cast<T *>(kept.back().get());
    }

    // Each leaves its field alone if the option is absent.
    template <class T> void read(const char *name, T &field) {
        if (take(name)) field = convert<T>(options[name]);
    }

    template <class T> void read(const char *name, size_t &count, const T *&items) {
        if (!take(name)) return;
        count = options[name].size();
        items = array<T>(options[name]);
    }

    void requireAllRead() const {
        for (const auto &option : options.items()) {
            if (!taken.count(option.key())) throw Failure("there is no option " + option.key());
        }
    }

  private:
    bool take(const char *name) {
        taken.insert(name);
        return options.contains(name);
    }

    const Operands &operands;
    const Json &options;
    std::set<std::string> taken;
    std::vector<std::shared_ptr<void>> kept;
};
