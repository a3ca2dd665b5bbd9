#pragma once

#include "cli/tuning/tuner.h"

namespace perfcal {

/// Whether the series is of a variant that has more than one configuration.
bool is_tunable(const Series& series);

/// Tunes a session's series within part of its budget, and then has them modelled as tuned.
class Workshop {
public:
    Workshop(Session& session, const TuneOptions& options) : session_(session), options_(options) {}

    /// Throws `Error` if some series has nothing to try. This is for before anything is stored.
    void check(const std::deque<Series>& all) const;

    /// Gives each tunable series its tuning, accelerators' and untuned ones first, while `seconds` last.
    void tune(const Workbench& bench, double seconds);

    /// Takes the series that have no winner out of the session, but those whose old parameters have failed.
    void drop_untuned();

    /// Measures the series for their models. Where a winner fails, it chooses again without that one.
    void model(const Workbench& bench, double seconds);

    const std::deque<Tuner>& tuners() const { return tuners_; }

    /// Those that there was no time for.
    const std::vector<SeriesRecord>& untuned() const { return untuned_; }

private:
    Tuner* tuner_of(const Series& series);

    Session& session_;
    const TuneOptions& options_;
    std::deque<Tuner> tuners_;
    std::vector<SeriesRecord> untuned_;
};

}  // namespace perfcal
