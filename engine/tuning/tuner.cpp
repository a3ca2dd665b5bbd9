#include "engine/tuning/tuner.h"

#include <algorithm>

#include "engine/search/ranges.h"
#include "engine/sizes/size_grid.h"
#include "engine/tuning/live_search.h"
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

// Finalists that a size sends to its own finals, and to others'.
constexpr size_t own_finalists = 6;
constexpr size_t shared_finalists = 2;

constexpr size_t most_surveyed = 32;  // configurations at each size
constexpr double seconds_for_midpoints = 15;

constexpr double costliest_remainder_s = 0.02;  // for an evaluation; costlier sizes get fewer checks

constexpr int planned_rounds = 9;
constexpr int most_rounds = 24;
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
    within(seconds, [&] {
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
    evaluator_.pool().stop();
    evaluator_.new_process();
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
            evaluator_.compile({pilot});
            time_us = evaluator_.time(pilot, sizes, SearchStage::pilot).time_us;
            // A process's first evaluation also pays for what a driver sets up once.
            if (time_us && is_first) time_us = evaluator_.time(pilot, sizes, SearchStage::pilot).time_us;
        });
        if (!time_us) return;
        ramp_[volume(sizes)] = {sizes, *time_us};
        sweep.record(evaluator_.prices().at(sizes).costs, std::array{StoredTime{sizes}});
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
    run_.observer.on_stage(series_label(record()) + ", sizes");
    const double most_evaluation_s =
        seconds / (pins_.empty() ? evaluations_at_the_top : evaluations_beside_a_pin);
    Configuration pilot = requirements_.pilot();
    ramp_up(pilot, most_evaluation_s);
    search_sizes_ = pins_;
    if (!pins_.empty()) return;

    // The pilot may be what is broken, or far slower than the rest.
    if (const auto steps = doublings(record().codelet.sizes); ramp_.size() < 2) {
        const Sizes start =
            ramp_.empty() ? steps[std::min<size_t>(1, steps.size() - 1)] : ramp_.begin()->second.first;
        search(start,
               [budget = Budget(run_.executor, share::rescuing_the_pilot * seconds)] { return budget; });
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
    double process_s = evaluator_.process_start_s();
    for (const auto& [sizes, price] : evaluator_.prices()) {
        evaluations_s += price.evaluation_s;
        process_s += price.reference_s;
    }
    // About four run in a round; the first round and the checks before it add as much as four rounds.
    const double needed = planned_rounds * process_s + 4 * (planned_rounds + 4) * evaluations_s;
    return std::clamp(needed, share::least_for_finals * seconds, share::most_for_finals * seconds);
}

void Tuner::search(const Sizes& sizes, const std::function<Budget()>& budget) {
    run_.observer.on_stage(fmt::format("{}, {}", series_label(record()), record().codelet.describe(sizes)));
    const bool serves_a_range = pins_.empty() && requirements_.allows(requirements_.pilot(), sizes);
    const tune::Space space =
        tune::space_of(variant_, serves_a_range ? requirements_.around(sizes) : std::vector<Sizes>(1, sizes));
    result_.space_size = std::max(result_.space_size, space.size());
    LiveSearch live(space, sizes, request_, random_(), evaluator_, result_.trace);
    live.recall(history_.known_at(sizes));
    result_.resumed +=
        earlier_evaluations_.contains(sizes) ? earlier_evaluations_.extract(sizes).mapped() : 0;
    std::vector<Configuration> seeds = history_.seeds_for(sizes);
    seeds.insert(seeds.begin(), {default_, record().tuning.at(sizes)});
    live.run(seeds, budget);
    result_.is_thin = !live.has_tried_all() && !request_.evaluations &&
                      result_.trace.size() + result_.resumed < fewest_evaluations;
    has_tried_all_ = live.has_tried_all();
}

void Tuner::search_all(double seconds) {
    const bool is_unbounded = request_.is_unbounded();
    const double survey_s = pins_.empty() ? share::survey * seconds : 0;
    for (size_t i = 0; i < search_sizes_.size(); ++i) {
        // Across sizes, the first search finds and compiles much of what the others will need.
        const double weight = i == 0 && pins_.empty() ? 2 : 1;
        const double part = weight / (weight + static_cast<double>(search_sizes_.size() - i - 1));
        search(search_sizes_[i], [&, start_s = run_.executor.now_s()] {
            const Budget all = budget_.without(seconds_for_finals(seconds) + survey_s);
            return is_unbounded ? Budget(run_.executor, INFINITY)
                                : all.without((1 - part) * (all.end_s() - start_s));
        });
    }
    if (is_unbounded) budget_ = budget_.at_least(seconds);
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
    run_.observer.on_stage(series_label(record()) + ", other sizes");
    const std::vector<Sizes> all = all_sizes();
    for (size_t i = 0; i < all.size(); ++i) {
        const Budget own = budget.first(budget.left_s() / static_cast<double>(all.size() - i));
        double best_us = INFINITY;
        for (const auto& [configuration, time_us] : history_.known_at(all[i]))
            best_us = std::min(best_us, time_us.value_or(INFINITY));
        size_t left = most_surveyed;
        for (const auto& each : history_.promising_at(all[i])) {
            if (own.is_spent() || left == 0) break;
            if (!evaluator_.pool().is_done(evaluator_.kernel_of(each))) continue;
            evaluator_.compile({each});  // which waits for any that would disturb it
            best_us = std::min(
                best_us,
                evaluator_.time(each, all[i], SearchStage::survey, best_us).time_us.value_or(INFINITY));
            --left;
        }
    }
}

/// A failure goes into the history.
void Tuner::check_remainders(const Configuration& configuration, const Sizes& origin) {
    const std::vector<SizeRange>& ranges = record().codelet.sizes;
    const auto& prices = evaluator_.prices();
    const auto is_cheap = [&](const auto price) {
        return price != prices.end() &&
               price->second.evaluation_s + price->second.reference_s <= costliest_remainder_s;
    };
    std::vector<Sizes> all = small_remainders(ranges);
    if (!is_cheap(prices.begin())) all.resize(std::min(all.size(), fewest_remainders));
    all.push_back(requirements_.awkward_near(origin));
    if (is_cheap(prices.find(origin)))
        std::ranges::copy(remainders_below(ranges, origin), std::back_inserter(all));
    const double usual_us = history_.known_at(origin)[configuration].value_or(INFINITY);
    for (const auto& sizes : all) {
        if (!evaluator_.check(configuration, sizes, usual_us)) return;
    }
}

/// The fastest there that are right at awkward sizes too.
std::vector<Configuration> Tuner::finalists_from(const Sizes& origin, size_t count) {
    for (;;) {
        std::vector<Configuration> fastest = history_.fastest_at(origin, count);
        std::vector<Configuration> unchecked = fastest;
        // These two enter the finals whatever their times.
        for (const auto& each : {default_, record().tuning.at(origin)}) {
            if (history_.failure_of(each, origin) == nullptr) unchecked.push_back(each);
        }
        std::erase_if(unchecked, [&](const auto& each) { return checked_.contains(each); });
        if (unchecked.empty()) return fastest;
        evaluator_.compile(unchecked);
        for (const auto& each : unchecked) {
            if (!checked_.contains(each)) check_remainders(each, origin);
            checked_.insert(each);
        }
    }
}

/// After a failure, this enters those that have moved up.
void Tuner::enter_finalists() {
    for (const auto& sizes : finals_.empty() ? all_sizes() : std::vector<Sizes>{}) {
        tune::Finals& finals = finals_.emplace_back(sizes, incumbent_at(sizes), default_);
        finals.is_pinned = std::ranges::count(pins_, sizes) != 0;
        for (const auto& each : {default_, record().tuning.at(sizes)}) finals.enter(each);
    }
    for (size_t origin = 0; origin < finals_.size(); ++origin) {
        const bool is_searched = std::ranges::count(search_sizes_, finals_[origin].sizes) != 0;
        if (!is_searched && !pins_.empty()) continue;
        const std::vector<Configuration> fastest =
            finalists_from(finals_[origin].sizes, is_searched ? own_finalists : shared_finalists);
        for (size_t at = 0; at < finals_.size(); ++at) {
            // A range needs its configuration timed at each of its sizes.
            const bool is_near = at <= origin + 2 && origin <= at + 2;
            size_t count = is_searched ? shared_finalists : static_cast<size_t>(is_near);
            if (at == origin) count = fastest.size();
            for (size_t i = 0; i < std::min(count, fastest.size()); ++i) finals_[at].enter(fastest[i]);
        }
    }
}

/// Returns whether any of them was still running.
bool Tuner::withdraw_failures() {
    bool was_running = false;
    for (auto& finals : finals_) {
        was_running |= finals.withdraw_if(
            [&](const auto& each) { return history_.failure_of(each, finals.sizes) != nullptr; });
    }
    return was_running;
}

void Tuner::run_round(tune::Finals& finals, int round) {
    std::vector<Configuration> order = finals.running();
    std::ranges::shuffle(order, random_);
    evaluator_.compile(order);
    double to_beat_us = finals.time_us(default_).value_or(INFINITY);
    for (const auto& configuration : order) {
        if (history_.failure_of(configuration, finals.sizes) != nullptr) continue;
        // The two that must be beaten are never cut short.
        const bool is_challenger = configuration != default_ && configuration != finals.incumbent();
        const EvaluationRecord evaluation = evaluator_.time(configuration, finals.sizes, SearchStage::finals,
                                                            is_challenger ? to_beat_us : INFINITY);
        if (evaluation.time_us) {
            finals.record(configuration, round, *evaluation.time_us);
            to_beat_us = std::min(to_beat_us, *evaluation.time_us);
        } else if (!evaluation.failure) {
            finals.withdraw_if([&](const auto& each) { return each == configuration; });
        }
    }
}

/// Returns false if one that was running has failed, so that every size's result is open again.
bool Tuner::run_rounds() {
    // Short of time, it is the sizes that were searched that must have their turn.
    std::vector<tune::Finals*> open;
    for (auto& finals : finals_) open.push_back(&finals);
    std::stable_partition(open.begin(), open.end(), [&](const auto* each) {
        return std::ranges::count(search_sizes_, each->sizes) != 0;
    });
    for (int round = 0; round < most_rounds && !open.empty(); ++round) {
        const double start_s = run_.elapsed_s();
        evaluator_.new_process();
        ++round_;
        for (auto* finals : open) run_round(*finals, round_);
        evaluator_.pool().stop();
        if (withdraw_failures()) return false;
        const bool is_tight = round + budget_.left_s() / (run_.elapsed_s() - start_s) < (round == 0 ? 2 : 6);
        for (auto* finals : open) finals->thin(is_tight ? 1 : round < 2 ? 4 : round < 4 ? 3 : 2);
        std::erase_if(open, [](const auto* finals) { return finals->is_settled(); });
    }
    return true;
}

void Tuner::hold_finals() {
    run_.observer.on_stage(series_label(record()) + ", finals");
    do {
        enter_finalists();
        withdraw_failures();
    } while (!run_rounds());
}

void Tuner::disqualify(const SeriesResults& failed, double seconds) {
    evaluator_.store({failed.failed_at,
                      failed.record.tuning.at(failed.failed_at),
                      SearchStage::check,
                      {},
                      failed.failure});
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
    result.tuning = tuning();
    const bool has_pins = std::ranges::any_of(finals_, &tune::Finals::is_pinned);
    for (const auto& finals : finals_) {
        if (!result.tuning || (has_pins && !finals.is_pinned)) continue;
        const Configuration& served = result.tuning->at(finals.sizes);
        if (const auto time_us = finals.time_us(served)) result.winners.push_back({finals, served, *time_us});
    }
    if (const auto* failed = history_.failure_of(default_, record().codelet.largest_sizes()))
        result.default_failure = *failed;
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
