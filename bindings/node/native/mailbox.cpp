#include "mailbox.hpp"

namespace {

// Without an environment, the queue is being discarded.
void runTask(napi_env env, napi_value, void *, void *data) noexcept {
    const std::unique_ptr<Mailbox::Task> task(static_cast<Mailbox::Task *>(data));
    try {
        if (env) (*task)(env);
    } catch (...) {
        // The thread is being terminated, or Node is about to report a pending exception.
    }
}

} // namespace

Mailbox::Mailbox(napi_env env) {
    js::check(napi_create_threadsafe_function(env, nullptr, nullptr, js::make(env, "libwebnn"), 0, 1, nullptr,
                                              nullptr, nullptr, runTask, &queue));
    js::check(napi_unref_threadsafe_function(env, queue));
}

void Mailbox::post(Task task) {
    // Dropping a task may post another, so that must not happen under the lock.
    auto owned = std::make_unique<Task>(std::move(task));
    const std::lock_guard lock(mutex);
    if (queue && napi_call_threadsafe_function(queue, owned.get(), napi_tsfn_nonblocking) == napi_ok) {
        owned.release();
    }
}

void Mailbox::close() {
    const std::lock_guard lock(mutex);
    if (queue) napi_release_threadsafe_function(std::exchange(queue, nullptr), napi_tsfn_abort);
}

void Mailbox::changeHolds(napi_env env, int change) {
    holds += change;
    if (!queue) return;
    js::check(holds > 0 ? napi_ref_threadsafe_function(env, queue)
                        : napi_unref_threadsafe_function(env, queue));
}

Reference::Reference(std::shared_ptr<Mailbox> mailbox, js::Value value, Process process)
    : mailbox(std::move(mailbox)), holds(process == Process::StaysAlive ? 1 : 0) {
    js::check(napi_create_reference(value.env, value.raw, 1, &reference));
    this->mailbox->changeHolds(value.env, holds);
}

Reference::~Reference() {
    mailbox->post([mailbox = mailbox, reference = reference, holds = holds](napi_env env) {
        napi_delete_reference(env, reference);
        mailbox->changeHolds(env, -holds);
    });
}

js::Value Reference::value(napi_env env) const {
    napi_value raw = nullptr;
    js::check(napi_get_reference_value(env, reference, &raw));
    return {env, raw};
}

void Callback::call(std::function<std::vector<napi_value>(napi_env)> makeArguments) const {
    function->mailbox->post([function = function, makeArguments = std::move(makeArguments)](napi_env env) {
        function->value(env).call(makeArguments(env));
    });
}

void Callback::fail(Failure failure) const {
    call([failure = std::move(failure)](napi_env env) { return std::vector{js::make(env, failure)}; });
}

void Callback::succeed(std::function<napi_value(napi_env)> makeResult) const {
    call([makeResult = std::move(makeResult)](napi_env env) {
        return std::vector{js::undefined(env), makeResult(env)};
    });
}
