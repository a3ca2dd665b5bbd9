#pragma once

#include "engine/search/finals.h"
#include "engine/search/search.h"
#include "engine/tuning/evaluator.h"
#include "engine/tuning/requirements.h"

namespace perfcal::engine {

/// How the tuning of one series went.
struct TuningResult {
    /// What is served at one size of the finals.
    struct Winner {
        tune::Finals finals;
        Configuration configuration;
        double time_us = 0;
    };

    SeriesRecord record;
    Configuration default_configuration;
    std::vector<EvaluationRecord> trace;  ///< of this run's searches
    size_t resumed = 0;                   ///< evaluations that earlier runs had made
    double space_size = 0;
    bool had_few_evaluations = true;  ///< time ran out after very few evaluations
    bool lacks_outputs = false;       ///< so that no configuration could be checked
    std::optional<Tuning> tuning;
    std::vector<Winner> winners;  ///< from the smallest size; if some were pinned, only those

    std::vector<EvaluationRecord> failures;      ///< the first of each configuration, in any run
    std::optional<EvaluationRecord> stopped_by;  ///< a failure that no configuration can help
    std::optional<EvaluationRecord> default_failure;
    std::optional<EvaluationRecord> commonest_failure;
    size_t commonest_count = 0;
    std::optional<EvaluationRecord> cause;  ///< of its having no winner, unless time ran out first
};

/// Tunes one series. It ramps up the sizes to learn what they cost, searches at a few of them, tries the best
/// at all of them, holds finals there, and divides the sizes into ranges.
class Tuner {
public:
    /// Throws `Error` if the requirements leave nothing to try.
    Tuner(Run& run, const TuneRequest& request, const Series& series,
          const std::vector<StoredSearch>& earlier);
    Tuner(const Tuner&) = delete;
    Tuner& operator=(const Tuner&) = delete;

    /// Takes about `seconds` at most, unless the request asks for more evaluations than that allows.
    void tune(double seconds);

    /// Rules out a configuration that failed after it had won, and holds the finals again within `seconds`.
    void disqualify(const SeriesResults& failed, double seconds);

    /// A failure of the tuning that the series had before; null if it has none.
    const EvaluationRecord* failure_of_served() const;

    /// Nothing if no configuration is known to work.
    std::optional<Tuning> tuning() const;

    const SeriesRecord& record() const { return search_.record; }
    std::shared_ptr<Worker> warm_worker() const { return evaluator_.warm_worker(); }
    TuningResult result() const;

private:
    /// The configuration that has the sizes until it is beaten.
    const Configuration& incumbent_at(const Sizes& sizes) const;
    void within(double seconds, const std::function<void()>& work);
    void ramp_up(const Configuration& pilot, double most_evaluation_s);
    void add_midpoints(const Configuration& pilot, const std::vector<Sizes>& ramp_sizes);
    void choose_sizes(double seconds);
    double seconds_for_finals(double seconds) const;

    void search_all(double seconds);
    void search(const Sizes& sizes, const std::function<Budget()>& budget);
    bool evaluate_candidates(tune::Search& search, const tune::Space& space, const Sizes& sizes,
                             const std::function<Budget()>& ask_budget);

    std::vector<Sizes> all_sizes() const;
    void survey(const Budget& budget);
    void enter_finalists();
    std::vector<Configuration> finalists_from(const Sizes& origin, size_t count);
    void check_remainders(const Configuration& configuration, const Sizes& origin);
    void hold_finals();
    bool run_rounds();
    void run_round(tune::Finals& finals, int round);
    void enter_winners_at_neighbours();
    bool withdraw_failures();

    Run& run_;
    const TuneRequest& request_;
    const Variant& variant_;
    const std::vector<Sizes> pins_;
    const Configuration default_;
    const Requirements requirements_;
    StoredSearch search_;
    tune::TuningHistory history_;
    const bool is_tuned_here_;  ///< the tuning was found on this stack, and need not prove itself again
    Evaluator evaluator_;
    tune::Random random_;
    std::map<Sizes, size_t> earlier_evaluations_;

    std::map<double, std::pair<Sizes, double>> ramp_;  ///< by volume, with the pilot's time there
    std::vector<Sizes> search_sizes_;                  ///< where it searches, the most important first
    std::set<Configuration> checked_;
    std::vector<tune::Finals> finals_;
    std::set<std::pair<size_t, Configuration>> sent_winners_;  ///< each with its place in `finals_`
    int round_ = 0;                                            ///< of the finals
    Budget budget_;
    TuningResult result_;
    bool has_tried_all_ = false;
};

}  // namespace perfcal::engine
