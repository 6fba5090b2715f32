// What webnn.hpp adds: references, conversions and callables. It is built without exceptions.
#include <array>
#include <webnn.hpp>

#include "harness.h"

namespace {

constexpr auto Float32 = wnn::OperandDataType::Float32;
constexpr auto Success = wnn::Status::Success;

wnn::Context sharedContext() {
    wnnContextAddRef(context);
    return wnn::Context::adopt(context);
}

void handles_count_their_references() {
    wnn::Context owner = sharedContext();
    wnn::Tensor first = owner.createTensor({Float32, {256}}), copy = first, moved = std::move(first);
    CHECK(!first && copy.get() == moved.get());
    const wnn::Tensor &same = copy;
    copy = same;
    moved = nullptr;
    CHECK(copy.getByteLength() == 1024 && memory_usage().bufferSize == 1024);
    wnnTensorRelease(copy.detach());
    await_idle(0);
    CHECK(!copy && memory_usage().bufferSize == 0);
}

void views_of_memory_can_be_copied() {
    std::vector<float> numbers(3);
    wnn::MutableBytes bytes = numbers;
    wnn::MutableBytes copy = bytes;
    CHECK(copy.data() == numbers.data() && copy.size() == 12);
}

void options_start_from_the_defaults_and_own_their_contents() {
    wnn::GraphBuilder builder = sharedContext().createGraphBuilder();
    wnn::Operand image = builder.input("image", {Float32, {1, 2, 8, 8}});
    wnn::Conv2dOptions options;
    options.strides = {2, 4};
    options.label = std::string(40, 'c');
    wnn::Operand filter = builder.constant({Float32, {3, 2, 1, 1}}, std::vector<float>(6));
    CHECK(builder.conv2d(image, filter, options).getShape() == wnn::Shape({1, 3, 4, 2}));

    options.groups = 0;
    wnn::Error error = builder.conv2d(image, filter, options).getError();
    CHECK(error.status == wnn::Status::TypeError &&
          error.message.find("[" + options.label + "]") != std::string::npos);
    CHECK(wnn::getLastError().message == error.message);

    CHECK(builder.reduceSum(image).getShape().empty());
    CHECK(builder.reduceSum(image, {std::vector<uint32_t>()}).getShape() == image.getShape());
    CHECK(builder.split(image, wnn::equalParts(4), {3}).getCount() == 4);
    CHECK(builder.concat({image, builder.split(image, {3, 5}, {2}).getOperand(1)}, 2).getShape()[2] == 13);
}

void extensions_are_chained_and_results_are_copied() {
    wnn::ContextRestrictions restrictions;
    restrictions.disabledFeatures = wnn::Features::Subgroups | wnn::Features::ShaderInt64;
    restrictions.maxTensorByteLength = 1 << 20;
    wnn::ContextOptions options;
    options.nextInChain = &restrictions;
    wnn::Context small = wnn::createInstance().createContext(options);

    wnn::Limits limits;
    wnn::AdapterInfo adapter;
    CHECK(small.getLimits(limits) == Success && small.getAdapterInfo(adapter) == Success);
    small = nullptr;
    CHECK(limits.maxTensorByteLength == 1 << 20 &&
          (limits.features & restrictions.disabledFeatures) == wnn::Features::None);
    CHECK(!adapter.name.empty());
}

void fast_paths_are_chosen_and_queried() {
    wnn::ContextRestrictions restrictions;
    restrictions.deviceClass = wnn::DeviceClass::GPU;
    wnn::ContextFastPaths fastPaths;
    CHECK(fastPaths.mode == wnn::FastPathMode::Checked);
    fastPaths.mode = wnn::FastPathMode::Trusted;
    fastPaths.next = &restrictions;
    wnn::ContextOptions options;
    options.nextInChain = &fastPaths;
    wnn::Context trusting = wnn::createInstance().createContext(options);

    wnn::Limits limits;
    wnn::FastPathInfo info;
    CHECK(trusting.checkFastPaths() == Success && trusting.getLimits(limits) == Success);
    CHECK(trusting.getFastPathInfo(wnn::FastPath::NativeFloat16, info) == Success);
    bool hasFloat16 = (limits.features & wnn::Features::ShaderF16) != wnn::Features::None;
    CHECK(info.state == (hasFloat16 ? wnn::FastPathState::InUse : wnn::FastPathState::Unavailable));
}

void futures_take_callables_and_free_them() {
    wnn::Context owner = sharedContext();
    wnn::GraphBuilder builder = owner.createGraphBuilder();
    wnn::Operand y =
        builder.clamp(builder.input("x", {wnn::OperandDataType::Int64, {2}}), {-1, INT64_MAX - 1});
    wnn::Graph graph;
    auto token = std::make_shared<int>();
    auto built = [&graph, token](wnn::Status, wnn::Graph result, const std::string &) {
        graph = std::move(result);
    };
    std::array<wnn::FutureWaitInfo, 1> waits{
        {{builder.buildAsync({{"y", y}}, {}, wnn::CallbackMode::WaitAnyOnly, built)}}};
    wnnInstanceAddRef(instance);
    CHECK(wnn::Instance::adopt(instance).waitAny(waits, WNN_TIMEOUT_INFINITE) == Success &&
          waits[0].completed);
    CHECK(builder.buildAsync({}, {}, wnn::CallbackMode::Undefined, built).id == 0 && token.use_count() == 2);
    CHECK(wnn::getLastError().status == wnn::Status::TypeError);

    wnn::TensorDescriptor descriptor{y.getDataType(), y.getShape(), true, true};
    wnn::Tensor in = owner.createTensor(descriptor), out = owner.createTensor(descriptor);
    int64_t data[] = {-5, INT64_MAX};
    wnn::CommandEncoder encoder = owner.createCommandEncoder();
    encoder.dispatch(graph, {{"x", in}}, {{"y", out}});
    wnn::SubmitDescriptor work;
    work.commandBuffers = {encoder.finish()};
    CHECK(owner.writeTensor(in, data) == Success && owner.getQueue(0).submit(work) == Success);
    CHECK(owner.readTensor(out, {data, sizeof data}) == Success && data[0] == -1 && data[1] == INT64_MAX - 1);
}

} // namespace

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(handles_count_their_references),
        TEST(views_of_memory_can_be_copied),
        TEST(options_start_from_the_defaults_and_own_their_contents),
        TEST(extensions_are_chained_and_results_are_copied),
        TEST(fast_paths_are_chosen_and_queried),
        TEST(futures_take_callables_and_free_them),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
