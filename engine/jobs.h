#pragma once

#include "engine/executor.h"
#include "engine/series.h"
#include "host/environment_reader.h"

namespace perfcal::engine {

/// With that configuration at those sizes, for that device.
Program program_for(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                    const Sizes& sizes, const DeviceInfo& device);

/// Turns a series and a size into what a worker is asked to do.
class Jobs {
public:
    Jobs(Executor& executor, const Topology& topology);

    /// Compiles the host code of all the series, on every core, before anything is timed.
    void compile(const std::vector<Series*>& all, double timeout_s, const Tick& tick);

    /// The same for all that one series needs but its variant.
    void compile_checking_code(const Series& series, double timeout_s, const Tick& tick);

    /// The same for code whose definitions go by the sizes, which cannot be done before.
    void compile_at(const Series& series, const Sizes& sizes, double timeout_s, const Tick& tick);

    /// Why the series cannot run, if its device is too old or some of its host code did not compile.
    std::optional<Failure> build_failure(const Series& series, const Sizes& sizes) const;

    /// Why these sizes cannot be measured, if they overflow, break a requirement or exceed memory.
    std::optional<Skipped> refusal(const Series& series, const Sizes& sizes) const;

    /// Where the series has oracles, `OracleRunner` adds what the outputs are held against.
    Job make(const Series& series, const Sizes& sizes, bool with_reference, uint32_t seed) const;

    /// The reference, built to crash on an overflow or a bad index if that can be done.
    HostFunction strict_reference(const HostFunction& reference, double timeout_s, const Tick& tick);

    /// Adds what went into the series' compiled code, and what it loaded, to its record.
    void describe_build(Series& series, const Sizes& sizes, const std::optional<Loaded>& loaded);

private:
    Program compiled(const Program& program) const;
    HostFunction compiled(const Codelet& codelet, const HostFunction& function, const Sizes& sizes) const;

    Executor& executor_;
    const Topology& topology_;
    double host_bytes_;  ///< the most that one cell may use
    EnvironmentReader environment_;
};

}  // namespace perfcal::engine
