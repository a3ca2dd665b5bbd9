#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/codelet.h"
#include "core/device_info.h"
#include "host/descriptor.h"

namespace perfcal {

/// Called often while waiting for a child. It may throw, to abandon the wait.
using Tick = std::function<void()>;

/// A process in a group of its own, which dies with this object and with this thread.
class Child {
public:
    /// No shell sees the command. `channel`, if given, becomes the child's `worker_channel_fd`. The
    /// `variables` are set in its environment alone.
    explicit Child(const std::vector<std::string>& command, int channel = -1,
                   const Properties& variables = {});
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { kill(); }

    /// Of all its threads, until it has been waited for.
    double cpu_seconds() const;

    /// Waits a moment for output, or for `other_fd`; returns whether that one can be read.
    bool wait_briefly(int other_fd = -1, bool may_wait = true);

    bool has_ended() const;

    /// Returns false if it is still running after `seconds`.
    bool wait_for_end(double seconds, const Tick& tick);

    /// Ends it and all that it started. Returns its wait status.
    int kill();

    /// The end of what it has printed since the last call, on either stream.
    std::string take_output();

private:
    void read_output();

    pid_t pid_ = -1;
    std::optional<int> status_;
    Descriptor output_pipe_;
    Descriptor parent_pipe_;
    std::string output_;
};

/// What a command that answers at once prints; nothing if it fails or hangs.
std::optional<std::string> output_of(const std::vector<std::string>& command);

/// The exit status of a child whose program could not be run, as in a shell.
inline constexpr int could_not_run = 127;

/// "SIGSEGV (Segmentation fault)" or "exited with status 0".
std::string describe_status(int status);

/// One line on why a worker died: the signal, the library that it was in, and its last words. `status` is
/// its wait status, `output` the end of what it printed, and `kernel` what it had been asked to run.
std::string cause_of_death(int status, const std::string& output, const std::optional<Program>& kernel);

}  // namespace perfcal
