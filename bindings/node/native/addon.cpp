#include "addon.hpp"

#include <set>

Addon &Addon::of(napi_env env) {
    void *data = nullptr;
    js::check(napi_get_instance_data(env, &data));
    return *static_cast<Addon *>(data);
}

Addon::Addon(napi_env env) : mailbox(std::make_shared<Mailbox>(env)) {
    WNNInstanceDescriptor descriptor = WNN_INSTANCE_DESCRIPTOR_INIT;
    descriptor.quietErrors = WNN_TRUE;
    instance = own(wnnCreateInstance(&descriptor), wnnInstanceRelease);
}

void Addon::startTimeline(Open open, std::shared_ptr<SharedDevice> device) {
    const auto timeline = std::make_shared<Timeline>();
    const auto forget = [timeline](napi_env env) {
        if (of(env).running.erase(timeline)) timeline->join();
    };
    running.emplace(timeline, std::move(device));
    try {
        timeline->start(
            [open = std::move(open), timeline, from = instance.get()] { return open(from, timeline); },
            [forget, mailbox = mailbox] { mailbox->post(forget); });
    } catch (...) {
        running.erase(timeline);
        throw;
    }
}

void Addon::shutDown() {
    mailbox->close();
    for (const auto &[timeline, device] : running) {
        timeline->close();
        if (device) device->disconnect();
    }
    for (const auto &[timeline, device] : running) timeline->join();
    running.clear();
    instance.reset();
}

namespace {

napi_value release(const js::Call &call) {
    call[0].release();
    return nullptr;
}

constexpr js::Export lifetimeExports[] = {{"release", release}};

// process.exit() skips the cleanup hooks of the main thread. But exit() destroys that thread's variables, and
// does so before it runs the handlers by which a driver tears itself down.
struct LiveAddons {
    ~LiveAddons() {
        for (Addon *addon : all) addon->shutDown();
    }

    std::set<Addon *> all;
};

thread_local LiveAddons liveAddons;

void onCleanup(void *data) {
    auto *addon = static_cast<Addon *>(data);
    liveAddons.all.erase(addon);
    addon->shutDown();
}

napi_value initialize(napi_env env) {
    auto owned = std::make_unique<Addon>(env);
    const auto discard = [](napi_env, void *data, void *) { delete static_cast<Addon *>(data); };
    js::check(napi_set_instance_data(env, owned.get(), discard, nullptr));
    Addon *addon = owned.release();
    // Hooks run last to first, so this one runs while the mailbox's queue still exists.
    js::check(napi_add_env_cleanup_hook(env, onCleanup, addon));
    liveAddons.all.insert(addon);
    return js::object(env, {{"builder", js::methods(env, builderExports())},
                            {"context", js::methods(env, contextExports())},
                            {"lifetime", js::methods(env, lifetimeExports)},
                            {"operators", js::methods(env, operatorExports())},
                            {"tensor", js::methods(env, tensorExports())}});
}

} // namespace

NAPI_MODULE_INIT() {
    try {
        return initialize(env);
    } catch (...) {
        napi_throw_error(env, nullptr, Failure::current().message.c_str());
        return exports;
    }
}
