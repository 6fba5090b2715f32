#include "fallback.hpp"

namespace provider {

Fallback::Fallback(const Partition &partition, const Feeds &feeds) : outputs_(partition.outputs) {
    // A process has one environment, so this only takes a reference to the host's.
    OrtEnv *environment = nullptr;
    Ort::ThrowOnError(Ort::GetApi().CreateEnv(ORT_LOGGING_LEVEL_WARNING, NAME, &environment));
    environment_ = Ort::Env(environment);

    std::string file = partition.file(feeds);
    for (const auto &weight : partition.weights) file += weight->graphField;
    Ort::SessionOptions options;
    // The outer session logs its failures, and needs the cores between its runs.
    options.SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
    options.AddConfigEntry("session.force_spinning_stop", "1");
    session_ = Ort::Session(environment_, file.data(), file.size(), options);
}

void Fallback::run(const Feeds &feeds, Ort::KernelContext &context) {
    const Ort::MemoryInfo memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
    std::vector<const char *> inputNames, outputNames;
    std::vector<Ort::Value> inputs;
    for (const Feed &feed : feeds.list) {
        inputNames.push_back(feed.name.c_str());
        inputs.push_back(Ort::Value::CreateTensor(memory, const_cast<char *>(feed.contents.data()),
                                                  feed.contents.size(), feed.shape.data(), feed.shape.size(),
                                                  feed.type));
    }
    for (const std::string &name : outputs_) outputNames.push_back(name.c_str());
    const std::vector<Ort::Value> results =
        session_.Run(Ort::RunOptions(), inputNames.data(), inputs.data(), inputs.size(), outputNames.data(),
                     outputNames.size());
    for (size_t index = 0; index < results.size(); index++) {
        Ort::UnownedValue output =
            context.GetOutput(index, results[index].GetTensorTypeAndShapeInfo().GetShape());
        const std::string_view contents = onnx::contents(results[index].GetConst());
        if (output && !contents.empty())
            contents.copy(static_cast<char *>(output.GetTensorMutableRawData()), contents.size());
    }
}

} // namespace provider
