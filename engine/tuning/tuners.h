#pragma once

#include "engine/tuning/tuner.h"

namespace perfcal::engine {

/// Whether the series is of a variant that has more than one configuration.
bool is_tunable(const Series& series);

struct Tunings {
    /// A finding if some variant has no configuration that works, and incomplete if one was not tuned.
    ExitStatus status() const;

    std::vector<TuningResult> results;
    std::vector<SeriesRecord> untuned;  ///< for lack of time
};

/// Tunes a run's series within part of its budget, and then has them modelled as tuned.
class Tuners {
public:
    Tuners(Run& run, TuneRequest request) : run_(run), request_(std::move(request)) {}

    /// Throws `Error` if some series has nothing to try. This is for before anything is stored.
    void check_requirements() const;

    /// Gives each tunable series its tuning, accelerators' and untuned ones first, while the budget lasts.
    void tune(const Budget& budget);

    /// Takes the series that have no winner out of the run, but those whose old configuration has failed.
    void drop_untuned();

    /// Measures the series for their models. Where a winner fails, it chooses again without that one.
    void model(Budget budget);

    Tunings results() const;

private:
    Tuner* tuner_of(const Series& series);

    Run& run_;
    const TuneRequest request_;
    std::deque<Tuner> tuners_;
    std::vector<SeriesRecord> untuned_;
};

}  // namespace perfcal::engine
