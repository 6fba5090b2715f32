// Tensors: their creation, their transfers and their end.

#include <algorithm>

#include "reader.hpp"

namespace {

// A descriptor that can go to the timeline, with what it points to.
template <class Descriptor> struct Described {
    Described(js::Value value, Descriptor defaults) : descriptor(defaults) {
        reader.readDescriptor(value, descriptor);
    }

    Reader reader;
    Descriptor descriptor;
};

std::shared_ptr<const js::Bytes> copy(js::Value array) {
    const std::span<uint8_t> bytes = array.bytes();
    return std::make_shared<js::Bytes>(bytes.begin(), bytes.end());
}

// Answers `callback` with the tensor that `make` gives on the timeline of `context`.
napi_value allocate(js::Value context, js::Value callback, std::function<WNNTensor(WNNContext)> make) {
    const auto timeline = context.as<Context>().timeline;
    const Callback answer = Addon::of(context.env).answer(callback);
    timeline->enqueue(answer, [timeline, answer, make = std::move(make)](WNNContext handle) {
        const Tensor tensor(timeline, timeline->adopt(make(handle), wnnTensorRelease));
        answer.succeed([tensor](napi_env env) {
            return js::wrap(env, std::make_unique<Tensor>(tensor),
                            wnnTensorGetByteLength(tensor.handle.get()));
        });
    });
    return nullptr;
}

napi_value create(const js::Call &call) {
    Described given(call[1], WNN_TENSOR_DESCRIPTOR_INIT);
    given.reader.read(call[1]["readable"], given.descriptor.readable);
    given.reader.read(call[1]["writable"], given.descriptor.writable);
    return allocate(call[0], call[2], [given](WNNContext context) {
        return wnnContextCreateTensor(context, &given.descriptor);
    });
}

napi_value createConstant(const js::Call &call) {
    const Described given(call[1], WNN_CONSTANT_TENSOR_DESCRIPTOR_INIT);
    return allocate(call[0], call[3], [given, data = copy(call[2])](WNNContext context) {
        return wnnContextCreateConstantTensor(context, &given.descriptor, data->data(), data->size());
    });
}

napi_value write(const js::Call &call) {
    const Tensor &tensor = call[0].as<Tensor>();
    tensor.timeline->enqueue([handle = tensor.handle, data = copy(call[1])](WNNContext context) {
        require(wnnContextWriteTensor(context, handle.get(), data->data(), data->size()));
    });
    return nullptr;
}

// The library's thread fills the array, which no script can reach until the answer.
struct PendingRead {
    std::span<uint8_t> target;
    std::shared_ptr<Reference> array;
    Callback answer;
};

void onRead(WNNStatus status, const void *data, size_t size, WNNStringView message, void *userdata, void *) {
    const auto pending = takeOver<PendingRead>(userdata);
    if (status != WNNStatus_Success) return pending->answer.fail({status, text(message)});
    std::copy_n(static_cast<const uint8_t *>(data), std::min(size, pending->target.size()),
                pending->target.data());
    pending->answer.succeed(js::undefined);
}

napi_value read(const js::Call &call) {
    const Addon &addon = Addon::of(call.env);
    const Tensor &tensor = call[0].as<Tensor>();
    const auto array = std::make_shared<Reference>(addon.mailbox, call[1], Reference::Process::MayExit);
    const PendingRead pending{call[1].bytes(), array, addon.answer(call[2])};
    tensor.timeline->enqueue(pending.answer, [handle = tensor.handle, pending](WNNContext context) {
        wnnContextReadTensorAsync(context, handle.get(), spontaneous<WNNReadCallbackInfo>(onRead, pending));
    });
    return nullptr;
}

napi_value destroy(const js::Call &call) {
    const Tensor &tensor = call[0].as<Tensor>();
    tensor.timeline->enqueue([handle = tensor.handle](WNNContext) { wnnTensorDestroy(handle.get()); });
    call[0].release();
    return nullptr;
}

} // namespace

std::span<const js::Export> tensorExports() {
    static constexpr js::Export exports[] = {
        {"create", create},   {"createConstant", createConstant}, {"write", write}, {"read", read},
        {"destroy", destroy},
    };
    return exports;
}
