// A forked child inherits the device's objects, but none of the threads that any use of them waits for.
#pragma once

#ifndef _WIN32
#include <pthread.h>
#endif

#include "boundary.hpp"

namespace provider {

/// Set in the child of a process that had opened a device. There, nothing of libwebnn's may even be released.
inline bool isForked = false;

/// To be called before a device is opened.
inline void watchForFork() {
#ifndef _WIN32
    [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { isForked = true; });
#endif
}

inline void refuseAfterFork() {
    if (isForked) fail("libwebnn's device does not survive fork: start this process with spawn or exec");
}

} // namespace provider
