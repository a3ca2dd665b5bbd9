#pragma once

#include "bench/supervisor/discovery.h"
#include "bench/supervisor/host_compiler.h"

namespace perfcal::engine {

/// How a run of a user's program ended.
struct ProgramEnd {
    std::optional<int> status;  ///< as `wait` gives it; nothing if it had to be stopped
    std::string output;         ///< the last of it
};

/// All that the engine asks of a machine: its devices, their workers, its compiler and the time.
class Executor {
public:
    virtual ~Executor() = default;

    /// From an arbitrary origin.
    virtual double now_s() const = 0;
    virtual void sleep(double seconds) = 0;

    /// Of these back ends and the host's; of all, if none is given. With `keeps_workers`, those that listed
    /// the devices are the first that `worker` gives, and their drivers need not start again.
    virtual Inventory find_devices(const std::set<std::string>& backends, bool keeps_workers,
                                   const Tick& tick) = 0;
    virtual std::unique_ptr<Worker> worker(std::string_view backend) = 0;

    /// As `HostCompiler` does them.
    virtual void compile(const std::vector<Program>& programs, size_t jobs, double timeout_s,
                         const Tick& tick) = 0;
    virtual const HostBuild& build_of(const Program& program) const = 0;

    /// As a `Child`, for `limit_s` at most.
    virtual ProgramEnd run_program(const std::vector<std::string>& command, const Properties& variables,
                                   double limit_s, const Tick& tick) = 0;

    /// As in host/machine.h.
    virtual int64_t available_memory() const = 0;
    virtual double others_cpu_seconds() const = 0;

    /// From now on, no compiler serves code that an older driver made.
    virtual void use_fresh_compiler_caches() {}

    /// Nothing more will be measured.
    virtual void finish() {}
};

/// This machine, through real processes.
std::unique_ptr<Executor> make_host_executor();

}  // namespace perfcal::engine
