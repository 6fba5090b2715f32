// What ONNX Runtime calls to run a fused node. It builds graphs as runs need them, and any thread may run it.
#pragma once

#include <deque>

#include "device.hpp"
#include "dispatcher.hpp"

namespace provider {

class Kernel : public OrtNodeComputeInfo {
  public:
    Kernel(std::shared_ptr<const Partition> partition, std::shared_ptr<Device> device, const Options &options,
           const OrtLogger *logger);

  private:
    struct Program;

    void run(Ort::KernelContext context);
    void runProgram(Program &program, const Feeds &feeds, Ort::KernelContext &context);
    std::shared_ptr<Program> programFor(const std::shared_ptr<const Partition> &partition,
                                        const Feeds &feeds);
    wnn::RunPlan prepare(Program &program, const Feeds &feeds);
    void settle(const Partition &partition, const wnn::RunPlan &plan);

    const std::shared_ptr<Device> device_;
    const Options options_;
    const OrtLogger *const logger_;
    Dispatcher dispatcher_;

    /// Guards the members below. It is not held during a build or a run.
    std::mutex mutex_;
    std::shared_ptr<const Partition> partition_;
    /// The latest to be made is the first.
    std::deque<std::shared_ptr<Program>> programs_;
    /// Once a partition with fixed shapes is built, this serves every run, and the host's weights are let go.
    wnn::RunPlan onlyPlan_;
};

} // namespace provider
