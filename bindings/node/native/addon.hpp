// What the addon keeps for one JavaScript thread, and the resources that it hands to JavaScript.
// src/native.ts declares the exports and says what they do.

#pragma once

#include <map>

#include "timeline.hpp"
#include "webgpu.hpp"

class Addon {
  public:
    static Addon &of(napi_env env);
    explicit Addon(napi_env env);

    // The callback of a pending promise.
    Callback answer(js::Value function) const { return {mailbox, function, Reference::Process::StaysAlive}; }
    // The callback of an event that may never come.
    Callback listener(js::Value function) const { return {mailbox, function, Reference::Process::MayExit}; }

    using Open = std::function<Shared<WNNContext>(WNNInstance, const std::shared_ptr<Timeline> &)>;
    // `device` is the one that `open` will use, unless the library opens its own.
    void startTimeline(Open open, std::shared_ptr<SharedDevice> device);

    // Ends all threads, ours and the library's. One that still ran in a driver while the process exits would
    // crash.
    void shutDown();

    const std::shared_ptr<Mailbox> mailbox;

  private:
    Shared<WNNInstance> instance;
    std::map<std::shared_ptr<Timeline>, std::shared_ptr<SharedDevice>> running;
};

// A context, or a handle that came from one.
template <class Handle> struct OnTimeline : js::Resource {
    OnTimeline(std::shared_ptr<Timeline> timeline, Shared<Handle> handle)
        : timeline(std::move(timeline)), handle(std::move(handle)) {}

    const std::shared_ptr<Timeline> timeline;
    const Shared<Handle> handle;
};

struct Context : OnTimeline<WNNContext> {
    using OnTimeline::OnTimeline;
    ~Context() override { timeline->close(); }
};

using Builder = OnTimeline<WNNGraphBuilder>;
using Graph = OnTimeline<WNNGraph>;
using Tensor = OnTimeline<WNNTensor>;

struct Operand : js::Resource {
    explicit Operand(Shared<WNNOperand> handle) : handle(std::move(handle)) {}

    const Shared<WNNOperand> handle;
};

// Makes the callback info of a future whose callback takes over `state` from its first userdata.
template <class Info, class State> Info spontaneous(decltype(Info::callback) callback, State state) {
    return {nullptr, WNNCallbackMode_AllowSpontaneous, callback, new State(std::move(state)), nullptr};
}

template <class State> std::unique_ptr<State> takeOver(void *userdata) {
    return std::unique_ptr<State>(static_cast<State *>(userdata));
}

// An array of `[name, state]` from JavaScript, in a form that can go to the timeline.
template <class Resource> class NamedHandles {
  public:
    explicit NamedHandles(js::Value list) {
        for (const js::Value &entry : list.items()) {
            const js::Value handle = entry["1"]["handle"];
            entries.emplace_back(entry["0"].string(), handle.as<Resource>().handle);
        }
    }

    template <class Named> std::vector<Named> as() const {
        std::vector<Named> named;
        for (const auto &[name, handle] : entries) named.push_back({nullptr, view(name), handle.get()});
        return named;
    }

  private:
    std::vector<std::pair<std::string, std::remove_const_t<decltype(Resource::handle)>>> entries;
};

std::span<const js::Export> builderExports();
std::span<const js::Export> contextExports();
std::span<const js::Export> operatorExports();
std::span<const js::Export> tensorExports();
