// The specification's context timeline: a thread that makes, in order, every call of a context that may
// wait for its device. That includes releases.

#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "mailbox.hpp"

class Timeline : public std::enable_shared_from_this<Timeline> {
  public:
    using Job = std::function<void(WNNContext)>;

    // Starts the thread. It calls `open` for its context, which is null after a failure, and `onEnd` last.
    void start(std::function<Shared<WNNContext>()> open, std::function<void()> onEnd);

    // Work that nobody awaits. If it throws, the context is lost, so that no later read gives wrong data.
    void enqueue(Job job);
    // Work that either has `answer` called, or throws.
    void enqueue(const Callback &answer, Job job);

    // Like own(), but the release happens on the timeline.
    template <class Handle> Shared<Handle> adopt(Handle handle, void (*release)(Handle)) {
        return {handle, [self = shared_from_this(), owner = own(handle, release)](Handle) mutable {
                    self->enqueue([owner = std::move(owner)](WNNContext) {});
                }};
    }

    // Has the thread drop the jobs that have not started, destroy the context, and end.
    void close();
    void join() { thread.join(); }

  private:
    void run(WNNContext context);
    // The next job, or nothing once the timeline is closed.
    std::optional<Job> next();
    void dropJobs();

    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Job> jobs;
    bool isClosed = false;
    // From then on no release can wait, so a job is dropped by whoever enqueues it.
    bool isDestroyed = false;
    std::thread thread;
};
