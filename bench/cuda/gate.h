#pragma once

#include "bench/cuda/driver.h"

namespace perfcal::cuda {

/// Holds the stream back while work is queued, so that events time the device and not the host's launches.
///
/// Work that waits for the device while it is being queued (first-use loading, a library that synchronises)
/// would wait for ever behind a closed gate. So the gate gives way by itself after 20 ms, and says so.
class Gate {
public:
    explicit Gate(const Context& context);

    void close(CUstream stream) { launch(false, stream); }
    void open();

    /// Queues a gate that is open already, which is next to no work.
    void pass() { launch(true, context_.stream); }

    /// Whether it gave way by itself; ask once the stream has finished.
    bool gave_way() const { return flags_[1] != 0; }

private:
    void launch(bool is_open, CUstream stream);

    const Context& context_;
    CUfunction kernel_;
    PinnedMemory memory_;
    volatile int* flags_;  ///< open, gave way
};

}  // namespace perfcal::cuda
