#include "timeline.hpp"

void Timeline::start(std::function<Shared<WNNContext>()> open, std::function<void()> onEnd) {
    thread = std::thread([this, open = std::move(open), onEnd = std::move(onEnd)]() mutable {
        // What `open` holds may keep the process alive, so it goes at once.
        const Shared<WNNContext> context = std::exchange(open, nullptr)();
        if (context) {
            run(context.get());
            wnnContextDestroy(context.get());
        }
        dropJobs();
        onEnd();
    });
}

void Timeline::enqueue(Job job) {
    const std::lock_guard lock(mutex);
    if (isDestroyed) return;
    jobs.push_back(std::move(job));
    changed.notify_one();
}

void Timeline::enqueue(const Callback &answer, Job job) {
    enqueue([answer, job = std::move(job)](WNNContext context) {
        try {
            job(context);
        } catch (...) {
            answer.fail(Failure::current());
        }
    });
}

void Timeline::close() {
    const std::lock_guard lock(mutex);
    isClosed = true;
    changed.notify_one();
}

void Timeline::run(WNNContext context) {
    while (const std::optional<Job> job = next()) {
        try {
            (*job)(context);
        } catch (...) {
            wnnContextLose(context, view(Failure::current().message));
        }
    }
}

std::optional<Timeline::Job> Timeline::next() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [this] { return isClosed || !jobs.empty(); });
    if (isClosed) return std::nullopt;
    Job job = std::move(jobs.front());
    jobs.pop_front();
    return job;
}

void Timeline::dropJobs() {
    // Dropping a job may enqueue a release, so they outlive the lock.
    std::deque<Job> dropped;
    const std::lock_guard lock(mutex);
    isDestroyed = true;
    dropped.swap(jobs);
}
