#include "kernel.hpp"

#include "fallback.hpp"
#include "fork.hpp"

namespace provider {
namespace {

/// How many refused sets of shapes a program remembers.
constexpr size_t MAX_REFUSALS = 256;
/// How many forms of feeds a kernel keeps programs for.
constexpr size_t MAX_PROGRAMS = 4;

std::vector<Shape> shapesOf(const Feeds &feeds) {
    std::vector<Shape> shapes;
    for (const Feed &feed : feeds.list) shapes.push_back(feed.shape);
    return shapes;
}

} // namespace

/// The partition as a model, for feeds of one form. ONNX Runtime often cannot infer their ranks before a run.
struct Kernel::Program {
    std::shared_ptr<const Partition> partition;
    std::string form;
    wnn::Session session;

    /// Guards the members below.
    std::mutex mutex;
    uint64_t buildCount = 0;
    /// The shapes that the fallback serves, so that a build which fails is not tried in every run.
    std::set<std::vector<Shape>> refused;
    std::unique_ptr<Fallback> fallback;

    bool hasRefused(const Feeds &feeds) {
        const std::lock_guard lock(mutex);
        return !refused.empty() && refused.count(shapesOf(feeds));
    }

    /// Returns whether it is the first refusal.
    bool noteRefusal(const Feeds &feeds) {
        const std::lock_guard lock(mutex);
        const bool isFirst = refused.empty();
        if (refused.size() == MAX_REFUSALS) refused.erase(refused.begin());
        refused.insert(shapesOf(feeds));
        return isFirst;
    }

    void runOnCpu(const Feeds &feeds, Ort::KernelContext &context) {
        std::unique_lock lock(mutex);
        if (!fallback) fallback = std::make_unique<Fallback>(*partition, feeds);
        lock.unlock();
        fallback->run(feeds, context);
    }
};

Kernel::Kernel(std::shared_ptr<const Partition> partition, std::shared_ptr<Device> device,
               const Options &options, const OrtLogger *logger)
    : OrtNodeComputeInfo{}, device_(std::move(device)), options_(options), logger_(logger),
      dispatcher_(device_->context()), partition_(std::move(partition)) {
    ort_version_supported = ORT_API_VERSION;
    CreateState = [](OrtNodeComputeInfo *, OrtNodeComputeContext *, void **state) -> OrtStatus * {
        *state = nullptr;
        return nullptr;
    };
    ReleaseState = [](OrtNodeComputeInfo *, void *) {};
    Compute = [](OrtNodeComputeInfo *self, void *, OrtKernelContext *context) {
        Kernel &kernel = *static_cast<Kernel *>(self);
        return guarded(kernel.logger_, [&] { kernel.run(Ort::KernelContext(context)); });
    };
}

void Kernel::run(Ort::KernelContext context) {
    refuseAfterFork();
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Partition> partition = partition_;
    const wnn::RunPlan onlyPlan = onlyPlan_;
    lock.unlock();
    try {
        const Feeds feeds = partition->feeds(context);
        onlyPlan ? dispatcher_.run(onlyPlan, feeds, context)
                 : runProgram(*programFor(partition, feeds), feeds, context);
    } catch (const std::exception &error) {
        // At ORT_EP_FAIL, Python moves the session to the CPU for good. One bad input must not cause that.
        const bool isLost = device_->context().getLostReason() != wnn::LostReason::Undefined;
        fail("libwebnn cannot run " + partition->title + ": " + error.what(),
             isLost ? ORT_EP_FAIL : ORT_FAIL);
    }
}

void Kernel::runProgram(Program &program, const Feeds &feeds, Ort::KernelContext &context) {
    if (program.hasRefused(feeds)) return program.runOnCpu(feeds, context);
    std::string refusal;
    try {
        const wnn::RunPlan plan = prepare(program, feeds);
        dispatcher_.run(plan, feeds, context);
        return settle(*program.partition, plan);
    } catch (const Ort::Exception &error) {
        if (!options_.cpuFallback) throw;
        refusal = error.what();
    }
    try {
        program.runOnCpu(feeds, context);
    } catch (const Ort::Exception &error) {
        fail(refusal + "\nNor can the CPU provider: " + error.what());
    }
    const std::string message = program.partition->title + " runs on the CPU at these sizes: " + refusal;
    log(program.noteRefusal(feeds) ? ORT_LOGGING_LEVEL_WARNING : ORT_LOGGING_LEVEL_INFO, message.c_str());
}

std::shared_ptr<Kernel::Program> Kernel::programFor(const std::shared_ptr<const Partition> &partition,
                                                    const Feeds &feeds) {
    const std::lock_guard lock(mutex_);
    for (const auto &program : programs_) {
        if (program->form == feeds.form) return program;
    }

    wnn::BuildScratchBudget budget;
    budget.maxSize = options_.scratchBudget.value_or(0);
    wnn::BuildAlgorithms algorithms;
    algorithms.exactReceptiveFields = options_.exactReceptiveFields;
    if (options_.scratchBudget) algorithms.next = &budget;
    wnn::BuildPrecision precision;
    precision.next = &algorithms;
    precision.precision = options_.precision;
    wnn::BuildOptions build;
    build.label = partition->title;
    build.tuningBudgetNS = uint64_t(options_.tuningSeconds * 1e9);
    build.nextInChain = &precision;
    // With one name for all dimensions, the session takes those that have always been equal for one.
    const wnn::Model model = device_->weights().load(partition->file(feeds, "size"), partition->weights);

    const auto program = std::make_shared<Program>();
    program->partition = partition;
    program->form = feeds.form;
    program->session = checked(device_->context().createSession(model, build));
    if (programs_.size() == MAX_PROGRAMS) programs_.pop_back();
    programs_.push_front(program);
    return program;
}

wnn::RunPlan Kernel::prepare(Program &program, const Feeds &feeds) {
    std::vector<wnn::Feed> list;
    for (const Feed &feed : feeds.list) {
        list.push_back({feed.name, nullptr, deviceShape(feed), feed.contents.data(), feed.contents.size()});
    }
    const wnn::RunPlan plan = checked(program.session.prepare({list}));

    std::unique_lock lock(program.mutex);
    const uint64_t count = program.session.getBuildCount();
    const bool hasBuilt = std::exchange(program.buildCount, count) != count;
    lock.unlock();
    if (hasBuilt) {
        log(ORT_LOGGING_LEVEL_INFO,
            ("built graph " + std::to_string(count) + " of " + program.partition->title).c_str());
        device_->saveCache();
    }
    return plan;
}

void Kernel::settle(const Partition &partition, const wnn::RunPlan &plan) {
    // An input that the graph lacks may have been built in, and the next run may give it another value.
    if (!partition.isFixed || !plan.hasGraph() || plan.getGraph().getInputCount() != partition.inputs.size())
        return;
    const auto bare = std::make_shared<Partition>(partition);
    bare->weights.clear();
    const std::lock_guard lock(mutex_);
    partition_ = bare;
    programs_.clear();
    onlyPlan_ = plan;
}

} // namespace provider
