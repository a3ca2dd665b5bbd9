#pragma once

#include "engine/run.h"
#include "host/memory_file.h"

namespace perfcal::engine {

/// Gets a series' expected outputs from its oracle, which may be on another back end, and keeps the last
/// ones.
class OracleRunner {
public:
    /// Sends a variant's request to the worker of the series' own device, and waits for the answer.
    using Ask = std::function<Answer(const Variant&, const CellRequest&, const Deadlines&)>;

    OracleRunner(Run& run, Ask ask_own_worker, Tick tick)
        : run_(run), ask_own_worker_(std::move(ask_own_worker)), tick_(std::move(tick)) {}

    /// Says in the request's job what its outputs are held against. Returns the seconds that the oracle took
    /// for that, or the answer that ends the cell.
    std::variant<double, Answer> prepare(const Series& series, const Cell& cell, CellRequest& request,
                                         Deadlines deadlines);

private:
    Answer ask(const Series& series, const CellRequest& request, const Deadlines& deadlines);

    Run& run_;
    Ask ask_own_worker_;
    Tick tick_;
    std::map<const DeviceInfo*, std::unique_ptr<Worker>> workers_;
    std::optional<MemoryFile> file_;
    std::optional<std::tuple<const Variant*, Sizes, uint64_t>> saved_for_;
    SavedOutputs saved_;
};

}  // namespace perfcal::engine
