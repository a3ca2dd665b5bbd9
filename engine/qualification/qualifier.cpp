#include "engine/qualification/qualifier.h"

#include <algorithm>

#include "core/units.h"
#include "engine/qualification/diagnosis.h"
#include "engine/sizes/size_grid.h"
#include "engine/sizes/sweep.h"
#include "engine/verification.h"
#include "models/comparison/times.h"

namespace perfcal::engine {
namespace {

constexpr double shortest_s = 15;                  // a shared host can seem steady for seconds on end
constexpr double sampling_s = 2.5e-3;              // short, as processes differ by more than samples do
constexpr double costliest_remainder_s = 2e-3;     // for one execution with its check, above the small sizes
constexpr size_t diagnoses_required = 3;           // whatever the budget
constexpr double diagnosis_s = 5;                  // for each of them
constexpr int least_steady_rounds = 16;            // steadiness is judged from here on, every half as many
constexpr double costliest_lasting_cell_s = 0.04;  // a costlier one stops after the fewest rounds
constexpr int most_soak_failures = 100;

/// The sizes that a qualification may take from a series' ramp. They are the same in every run.
struct QualificationSizes {
    std::deque<Sizes> main;     ///< a small awkward size, then steps of about sixteen times the work
    std::deque<Sizes> between;  ///< awkward sizes between those, for when time is left

    /// Sizes with less data time only the launch, as the first does. They are steps, and not worth repeating.
    double negligible_bytes = 0;

    explicit QualificationSizes(const Sweep& sweep) {
        const auto& ramp = sweep.ramp;
        const CodeletInfo& codelet = sweep.codelet();
        negligible_bytes = std::min<double>(128 * kib, codelet.memory_at(codelet.largest_sizes()) / 1000);
        for (size_t i = 0; i < ramp.size(); ++i) {
            if (i == 1 && ramp.size() > 2) continue;  // the smallest, which is about the first
            if (i == 0 || (ramp.size() - i) % 2 == 1) {
                main.push_back(ramp[i]);
            } else if (codelet.memory_at(ramp[i]) >= negligible_bytes) {
                between.push_back(awkward_below(codelet.sizes, ramp[i]));
            }
        }
    }
};

/// A cell that a series could take next, and the seconds that each visit would cost.
struct NextCell {
    Series* series = nullptr;
    std::deque<Sizes>* queue = nullptr;
    Cell cell;
    double seconds = INFINITY;
    bool is_negligible = false;
};

NextCell next_step(Series& series, std::deque<Sizes>& queue, double timeout_s) {
    while (!queue.empty() && !series.sweep->admits(queue.front())) queue.pop_front();
    if (queue.empty() || series.results.failure) return {};
    const Costs costs = series.sweep->predict(queue.front());
    if (costs.execution > timeout_s / 3) return {};
    const bool with_reference = runs_reference(series.plan, for_new_qualified_cell, costs.reference);
    const auto clocks = static_cast<double>(series.sweep->timings_per_cell());
    const double timing_s =
        std::max(sampling_s, static_cast<double>(fewest_samples(costs.execution)) * costs.execution);
    return {
        &series,
        &queue,
        {.sizes = queue.front(), .with_reference = with_reference, .expected_execution_s = costs.execution},
        costs.handling + (with_reference ? costs.reference : 0) + 2 * costs.execution + clocks * timing_s};
}

/// One disturbed visit must not make every larger size look too costly.
Costs least_of(const Costs& a, const Costs& b) {
    return {std::min(a.execution, b.execution), std::min(a.reference, b.reference),
            std::min(a.handling, b.handling)};
}

/// Runs a size once, to learn what the next will cost.
bool try_size(Turn& turn, Series& series, const Cell& cell) {
    const Visit visit = turn.try_once(series, cell, {.seconds = 0});
    SeriesResults tried;
    tried.add(visit.record);
    if (visit.is_measured()) series.sweep->record(visit.costs, tried.times);
    return visit.is_measured();
}

bool has_failed(const Series* series) {
    return series->results.failure.has_value();
}

bool is_worth_soaking(const Series& series) {
    const auto& failure = series.results.failure;
    if (series.probe == ProbeKind::compile_time || series.is_untried()) return false;
    if (!failure) return true;
    const int most = failure->outcome == Outcome::timeout ? 3 : most_soak_failures;
    return series.results.has_fault() && failure->phase > Phase::compile && series.results.failures < most;
}

}  // namespace

Qualifier::Qualifier(Run& run, const QualifyRequest& request)
    : run_(run),
      request_(request),
      budget_(run.budget.minus(closing_s(run.request.budget_s))),
      random_(run.result.seed) {}

void Qualifier::measure() {
    run_.observer.on_stage("compiling");
    std::vector<Series*> all = addresses_of(run_.result.series);
    run_.compile_host_code(all, budget_);
    std::erase_if(all, [&](Series* series) { return !prepare(*series); });
    devices_ = handles_for(run_, all, budget_);
    const int rounds = run_rounds();
    if (request_.soak_s > 0) soak(rounds);
    // A size that the plan has and the run lacks must not look as if nobody had asked for it.
    for (auto* series : all) {
        for (const Cell& cell : series->cells) {
            if (!has_failed(series) && !has_result_at(series->results, cell.sizes))
                run_.store(*series, {cell.sizes, 0, 0, Skipped{budget_ended}});
        }
    }
}

/// Returns whether it has anything to run.
bool Qualifier::prepare(Series& series) {
    if (!series.plan.pins.empty()) pinned_.insert(&series);
    for (const auto& sizes : std::exchange(series.plan.pins, {}))
        series.cells.push_back(chosen_cell(series, sizes));
    for (const auto& cell : series.cells) series.plan.fixed_sizes.push_back(cell.sizes);
    series.sweep.emplace(series.record().codelet, series.plan, [this, &series](const Sizes& sizes) {
        const auto refusal = run_.jobs.refusal(series, sizes);
        if (refusal) run_.store(series, {sizes, 0, 0, *refusal});
        return !refusal;
    });
    std::erase_if(series.cells, [&](const Cell& cell) { return !series.sweep->admits(cell.sizes); });
    std::ranges::stable_sort(series.cells, {}, [](const Cell& cell) { return volume(cell.sizes); });
    if (series.sweep->ramp.empty()) {
        // A probe that does not fit was not asked for by size, and is merely not covered.
        if (!series.probe) run_.store(series, nothing_fits(series));
        return false;
    }
    if (series.cells.empty()) series.cells.push_back({.sizes = series.sweep->ramp.front()});
    return true;
}

/// Returns how many there were.
int Qualifier::run_rounds() {
    run_.observer.on_stage("first rounds");
    int round = 0;
    for (; round < request_.processes && (round == 0 || !budget_.is_spent()); ++round) {
        if (round == 2) run_.observer.on_stage("repeating the plan");
        if (round >= least_steady_rounds && round % (least_steady_rounds / 2) == 0 &&
            run_.elapsed_s() >= shortest_s && is_steady_enough())
            break;
        const double weight = weight_of(devices_);
        const double seconds = round_s(budget_.left_s(), weight, request_.processes);
        for (auto& device : devices_) {
            if (std::ranges::all_of(device.members, has_failed) || (round > 0 && budget_.is_spent()))
                continue;
            const double share_s = seconds * weight_of(device.members) / weight;
            Turn::take(run_, device, budget_, round, [&](Turn& turn) { take_turn(turn, round, share_s); });
        }
        for (const auto& device : devices_) diagnose_faults(device);
    }
    return round;
}

/// It looks at how the times scatter and not at how they differ, so stopping cannot favour a verdict.
bool Qualifier::is_steady_enough() const {
    std::deque<SeriesTimes> pairs;
    std::vector<SeriesTimes*> all;
    for (const auto& series : run_.result.series) {
        if (series.results.failure || series.results.times.empty()) continue;
        const bool has_baseline = series.baseline != nullptr && !series.baseline->failure &&
                                  series.baseline->run_kind == RunKind::qualification;
        all.push_back(&pairs.emplace_back(
            SeriesTimes{has_baseline ? series.baseline : &series.results, &series.results}));
    }
    compare_times(all, {});
    return std::ranges::all_of(pairs, [](const SeriesTimes& pair) {
        return pair.cells.empty() ||
               std::ranges::min(pair.cells, {}, &CellChange::detectable).detectable <= 0.8 * must_see;
    });
}

/// Costly cells leave the later rounds to cheap ones. One that has become far slower shows it in a few
/// visits.
bool Qualifier::is_retired(const Entry& entry) {
    const auto [count, last_s, least_costs] = visits_[entry];
    return (count >= 5 && last_s > run_.request.budget_s / fewest_rounds) ||
           (count >= fewest_rounds && last_s > costliest_lasting_cell_s &&
            (entry.second > 0 || entry.first->probe));
}

std::vector<Qualifier::Entry> Qualifier::order_of(const DeviceHandle& device, int round) {
    std::vector<Entry> order;
    for (auto* series : device.members) {
        for (size_t i = 0; i < series->cells.size(); ++i) order.emplace_back(series, i);
    }
    std::ranges::shuffle(order, random_);
    // From small to large at first, so that a failure is met at its smallest size. A compiler's first use in
    // a process is slower than the rest, so its probe always comes last.
    std::ranges::stable_sort(order, {}, [&](const Entry& entry) {
        return std::pair(entry.first->probe == ProbeKind::compile_time, round == 0 ? entry.second : 0);
    });
    return order;
}

void Qualifier::take_turn(Turn& turn, int round, double share_s) {
    const double start_s = run_.elapsed_s();
    const std::vector<Entry> order = order_of(turn.device, round);
    for (const Entry& entry : order) {
        const bool is_required = round == 0 && entry.second == 0;
        if (!has_failed(entry.first) && !is_retired(entry) && (is_required || !budget_.is_spent()))
            measure(turn, entry);
    }
    if (round != 1) return;
    // The first cell paid for the process's start, and would make its series' larger sizes look too costly.
    if (const Series* first = order[0].first;
        !has_failed(first) && first->plan.fixed_sizes.empty() && first->sweep->ramp.size() > 1)
        measure(turn, order[0]);
    const double spent_s = run_.elapsed_s() - start_s;
    ramp_up(turn, std::max(share_s - spent_s, share::least_for_new_cells * std::max(share_s, spent_s)));
    check_remainders(turn, share::remainders * share_s);
}

bool Qualifier::measure(Turn& turn, const Entry& entry) {
    Series& series = *entry.first;
    Cell& cell = series.cells[entry.second];
    // Executions in a row show a fault that comes every few calls; the smallest size is where they are cheap.
    Sampling sampling{.seconds = sampling_s,
                      .checks = 16,
                      .checking_s = entry.second == 0 ? 0.01 : 0.002,
                      .watches_host = true};
    if (series.probe == ProbeKind::compile_time) sampling = {.caches = {}, .watches_host = true};
    const size_t times_before = series.results.times.size();
    const double start_s = run_.elapsed_s();
    const auto costs = turn.measure(series, cell, sampling);
    if (!costs) return false;
    cell.expected_execution_s = costs->execution;
    Visits& visits = visits_[entry];
    visits = {visits.count + 1, run_.elapsed_s() - start_s,
              visits.count == 0 ? *costs : least_of(visits.least_costs, *costs)};
    series.sweep->record(visits.least_costs, std::span(series.results.times).subspan(times_before));
    return true;
}

void Qualifier::ramp_up(Turn& turn, double seconds) {
    Budget budget(run_.executor, seconds);
    std::vector<std::pair<Series*, QualificationSizes>> ramps;
    for (auto* series : turn.device.members) {
        if (!series->plan.fixed_sizes.empty() || series->sweep->measured_count() == 0) continue;
        ramps.emplace_back(series, QualificationSizes(*series->sweep)).second.main.pop_front();
    }
    for (const auto part : {&QualificationSizes::main, &QualificationSizes::between}) {
        for (;;) {
            NextCell cheapest;
            for (auto& [series, ramp] : ramps) {
                NextCell step = next_step(*series, ramp.*part, run_.request.timeout_s);
                if (step.seconds >= cheapest.seconds) continue;
                cheapest = std::move(step);
                cheapest.is_negligible =
                    series->record().codelet.memory_at(cheapest.cell.sizes) < ramp.negligible_bytes;
            }
            if (cheapest.seconds > std::min(budget.left_s(), budget_.left_s())) break;
            cheapest.queue->pop_front();
            const double left_s = budget.left_s();
            Series& series = *cheapest.series;
            if (cheapest.is_negligible ? try_size(turn, series, cheapest.cell)
                                       : add_cell(turn, series, cheapest.cell))
                continue;
            cheapest.queue->clear();
            budget = budget.at_least(left_s);  // a hang must not cost the others their sizes
        }
    }
}

bool Qualifier::add_cell(Turn& turn, Series& series, const Cell& cell) {
    if (std::ranges::count(series.cells, cell.sizes, &Cell::sizes) != 0) return true;
    series.cells.push_back(cell);
    if (measure(turn, {&series, series.cells.size() - 1})) return true;
    if (!series.results.failure) series.cells.pop_back();
    return false;
}

/// The most telling first: a few small sizes, those below its largest cheap cell, and then the other small
/// ones.
std::vector<Cell> Qualifier::remainders_of(Series& series) {
    const std::vector<SizeRange>& ranges = series.record().codelet.sizes;
    std::vector<Cell> all;
    for (const auto& sizes : small_remainders(ranges)) all.push_back(chosen_cell(series, sizes));
    const Cell* largest = nullptr;
    for (size_t i = 1; i < series.cells.size(); ++i) {
        const auto& [count, last_s, costs] = visits_[{&series, i}];
        if (count > 0 && costs.execution + costs.reference + costs.handling <= costliest_remainder_s &&
            (largest == nullptr || volume(series.cells[i].sizes) > volume(largest->sizes)))
            largest = &series.cells[i];
    }
    auto place = all.begin() + std::min<ptrdiff_t>(fewest_remainders, std::ssize(all));
    for (const auto& sizes :
         largest != nullptr ? remainders_below(ranges, largest->sizes) : std::vector<Sizes>{})
        place = all.insert(place, {.sizes = sizes, .with_reference = largest->with_reference}) + 1;
    std::erase_if(all, [&](const Cell& cell) { return run_.jobs.refusal(series, cell.sizes).has_value(); });
    return all;
}

/// Each series' first few are part of the plan. The others get `seconds` in all.
void Qualifier::check_remainders(Turn& turn, double seconds) {
    std::multimap<size_t, std::pair<Series*, Cell>> by_rank;
    for (auto* series : turn.device.members) {
        if (series->probe || series->results.failure || series->is_untried() || pinned_.contains(series))
            continue;
        size_t rank = 0;
        for (auto& cell : remainders_of(*series)) by_rank.emplace(rank++, std::pair(series, std::move(cell)));
    }
    const Budget budget = budget_.at_most(seconds);
    for (const auto& [rank, check] : by_rank) {
        const auto& [series, cell] = check;
        if (rank >= fewest_remainders && budget.is_spent()) return;
        if (has_failed(series) || has_result_at(series->results, cell.sizes)) continue;
        if (budget_.is_spent()) {
            run_.store(*series, {cell.sizes, 0, 0, Skipped{budget_ended}});
        } else {
            turn.try_once(*series, cell, {.caches = {}});
        }
    }
}

void Qualifier::diagnose_faults(const DeviceHandle& device) {
    for (auto* series : device.members) {
        if (diagnosed_.size() >= diagnoses_required && budget_.is_spent()) return;
        if (series->results.has_fault() && diagnosed_.insert(series).second)
            diagnose(run_, budget_.at_least(diagnosis_s), *series);
    }
}

void Qualifier::soak(int round) {
    run_.observer.on_stage("soaking");
    budget_ = {run_.executor, request_.soak_s};
    for (bool has_work = true; has_work && !budget_.is_spent(); ++round) {
        has_work = false;
        for (auto& device : devices_) {
            if (std::ranges::any_of(device.members,
                                    [](const Series* each) { return is_worth_soaking(*each); })) {
                has_work = true;
                Turn::take(run_, device, budget_, round, [&](Turn& turn) { soak_turn(turn, round); });
            }
            diagnose_faults(device);
        }
    }
}

void Qualifier::soak_turn(Turn& turn, int round) {
    // Long enough to outweigh a process's start, and short enough that every device gets a turn.
    const double turn_s = std::min(10.0, request_.soak_s / static_cast<double>(devices_.size()));
    const Budget budget = budget_.at_most(turn_s);
    const std::vector<Entry> order = order_of(turn.device, round);
    const Sampling sampling{.caches = {},
                            .checks = INT32_MAX,
                            .checking_s = std::min(0.25, 0.5 * turn_s / static_cast<double>(order.size()))};
    for (const auto& [series, index] : order) {
        if (!budget.is_spent() && is_worth_soaking(*series))
            turn.measure(*series, series->cells[index], sampling);
    }
}

}  // namespace perfcal::engine
