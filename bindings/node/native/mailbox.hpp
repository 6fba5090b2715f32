// How other threads reach the JavaScript thread. None of them ever waits for it.

#pragma once

#include <functional>
#include <mutex>

#include "js.hpp"

class Mailbox {
  public:
    using Task = std::function<void(napi_env)>;

    explicit Mailbox(napi_env env);

    // Wakes the event loop to run `task`, from any thread. Once the mailbox is closed, it drops the task.
    void post(Task task);
    void close();
    // Counts the reasons for the process to stay alive, on the JavaScript thread.
    void changeHolds(napi_env env, int change);

  private:
    std::mutex mutex;
    napi_threadsafe_function queue = nullptr;
    int holds = 0;
};

// Keeps a JavaScript value from being collected. It is made on the JavaScript thread, and dropped on any.
class Reference {
  public:
    enum class Process { MayExit, StaysAlive };

    Reference(std::shared_ptr<Mailbox> mailbox, js::Value value, Process process);
    Reference(const Reference &) = delete;
    ~Reference();

    js::Value value(napi_env env) const;

    const std::shared_ptr<Mailbox> mailbox;

  private:
    napi_ref reference = nullptr;
    const int holds;
};

// A JavaScript function that any thread may call.
class Callback {
  public:
    Callback(std::shared_ptr<Mailbox> mailbox, js::Value function, Reference::Process process)
        : function(std::make_shared<Reference>(std::move(mailbox), function, process)) {}

    // `makeArguments` runs on the JavaScript thread.
    void call(std::function<std::vector<napi_value>(napi_env)> makeArguments) const;

    // These two follow Node's convention: the error comes first, then the result.
    void fail(Failure failure) const;
    void succeed(std::function<napi_value(napi_env)> makeResult) const;

  private:
    std::shared_ptr<Reference> function;
};
