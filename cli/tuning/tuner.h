#pragma once

#include "cli/tuning/evaluator.h"
#include "cli/tuning/requirements.h"
#include "engine/search/finals.h"
#include "engine/search/search.h"

namespace perfcal {

/// Tunes one series. It climbs the sizes to learn what they cost, searches at a few of them, tries the best
/// at all of them, holds finals there, and divides the sizes into ranges.
class Tuner {
public:
    /// Throws `Error` if the requirements leave nothing to try.
    Tuner(const Session& session, const TuneOptions& options, const Workbench& bench, const Series& series,
          const std::vector<StoredSearch>& earlier);
    Tuner(const Tuner&) = delete;
    Tuner& operator=(const Tuner&) = delete;

    /// Takes about `seconds` at most, unless the options ask for more evaluations than that allows.
    void run(double seconds);

    /// Rules out a configuration that failed after it had won, and holds the finals again within `seconds`.
    void disqualify(const SeriesResults& failed, double seconds);

    /// A failure of the tuning that the series had before; null if it has none.
    const EvaluationRecord* failure_of_served() const;

    /// Nothing if no configuration is known to work.
    std::optional<Tuning> tuning() const;

    /// Whether some configuration that has run where it searched has never failed.
    bool has_survivors() const;

    const SeriesRecord& record() const { return search_.record; }
    const Configuration& baseline() const { return baseline_; }
    const tune::TuningHistory& history() const { return history_; }
    const std::vector<tune::Finals>& finals() const { return finals_; }

    std::vector<EvaluationRecord> trace;  ///< this run's evaluations
    size_t resumed = 0;                   ///< evaluations that earlier runs had made
    double space_size = 0;
    bool is_thin = true;  ///< time ran out after very few evaluations
    std::optional<Evaluator::Unusable> obstacle;

private:
    /// The configuration that has the sizes until it is beaten.
    const Configuration& incumbent_at(const Sizes& sizes) const;
    void within(double seconds, const std::function<void()>& work);
    void ramp_up(const Configuration& pilot, double most_evaluation_s);
    void add_midpoints(const Configuration& pilot, const std::vector<Sizes>& ramp_sizes);
    void choose_sizes(double seconds);
    double seconds_for_finals(double seconds) const;

    void search_all(double seconds);
    void search(const Sizes& sizes, const std::function<double()>& end);

    std::vector<Sizes> places() const;
    void survey(double end);
    void enter_finalists();
    std::vector<Configuration> finalists_from(const Sizes& home, size_t count);
    void check_remainders(const Configuration& configuration, const Sizes& home);
    void hold_finals();
    bool run_rounds();
    void run_round(tune::Finals& finals, int round);
    bool withdraw_failures();

    const TuneOptions& options_;
    const Workbench& bench_;
    const Variant& variant_;
    const std::vector<Sizes> pins_;
    const Configuration baseline_;
    const Requirements requirements_;
    StoredSearch search_;
    tune::TuningHistory history_;
    const bool is_tuned_here_;  ///< the tuning was found on this stack, and need not prove itself again
    Evaluator evaluator_;
    tune::Random random_;
    std::map<Sizes, size_t> earlier_evaluations_;

    std::map<double, std::pair<Sizes, double>>
        ramp_sizes_;              ///< by volume: the sizes, and the pilot's time there
    std::vector<Sizes> anchors_;  ///< where it searches, the most important first
    std::set<Configuration> checked_;
    std::vector<tune::Finals> finals_;
    int round_ = 0;  ///< of the finals
    double end_ = 0;
    bool has_tried_all_ = false;
};

}  // namespace perfcal
