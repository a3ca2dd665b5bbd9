#pragma once

#include "engine/executor.h"
#include "engine/series.h"
#include "host/environment_reader.h"

namespace perfcal::engine {

/// Turns a series and a size into what a worker is asked to do.
class Jobs {
public:
    Jobs(Executor& executor, const Topology& topology);

    /// Compiles the host code of all the series, on every core, before anything is timed.
    void compile(const std::vector<Series*>& all, double timeout_s, const Tick& tick);

    /// Why the series cannot run at all, if some of its host code did not compile.
    std::optional<Failure> build_failure(const Series& series) const;

    /// Why these sizes cannot be measured, if they overflow, break a requirement or exceed memory.
    std::optional<Skipped> refusal(const Series& series, const Sizes& sizes) const;

    Job make(const Series& series, const Sizes& sizes, bool with_reference, uint32_t seed) const;

    /// The reference, built to crash on an overflow or a bad index if that can be done.
    Function strict_reference(const Codelet& codelet, double timeout_s, const Tick& tick);

    /// Adds what went into the series' compiled code, and what it loaded, to its record.
    void describe_build(Series& series, const std::optional<Loaded>& loaded);

private:
    Function compiled(const Function& function) const;

    Executor& executor_;
    const Topology& topology_;
    double host_bytes_;  ///< the most that one cell may use
    EnvironmentReader environment_;
};

}  // namespace perfcal::engine
