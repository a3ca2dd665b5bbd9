#pragma once

#include <functional>

#include "core/records.h"

namespace perfcal::tune {

/// The failure of a series that was measured outside a search, as if a search's check had found it.
EvaluationRecord as_evaluation(const SeriesResults& failed);

/// What this search and earlier ones have shown of a variant. Evaluations of the same code on the same host,
/// stack and conditions count as they are; any others only suggest what to try. A compile error is never
/// carried over, since nothing tells when the header or library that it lacked has come.
class TuningHistory {
public:
    /// `current` has no evaluations yet. `is_stale` says whether what went into a search's code has changed
    /// since.
    TuningHistory(const StoredSearch& current, const std::vector<StoredSearch>& earlier,
                  const std::function<bool(const SeriesRecord&)>& is_stale = {});

    void add(const EvaluationRecord& evaluation);

    /// The failure that rules the configuration out here; null if none does. Running out of time or of a
    /// device's resources says nothing about smaller sizes.
    const EvaluationRecord* failure_of(const Configuration& configuration, const Sizes& sizes) const;

    /// Each configuration that needs no evaluation here: with its time, or with none if it is ruled out.
    std::map<Configuration, std::optional<double>> known_at(const Sizes& sizes) const;

    /// Up to `count` that are not ruled out, from the fastest.
    std::vector<Configuration> fastest_at(const Sizes& sizes, size_t count) const;

    /// Those that have a time at other sizes and none here, the best of the nearest sizes first.
    std::vector<Configuration> promising_at(const Sizes& sizes) const;

    /// The best at the nearest other sizes, on other stacks and on other devices.
    std::vector<Configuration> seeds_for(const Sizes& sizes) const;

    /// One for each configuration that has failed.
    std::vector<EvaluationRecord> first_failures() const;

    /// The commonest kind of failure, and how many configurations it has struck; null if none has failed.
    std::pair<const EvaluationRecord*, size_t> commonest_failure() const;

    /// How many the searches have made at each size.
    const std::map<Sizes, size_t>& search_counts() const { return search_counts_; }

    bool has_finals() const { return has_finals_; }

private:
    using Times = std::map<Sizes, std::map<Configuration, std::vector<double>>>;

    void recall(const std::vector<EvaluationRecord>& evaluations);

    bool has_finals_ = false;
    Times own_;
    std::map<Sizes, size_t> search_counts_;
    std::map<Configuration, std::vector<EvaluationRecord>> failures_;
    std::vector<std::pair<double, Times>> others_;  ///< each with how far off it is, as a logarithm of volume
};

}  // namespace perfcal::tune
