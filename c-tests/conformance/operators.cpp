// Calls an operator by its name. The parameter types of its function say how to read its arguments.

#include <tuple>

#include "generated.hpp"

namespace {

// Hands out a call's arguments as the parameters of a C function, in order.
class Arguments {
  public:
    Arguments(const Json &list, const Operands &operands)
        : list(list), hasOptions(!list.empty() && list.back().at("name") == "options"),
          reader(operands, hasOptions ? list.back().at("value") : none) {}

    template <class T> T next() {
        using Target = std::remove_const_t<std::remove_pointer_t<T>>;
        if constexpr (std::is_integral_v<T>) {
            // An array is passed as its length, then its items.
            return upcoming().is_array() ? T(upcoming().size()) : reader.convert<T>(take());
        } else if constexpr (!std::is_pointer_v<T> || std::is_same_v<T, WNNOperand>) {
            return reader.convert<T>(take());
        } else if constexpr (std::is_class_v<Target>) {
            return options<Target>();
        } else {
            // A split into equal parts has a count but no sizes.
            return upcoming().is_array() ? reader.array<Target>(take()) : nullptr;
        }
    }

  private:
    // NULL if the call has none, so that both ways to ask for the defaults are tested.
    template <class Options> const Options *options() {
        if (position + hasOptions != list.size()) throw Failure("there are too many arguments");
        if (!hasOptions) return nullptr;
        Options &options = reader.make<Options>();
        readOptions(reader, options);
        reader.requireAllRead();
        return &options;
    }

    const Json &upcoming() const {
        return position + hasOptions < list.size() ? list[position].at("value") : none;
    }

    const Json &take() {
        if (position + hasOptions >= list.size()) throw Failure("there are too few arguments");
        return list[position++].at("value");
    }

    static inline const Json none;
    const Json &list;
    const bool hasOptions;
    Reader reader;
    size_t position = 0;
};

template <class Result, class... Parameters>
Outcome invokeWith(Result (*function)(WNNGraphBuilder, Parameters...), WNNGraphBuilder builder,
                   Arguments &from) {
    // Braces evaluate from left to right, which a call does not promise.
    return Outcome(std::apply(
        function, std::tuple<WNNGraphBuilder, Parameters...>{builder, from.next<Parameters>()...}));
}

template <auto function> Outcome invoke(WNNGraphBuilder builder, Arguments &arguments) {
    return invokeWith(function, builder, arguments);
}

#define ENTRY(name, function) {name, invoke<function>},
constexpr std::pair<const char *, Outcome (*)(WNNGraphBuilder, Arguments &)> operators[] = {
    FOR_EACH_OPERATOR(ENTRY)};

} // namespace

Outcome callOperator(WNNGraphBuilder builder, const Json &call, const Operands &operands) {
    const std::string name = call.at("name");
    Arguments arguments(call.at("arguments"), operands);
    for (const auto &[known, function] : operators) {
        if (name == known) return function(builder, arguments);
    }
    throw Failure("there is no operator " + name);
}

Outcome::Outcome(WNNOperand operand) {
    const auto owned = own(operand, wnnOperandRelease);
    *this = Outcome(wnnOperandGetError(operand));
    if (status == WNNStatus_Success) operands.push_back(owned);
}

Outcome::Outcome(WNNOperandList list) {
    const auto owned = own(list, wnnOperandListRelease);
    *this = Outcome(wnnOperandListGetError(list));
    if (status != WNNStatus_Success) return;
    for (size_t index = 0; index < wnnOperandListGetCount(list); index++) {
        operands.push_back(own(wnnOperandListGetOperand(list, index), wnnOperandRelease));
    }
}

void Outcome::store(const Json &names, Operands &into) const {
    if (status != WNNStatus_Success) throw Failure(message);
    if (names.size() > operands.size()) {
        throw Failure("a call gave " + std::to_string(operands.size()) + " results for " + names.dump());
    }
    for (size_t index = 0; index < names.size(); index++) into[names.at(index)] = operands[index];
}
