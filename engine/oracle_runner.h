#pragma once

#include "engine/run.h"
#include "host/memory_file.h"

namespace perfcal::engine {

/// Gets a series' expected outputs from an oracle, which may be on another back end, and keeps the last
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
                                         const Deadlines& deadlines);

    /// From now on, the series' expected outputs come with their sensitivity.
    void add_sensitivity(const Series& series) { with_sensitivity_.insert(series.variant); }

private:
    /// The oracle as a series of its own; nothing if no configuration of it can run at these sizes.
    std::optional<Series> as_series(const Oracle& oracle, const Series& series, const Sizes& sizes);

    Answer run(Series& oracle, const Series& series, const Sizes& sizes, uint64_t seed, Deadlines deadlines);
    Answer ask(const Series& oracle, const Series& series, const CellRequest& request,
               const Deadlines& deadlines);

    Run& run_;
    Ask ask_own_worker_;
    Tick tick_;
    std::map<const DeviceInfo*, std::shared_ptr<Worker>> workers_;
    std::map<std::pair<const Variant*, Sizes>, Configuration>
        stand_ins_;  ///< for defaults that break a requirement
    std::set<const Variant*> with_sensitivity_;
    std::optional<MemoryFile> file_;
    std::optional<std::tuple<const Variant*, Sizes, uint64_t>> saved_for_;
    SavedOutputs saved_;
};

}  // namespace perfcal::engine
