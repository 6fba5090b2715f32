#include "webgpu.hpp"

#include <atomic>
#include <chrono>

namespace {

// Objects, requests and replies are numbered across all devices, from 1.
uint64_t nextNumber() {
    static std::atomic<uint64_t> last;
    return ++last;
}

const std::string disconnected = "the JavaScript thread has ended";

// WebNN has no textures, profiles or debug groups, so the library has no occasion to call these entries.
template <class Result, class... Arguments> void fillUnused(Result (*&entry)(Arguments...)) {
    entry = [](Arguments...) { return Result(); };
}

} // namespace

// What the library holds as a pointer to an object of WebGPU.
struct SharedDevice::Object {
    const std::shared_ptr<SharedDevice> device;
    const uint64_t id = nextNumber();
    std::atomic<uint32_t> references = 1;
    std::shared_ptr<js::Bytes> mapped = nullptr;
};

// What JavaScript passes to reply().
struct SharedDevice::Request : js::Resource {
    Request(std::shared_ptr<SharedDevice> device, uint64_t id) : device(std::move(device)), id(id) {}

    friend napi_value make(napi_env env, const Request &request) {
        return js::wrap(env, std::make_unique<Request>(request));
    }

    const std::shared_ptr<SharedDevice> device;
    const uint64_t id;
    // Receives the bytes of a mapping.
    std::shared_ptr<js::Bytes> mapped;
};

// The entries of WNNWebGPUFunctions.
struct SharedDevice::Table {
    static Object &of(void *object) { return *static_cast<Object *>(object); }
    static uint64_t id(void *object) { return of(object).id; }

    template <class... Arguments> static Command command(const char *name, Arguments... arguments) {
        return [name, ... arguments = std::move(arguments)](napi_env env) {
            using js::make;
            return js::array(env, {make(env, name), make(env, arguments)...});
        };
    }

    // Sends a command to the device of `object`.
    template <class... Arguments> static void send(void *object, const char *name, Arguments... arguments) {
        of(object).device->send(command(name, std::move(arguments)...), 0);
    }

    // Like send(), for a command whose first argument names the object that it creates.
    template <class... Arguments>
    static void *create(void *parent, const char *name, Arguments... arguments) {
        auto *object = new Object{of(parent).device};
        send(parent, name, object->id, std::move(arguments)...);
        return object;
    }

    static void addRef(WNNWebGPUObjectType, void *object) { of(object).references++; }

    static void release(WNNWebGPUObjectType type, void *object) {
        if (--of(object).references > 0) return;
        send(object, type == WNNWebGPUObjectType_Buffer ? "destroyBuffer" : "release", id(object));
        delete &of(object);
    }

    static void *createBuffer(void *device, WNNStringView label, uint64_t size, uint64_t usage) {
        return create(device, "createBuffer", text(label), size, usage);
    }

    static void *createComputePipeline(void *device, WNNStringView label, WNNStringView wgsl, size_t count,
                                       const WNNWebGPUBindingType *types) {
        return create(device, "createComputePipeline", text(label), text(wgsl),
                      std::vector(types, types + count));
    }

    static void *createBindGroup(void *device, void *pipeline, size_t count,
                                 const WNNWebGPUBinding *bindings) {
        std::vector<std::vector<uint64_t>> ranges;
        for (const WNNWebGPUBinding &binding : std::span(bindings, count)) {
            ranges.push_back({id(binding.buffer), binding.offset, binding.size});
        }
        return create(device, "createBindGroup", id(pipeline), std::move(ranges));
    }

    static void *createCommandEncoder(void *device) { return create(device, "createCommandEncoder"); }

    static void *beginComputePass(void *encoder, void *, uint32_t) {
        return create(encoder, "beginComputePass", id(encoder));
    }

    static void dispatch(void *pass, void *pipeline, void *bindGroup, uint32_t x, uint32_t y, uint32_t z) {
        send(pass, "dispatch", id(pass), id(pipeline), id(bindGroup), x, y, z);
    }

    static void endComputePass(void *pass) { send(pass, "endComputePass", id(pass)); }

    static void copyBufferToBuffer(void *encoder, void *source, uint64_t sourceOffset, void *target,
                                   uint64_t targetOffset, uint64_t size) {
        send(encoder, "copyBufferToBuffer", id(encoder), id(source), sourceOffset, id(target), targetOffset,
             size);
    }

    static void clearBuffer(void *encoder, void *buffer, uint64_t offset, uint64_t size) {
        send(encoder, "clearBuffer", id(encoder), id(buffer), offset, size);
    }

    static void *finish(void *encoder) { return create(encoder, "finish", id(encoder)); }

    static void writeBuffer(void *device, void *buffer, uint64_t offset, const void *data, size_t size) {
        const auto *bytes = static_cast<const uint8_t *>(data);
        send(device, "writeBuffer", id(buffer), offset, js::Bytes(bytes, bytes + size));
    }

    static void submit(void *device, void *commands) { send(device, "submit", id(commands)); }

    static void onSubmittedWorkDone(void *device, WNNWebGPUReply *reply) {
        send(device, "onSubmittedWorkDone", of(device).device->request(reply));
    }

    static void mapAsync(void *buffer, size_t size, WNNWebGPUReply *reply) {
        Object &object = of(buffer);
        Request request = object.device->request(reply);
        request.mapped = object.mapped = std::make_shared<js::Bytes>();
        send(buffer, "read", request, object.id, size);
    }

    static const void *getMappedRange(void *buffer, size_t size) {
        const auto &mapped = of(buffer).mapped;
        return mapped && mapped->size() >= size ? mapped->data() : nullptr;
    }

    static void unmap(void *buffer) { of(buffer).mapped.reset(); }

    static void pushErrorScope(void *device, WNNWebGPUErrorFilter filter) {
        of(device).device->send(command("pushErrorScope", filter), 1);
    }

    static void popErrorScope(void *object, WNNWebGPUReply *reply) {
        SharedDevice &device = *of(object).device;
        device.send(command("popErrorScope", device.request(reply)), -1);
    }

    static void processEvents(void *instance) { of(instance).device->awaitReply(); }

    static WNNWebGPUFunctions functions() {
        WNNWebGPUFunctions table = WNN_WEBGPU_FUNCTIONS_INIT;
        table.addRef = addRef;
        table.release = release;
        table.createBuffer = createBuffer;
        table.createComputePipeline = createComputePipeline;
        table.createBindGroup = createBindGroup;
        table.createCommandEncoder = createCommandEncoder;
        table.beginComputePass = beginComputePass;
        table.dispatch = dispatch;
        table.endComputePass = endComputePass;
        table.copyBufferToBuffer = copyBufferToBuffer;
        table.clearBuffer = clearBuffer;
        table.finish = finish;
        table.writeBuffer = writeBuffer;
        table.submit = submit;
        table.onSubmittedWorkDone = onSubmittedWorkDone;
        table.mapAsync = mapAsync;
        table.getMappedRange = getMappedRange;
        table.unmap = unmap;
        table.pushErrorScope = pushErrorScope;
        table.popErrorScope = popErrorScope;
        table.processEvents = processEvents;
        fillUnused(table.createTextureView);
        fillUnused(table.copyBufferToTexture);
        fillUnused(table.createQuerySet);
        fillUnused(table.resolveQuerySet);
        fillUnused(table.pushDebugGroup);
        fillUnused(table.popDebugGroup);
        return table;
    }
};

WNNContext SharedDevice::createContext(WNNInstance instance, WNNWebGPUDeviceDescriptor descriptor,
                                       const WNNContextOptions &options) {
    const WNNWebGPUFunctions functions = Table::functions();
    WNNWebGPUFastPaths fastPaths = WNN_WEBGPU_FAST_PATHS_INIT;
    descriptor.nextInChain = &fastPaths.chain;
    descriptor.functions = &functions;
    descriptor.device = descriptor.instance = new Object{shared_from_this()};
    descriptor.threadSafe = WNN_TRUE;
    WNNContext context = wnnInstanceCreateWebGPUContext(instance, &descriptor, &options);
    Table::release(WNNWebGPUObjectType_Device, descriptor.device);
    return context;
}

void SharedDevice::send(Command command, int scopeChange) {
    // Posting under the lock keeps the batches of different threads in order.
    const std::lock_guard lock(mutex);
    batch.push_back(std::move(command));
    openScopes += scopeChange;
    if (openScopes > 0) return;
    execute.call([commands = std::exchange(batch, {})](napi_env env) {
        std::vector<napi_value> values;
        for (const Command &make : commands) values.push_back(make(env));
        return std::vector{js::array(env, values)};
    });
}

SharedDevice::Request SharedDevice::request(WNNWebGPUReply *reply) {
    const uint64_t id = nextNumber();
    std::unique_lock lock(mutex);
    awaited.emplace(id, reply);
    if (isDisconnected) {
        lock.unlock();
        complete(id, &disconnected);
    }
    return {shared_from_this(), id};
}

napi_value SharedDevice::fill(const js::Call &call) {
    const std::span<uint8_t> bytes = call[1].bytes();
    if (const auto &mapped = call[0].as<Request>().mapped) mapped->assign(bytes.begin(), bytes.end());
    return nullptr;
}

napi_value SharedDevice::reply(const js::Call &call) {
    const Request &request = call[0].as<Request>();
    const bool hasFailed = !call[1].isUndefined();
    const std::string failure = hasFailed ? call[1].string() : "";
    request.device->complete(request.id, hasFailed ? &failure : nullptr);
    call[0].release();
    return nullptr;
}

void SharedDevice::complete(uint64_t id, const std::string *failure) {
    std::unique_lock lock(mutex);
    const auto found = awaited.find(id);
    if (found == awaited.end()) return;
    WNNWebGPUReply *reply = found->second;
    awaited.erase(found);

    lock.unlock();
    reply->complete(reply, failure != nullptr, failure ? view(*failure) : view(""));
    lock.lock();
    latestReply = id;
    replied.notify_all();
}

void SharedDevice::disconnect() {
    std::unique_lock lock(mutex);
    isDisconnected = true;
    const auto unanswered = awaited;
    lock.unlock();
    for (const auto &entry : unanswered) complete(entry.first, &disconnected);
}

// The library asks for events in a loop while it waits. It sleeps here until a reply has come since it last
// asked, or until it is time to check whether it should give up.
void SharedDevice::awaitReply() {
    static thread_local uint64_t seen = 0;
    std::unique_lock lock(mutex);
    replied.wait_for(lock, std::chrono::milliseconds(20), [this] { return latestReply != seen; });
    seen = latestReply;
}
