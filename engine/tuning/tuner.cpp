#include "engine/tuning/tuner.h"

#include <algorithm>

#include "engine/search/finals.h"
#include "engine/sizes/size_grid.h"
#include "serve/staleness.h"

namespace perfcal::engine {
namespace {

// A size is affordable if this many evaluations there would fill the time. One that was not asked for must be
// cheaper.
constexpr double evaluations_at_the_top = 60;
constexpr double evaluations_beside_a_pin = 500;

constexpr double seconds_for_each_search = 5;
constexpr size_t most_searches = 4;
constexpr double longest_launch_us = 50;
constexpr double launch_bound = 1.5;  // within this of the smallest size's time, there is little to gain

constexpr size_t most_surveyed = 32;  // configurations at each size
constexpr double seconds_for_midpoints = 15;

constexpr int planned_rounds = 9;
constexpr int rounds_of_slow_kernel = 4;
constexpr size_t fewest_evaluations = 10;
constexpr double smallest_size_s = 10;  // for the smallest size, whatever the budget

}  // namespace

Tuner::Tuner(Run& run, const TuneRequest& request, const Series& series,
             const std::vector<StoredSearch>& earlier)
    : run_(run),
      request_(request),
      variant_(*series.variant),
      pins_(request.searches_at_pins ? series.plan.pins : std::vector<Sizes>{}),
      default_(default_configuration(variant_)),
      requirements_(*series.codelet, variant_, pins_),
      search_{series.record(), run.request.caches.front(), series.results.host},
      history_(search_, earlier,
               [staleness = Staleness()](const SeriesRecord& each) mutable {
                   return !staleness.change_since(each).empty();
               }),
      is_tuned_here_(history_.has_finals() && record().tuning != Tuning::everywhere(default_)),
      evaluator_(run, series, search_, history_),
      random_(run.result.seed),
      earlier_evaluations_(history_.search_counts()),
      budget_(run.budget) {}

void Tuner::tune(double seconds) {
    evaluator_.first_timeout_s = std::max(2.0, seconds / 8);
    within(request_.is_unbounded() ? INFINITY : seconds, [&] {
        choose_sizes(seconds);
        search_all(seconds);
        if (pins_.empty()) survey({run_.executor, share::survey * seconds});
        hold_finals();
    });
}

void Tuner::within(double seconds, const std::function<void()>& work) {
    budget_ = {run_.executor, seconds};
    try {
        evaluator_.within(budget_, work);
    } catch (const Evaluator::OutOfTime&) {
        // The rounds so far decide.
    } catch (const Evaluator::Unusable& unusable) {
        result_.stopped_by = unusable.evaluation;
    }
    withdraw_failures();
    evaluator_.stop();
}

const Configuration& Tuner::incumbent_at(const Sizes& sizes) const {
    const Configuration& tuned = record().tuning.at(sizes);
    return is_tuned_here_ && history_.failure_of(tuned, sizes) == nullptr ? tuned : default_;
}

/// Adds to `ramp_` the sizes that the pilot can run at within the price.
void Tuner::ramp_up(const Configuration& pilot, double most_evaluation_s) {
    Sweep sweep(record().codelet, {}, [&](const Sizes& sizes) { return !evaluator_.refusal(pilot, sizes); });
    if (sweep.ramp.size() > 2) sweep.ramp.erase(sweep.ramp.begin() + 1);  // it is about the first
    for (const auto& sizes : sweep.ramp) {
        const bool is_first = sweep.measured_count() == 0;
        const Costs costs = is_first ? Costs{} : sweep.predict(sizes);
        const double reference_s = evaluator_.needs_reference(sizes) ? costs.reference : 0;
        if (costs.handling + 6 * costs.execution + reference_s / 4 > most_evaluation_s) return;
        if (history_.failure_of(pilot, sizes) != nullptr) return;
        std::optional<double> time_us;
        evaluator_.within(is_first ? budget_.at_least(smallest_size_s) : budget_, [&] {
            evaluator_.compile({pilot}, sizes);
            time_us = evaluator_.time(pilot, sizes, SearchStage::pilot).time_us;
            // A process's first evaluation also pays for what a driver sets up once.
            if (time_us && is_first && !evaluator_.is_slow_at(sizes))
                time_us = evaluator_.time(pilot, sizes, SearchStage::pilot).time_us;
        });
        if (!time_us) return;
        ramp_[volume(sizes)] = {sizes, *time_us};
        sweep.record(evaluator_.costs_by_size().at(sizes).costs, std::array{StoredTime{sizes}});
    }
}

/// Tiles divide the ramp's sizes, which are powers of two, more evenly than they do most sizes.
void Tuner::add_midpoints(const Configuration& pilot, const std::vector<Sizes>& ramp_sizes) {
    for (size_t i = 1; i < ramp_sizes.size(); ++i) {
        Sizes sizes;
        for (size_t axis = 0; axis < ramp_sizes[i].size(); ++axis) {
            const double product =
                static_cast<double>(ramp_sizes[i - 1][axis]) * static_cast<double>(ramp_sizes[i][axis]);
            sizes.push_back(nearest_allowed(record().codelet.sizes[axis], std::sqrt(product)));
        }
        // The largest sizes cost the most, and have so many tiles that it matters the least.
        if (i == 1 && ramp_sizes.size() > 2) continue;
        if (const auto time_us = evaluator_.time(pilot, sizes, SearchStage::pilot).time_us)
            ramp_[volume(sizes)] = {sizes, *time_us};
    }
}

void Tuner::choose_sizes(double seconds) {
    run_.observer.on_stage(series_label(record()) + ", pilot");
    const double most_evaluation_s =
        seconds / (pins_.empty() ? evaluations_at_the_top : evaluations_beside_a_pin);
    Configuration pilot = requirements_.pilot();
    ramp_up(pilot, most_evaluation_s);
    search_sizes_ = pins_;
    if (search_sizes_.empty() && doublings(record().codelet.sizes).size() == 1)
        search_sizes_ = {record().codelet.largest_sizes()};
    if (!search_sizes_.empty()) return;

    // The pilot may be what is broken, or far slower than the rest.
    if (const auto steps = doublings(record().codelet.sizes); ramp_.size() < 2) {
        const Sizes start =
            ramp_.empty() ? steps[std::min<size_t>(1, steps.size() - 1)] : ramp_.begin()->second.first;
        search(start, [budget = Budget(run_.executor, share::fallback_search * seconds)] { return budget; });
        for (const auto& fastest : history_.fastest_at(start, 1)) {
            pilot = fastest;
            ramp_up(pilot, most_evaluation_s);
        }
        if (ramp_.empty()) return search_sizes_.push_back(start);
    }
    std::vector<Sizes> worthwhile;
    for (const auto& [volume, step] : ramp_) {
        const bool is_launch_bound =
            step.second <= std::min(longest_launch_us, launch_bound * ramp_.begin()->second.second);
        if (!is_launch_bound || requirements_.depend_on_sizes() || volume == ramp_.rbegin()->first) {
            worthwhile.insert(worthwhile.begin(), step.first);
        }
    }
    if (seconds >= seconds_for_midpoints) add_midpoints(pilot, worthwhile);
    const size_t count = std::min(
        worthwhile.size(),
        std::clamp<size_t>(static_cast<size_t>(seconds / seconds_for_each_search), 2, most_searches));
    for (size_t i = 0; i < count; ++i) search_sizes_.push_back(worthwhile[i * worthwhile.size() / count]);
}

double Tuner::seconds_for_finals(double seconds) const {
    double evaluations_s = 0;
    double process_s = evaluator_.round_start_s();
    for (const auto& [sizes, cost] : evaluator_.costs_by_size()) {
        evaluations_s += cost.evaluation_s;
        process_s += cost.reference_s;
    }
    // About four run in a round; the first round and the checks before it add as much as four rounds.
    double needed = planned_rounds * process_s + 4 * (planned_rounds + 4) * evaluations_s;
    // Where even the smallest size is slow, a few rounds of two must do.
    if (!evaluator_.costs_by_size().empty() &&
        evaluator_.is_slow_at(evaluator_.costs_by_size().begin()->first))
        needed = rounds_of_slow_kernel * (process_s + 2 * evaluations_s);
    return std::clamp(
        needed, share::least_for_finals * seconds,
        (all_sizes().size() > 1 ? share::most_for_finals : share::most_for_finals_at_one_size) * seconds);
}

void Tuner::search(const Sizes& sizes, const std::function<Budget()>& budget) {
    run_.observer.on_stage(fmt::format("{}, {}", series_label(record()), record().codelet.describe(sizes)));
    const bool serves_a_range = pins_.empty() && requirements_.allows(requirements_.pilot(), sizes);
    const tune::Space space =
        tune::space_of(variant_, serves_a_range ? requirements_.around(sizes) : std::vector<Sizes>(1, sizes));
    result_.space_size = std::max(result_.space_size, space.size());
    tune::Search search(space, request_.strategy, random_());
    for (const auto& [configuration, time_us] : history_.known_at(sizes)) {
        if (const auto candidate = space.find(configuration)) search.tell(*candidate, time_us);
    }
    result_.resumed +=
        earlier_evaluations_.contains(sizes) ? earlier_evaluations_.extract(sizes).mapped() : 0;
    std::vector<Configuration> seeds = history_.seeds_for(sizes);
    seeds.insert(seeds.begin(), {default_, record().tuning.at(sizes)});
    for (const auto& seed : seeds) {
        if (const auto candidate = space.find(seed)) search.suggest(*candidate);
    }
    has_tried_all_ = evaluate_candidates(search, space, sizes, budget);
    result_.had_few_evaluations = !has_tried_all_ && !request_.evaluations &&
                                  result_.trace.size() + result_.resumed < fewest_evaluations;
}

/// Keeps the compilers busy, and tries each candidate once it is ready. Returns whether it has tried all.
bool Tuner::evaluate_candidates(tune::Search& search, const tune::Space& space, const Sizes& sizes,
                                const std::function<Budget()>& ask_budget) {
    size_t left = request_.evaluations.value_or(SIZE_MAX);
    size_t most_pending = evaluator_.pool().width();
    // When evaluations are scarcer than time, each choice should know of nearly all before it.
    if (request_.strategy == tune::Strategy::model)
        most_pending = std::clamp<size_t>(left / 20, 1, most_pending);
    double best_us = INFINITY;
    for (const auto& known : search.evaluations()) best_us = std::min(best_us, known.time.value_or(INFINITY));
    Budget budget = ask_budget();
    std::vector<Configuration> pending;
    bool has_asked_all = false;
    const auto refill = [&] {
        const ActivityTimer timer(Activity::choosing_sizes);
        for (; pending.size() < most_pending && left > 0 && evaluator_.pool().last_s() / 2 < budget.left_s();
             --left) {
            const auto candidate = search.ask();
            has_asked_all = !candidate;
            if (!candidate) break;
            pending.push_back(space.configuration_of(*candidate));
        }
        return !pending.empty();
    };
    const auto evaluate_ready = [&] {
        for (const auto& configuration : evaluator_.compile(pending, sizes, false)) {
            budget = ask_budget();
            const auto time_us =
                result_.trace
                    .emplace_back(evaluator_.time(configuration, sizes, SearchStage::search, best_us))
                    .time_us;
            search.tell(space.find(configuration).value(), time_us);
            std::erase(pending, configuration);
            best_us = std::min(best_us, time_us.value_or(INFINITY));
        }
    };
    try {
        while (refill()) evaluator_.within(budget, evaluate_ready);
    } catch (const Evaluator::OutOfTime&) {
        evaluator_.pool().cancel();
    }
    return has_asked_all && pending.empty();
}

void Tuner::search_all(double seconds) {
    const bool is_unbounded = request_.is_unbounded();
    const double survey_s = pins_.empty() && all_sizes().size() > 1 ? share::survey * seconds : 0;
    for (size_t i = 0; i < search_sizes_.size(); ++i) {
        // Across sizes, the first search finds and compiles much of what the others will need.
        const double weight = i == 0 && pins_.empty() ? 2 : 1;
        const double part = weight / (weight + static_cast<double>(search_sizes_.size() - i - 1));
        search(search_sizes_[i], [&, start_s = run_.executor.now_s()] {
            const Budget all = budget_.minus(seconds_for_finals(seconds) + survey_s);
            return is_unbounded ? Budget(run_.executor, INFINITY)
                                : all.minus((1 - part) * (all.end_s() - start_s));
        });
    }
    if (is_unbounded) budget_ = {run_.executor, seconds};
}

/// The ramp's and the searches', from the smallest.
std::vector<Sizes> Tuner::all_sizes() const {
    std::vector<Sizes> all = search_sizes_;
    for (const auto& [volume, step] : ramp_) {
        if (std::ranges::count(all, step.first) == 0) all.push_back(step.first);
    }
    std::ranges::stable_sort(all, {}, volume);
    return all;
}

/// Compiling is most of an evaluation's cost, so what has done well anywhere is tried everywhere.
void Tuner::survey(const Budget& budget) {
    run_.observer.on_stage(series_label(record()) + ", survey");
    const std::vector<Sizes> all = all_sizes();
    for (size_t i = 0; i < all.size(); ++i) {
        const Budget own = budget.at_most(budget.left_s() / static_cast<double>(all.size() - i));
        double best_us = INFINITY;
        for (const auto& [configuration, time_us] : history_.known_at(all[i]))
            best_us = std::min(best_us, time_us.value_or(INFINITY));
        size_t left = most_surveyed;
        for (const auto& each : history_.promising_at(all[i])) {
            if (own.is_spent() || left == 0) break;
            if (!evaluator_.pool().is_done(evaluator_.kernel_of(each, all[i]))) continue;
            evaluator_.compile({each}, all[i]);  // which waits for any that would disturb it
            best_us = std::min(
                best_us,
                evaluator_.time(each, all[i], SearchStage::survey, best_us).time_us.value_or(INFINITY));
            --left;
        }
    }
}

void Tuner::disqualify(const SeriesResults& failed, double seconds) {
    evaluator_.store(tune::as_evaluation(failed));
    within(seconds, [&] { hold_finals(); });
}

std::optional<Tuning> Tuner::tuning() const {
    if (std::ranges::none_of(finals_, [](const tune::Finals& each) { return each.winner().has_value(); }))
        return std::nullopt;
    const Sizes top = record().codelet.largest_sizes();
    const auto covers = [&](const Configuration& configuration, double above, double below) {
        const EvaluationRecord* failed = history_.failure_of(configuration, top);
        return requirements_.covers(configuration, above, below) &&
               (failed == nullptr || volume(failed->sizes) >= below);
    };
    const auto has_failed = [&](const Configuration& each) {
        return history_.failure_of(each, top) != nullptr;
    };
    const bool keeps_earlier =
        is_tuned_here_ && std::ranges::none_of(record().tuning.configurations(), has_failed);
    if (keeps_earlier) return tune::choose_ranges(finals_, covers, default_, record().tuning);
    // Far from the pins, nothing has been compared with the default.
    if (!has_failed(default_)) {
        const bool keeps_default = !pins_.empty() && requirements_.covers(default_, 0, INFINITY);
        return tune::choose_ranges(
            finals_, covers, default_,
            keeps_default ? std::optional(Tuning::everywhere(default_)) : std::nullopt);
    }
    Configuration stand_in;
    for (const auto& each : finals_) stand_in = each.winner().value_or(stand_in);
    return tune::choose_ranges(finals_, covers, stand_in, std::nullopt);
}

const EvaluationRecord* Tuner::failure_of_served() const {
    for (const auto& configuration : record().tuning.configurations()) {
        const EvaluationRecord* failed = history_.failure_of(configuration, record().codelet.largest_sizes());
        if (failed != nullptr && record().tuning.at(failed->sizes) == configuration) return failed;
    }
    return nullptr;
}

TuningResult Tuner::result() const {
    TuningResult result = result_;
    result.record = record();
    result.default_configuration = default_;
    result.lacks_outputs = evaluator_.lacks_outputs();
    result.tuning = tuning();
    const bool has_pins = std::ranges::any_of(finals_, &tune::Finals::is_pinned);
    for (const auto& finals : finals_) {
        if (!result.tuning || (has_pins && !finals.is_pinned)) continue;
        const Configuration& served = result.tuning->at(finals.sizes);
        if (const auto time_us = finals.time_us(served)) result.winners.push_back({finals, served, *time_us});
    }
    if (const auto* failed = history_.failure_of(default_, record().codelet.largest_sizes()))
        result.default_failure = *failed;
    result.failures = history_.first_failures();
    if (const auto [failed, count] = history_.commonest_failure(); failed != nullptr)
        std::tie(result.commonest_failure, result.commonest_count) = std::pair(*failed, count);

    const auto has_a_time = [&](const Sizes& sizes) { return !history_.fastest_at(sizes, 1).empty(); };
    const bool has_survivors = result.trace.size() + result.resumed == 0
                                   ? !has_tried_all_
                                   : std::ranges::any_of(search_sizes_, has_a_time);
    if (result.winners.empty())
        result.cause = result.stopped_by || has_survivors ? result.stopped_by : result.commonest_failure;
    return result;
}

}  // namespace perfcal::engine
