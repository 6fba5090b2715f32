// A GPUDevice of JavaScript's, as a WebGPU host of the library.
//
// The library's threads call the host, but only the JavaScript thread may call the device. So each call
// becomes a command for src/webgpu.ts, and returns at once with an object that is only a number. The commands
// of an error scope travel as one batch, so that no script runs while that scope is open on the device.

#pragma once

#include <condition_variable>
#include <unordered_map>

#include "mailbox.hpp"

class SharedDevice : public std::enable_shared_from_this<SharedDevice> {
  public:
    // `execute` receives each batch.
    explicit SharedDevice(Callback execute) : execute(std::move(execute)) {}

    // `descriptor` has the device's limits and features.
    WNNContext createContext(WNNInstance instance, WNNWebGPUDeviceDescriptor descriptor,
                             const WNNContextOptions &options);

    // Fails all that awaits a reply, now and later, since JavaScript will not run again.
    void disconnect();

    // The exports by which JavaScript answers a command.
    static napi_value fill(const js::Call &call);
    static napi_value reply(const js::Call &call);

  private:
    struct Object;
    struct Request;
    struct Table;
    using Command = std::function<napi_value(napi_env)>;

    void send(Command command, int scopeChange);
    Request request(WNNWebGPUReply *reply);
    void complete(uint64_t id, const std::string *failure);
    void awaitReply();

    const Callback execute;
    std::mutex mutex;
    std::vector<Command> batch;
    int openScopes = 0;
    std::unordered_map<uint64_t, WNNWebGPUReply *> awaited;
    bool isDisconnected = false;
    std::condition_variable replied;
    uint64_t latestReply = 0;
};
