#include "cli/qualification/qualifier.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/qualification/diagnosis.h"
#include "engine/sizes/qualification_sizes.h"
#include "engine/sizes/size_grid.h"
#include "models/comparison/times.h"

namespace perfcal {
namespace {

constexpr int fewest_rounds = 10;
constexpr double shortest_s = 15;               // a shared host can seem steady for seconds on end
constexpr double sampling_s = 2.5e-3;           // short, as processes differ by more than samples do
constexpr double costliest_reference_s = 0.02;  // where a cheap check can stand in
constexpr double costliest_remainder_s = 2e-3;  // for one execution with its check, above the small sizes
constexpr size_t diagnoses_required = 3;        // whatever the budget
constexpr int most_soak_failures = 100;

double weight_of(const Station& station) {
    return static_cast<double>(station.members.size()) * weight_on(station.device);
}

/// A cell that a series could take next, and the seconds that each visit would cost.
struct NextCell {
    Series* series = nullptr;
    std::deque<Sizes>* ramp_sizes = nullptr;
    Cell cell;
    double seconds = INFINITY;
    bool is_negligible = false;
};

NextCell next_step(Series& series, std::deque<Sizes>& ramp_sizes, double timeout_s) {
    while (!ramp_sizes.empty() && !series.sweep->admits(ramp_sizes.front())) ramp_sizes.pop_front();
    if (ramp_sizes.empty() || series.results.failure) return {};
    const Costs costs = series.sweep->predict(ramp_sizes.front());
    if (costs.execution > timeout_s / 3) return {};
    const bool with_reference = !series.plan.has_cheap_check || costs.reference <= costliest_reference_s;
    const auto clocks = static_cast<double>(series.sweep->timings_per_cell());
    const double timing_s =
        std::max(sampling_s, static_cast<double>(fewest_samples(costs.execution)) * costs.execution);
    return {
        &series,
        &ramp_sizes,
        {.sizes = ramp_sizes.front(),
         .with_reference = with_reference,
         .expected_execution_s = costs.execution},
        costs.handling + (with_reference ? costs.reference : 0) + 2 * costs.execution + clocks * timing_s};
}

/// One disturbed visit must not make every larger size look too costly.
Costs least_of(const Costs& a, const Costs& b) {
    return {std::min(a.execution, b.execution), std::min(a.reference, b.reference),
            std::min(a.handling, b.handling)};
}

/// A size that the plan has and the run lacks must not look as if nobody had asked for it.
void note_unvisited_cells(Station& station) {
    for (auto* series : station.members) {
        for (const Cell& cell : series->cells) {
            if (!series->results.failure && !has_met(series->results, cell.sizes))
                station.store(*series, {cell.sizes, 0, 0, Skipped{budget_ended}});
        }
    }
}

bool is_worth_soaking(const Series& series) {
    const auto& failure = series.results.failure;
    if (series.probe == ProbeKind::compile_time || series.is_untried()) return false;
    if (!failure) return true;
    const int most = failure->outcome == Outcome::timeout ? 3 : most_soak_failures;
    return series.results.has_fault() && failure->phase > Phase::compile && series.results.failures < most;
}

}  // namespace

Qualifier::Qualifier(const Session& session, const QualifyOptions& options, const Workbench& bench)
    : session_(session),
      options_(options),
      bench_(bench),
      visitor_(session.options, session.inventory.topology, session.start + session.options.budget_s,
               bench.tick),
      random_(session.seed) {}

void Qualifier::run(std::deque<Series>& all) {
    bench_.progress.begin("compiling host code");
    visitor_.compile(addresses_of(all));
    for (auto& series : all) {
        if (stations_.empty() || &stations_.back().device != series.device) {
            stations_.emplace_back(*series.device, visitor_, bench_,
                                   std::min(5.0, 0.05 * session_.options.budget_s));
        }
        prepare(stations_.back(), series);
    }
    try {
        run_rounds();
    } catch (...) {
        for (auto& station : stations_) station.end_turn();
        throw;
    }
    for (auto& station : stations_) note_unvisited_cells(station);
}

void Qualifier::prepare(Station& station, Series& series) {
    series.plan.has_cheap_check = series.codelet != nullptr && series.codelet->check;
    if (!series.plan.pins.empty()) pinned_.insert(&series);
    for (const auto& sizes : std::exchange(series.plan.pins, {}))
        series.cells.push_back(chosen_cell(series, sizes));
    for (const auto& cell : series.cells) series.plan.ramp_sizes.push_back(cell.sizes);
    series.sweep.emplace(series.record().codelet, series.plan, [this, &station, &series](const Sizes& sizes) {
        const auto refusal = visitor_.jobs.refusal(series, sizes);
        if (refusal) station.store(series, {sizes, 0, 0, *refusal});
        return !refusal;
    });
    std::erase_if(series.cells, [&](const Cell& cell) { return !series.sweep->admits(cell.sizes); });
    std::ranges::stable_sort(series.cells, {}, [](const Cell& cell) { return volume(cell.sizes); });
    if (series.sweep->ramp.empty()) {
        // A probe that does not fit was not asked for by size, and is merely not covered.
        if (!series.probe) station.store(series, nothing_fits(series));
        return;
    }
    if (series.cells.empty()) series.cells.push_back({.sizes = series.sweep->ramp.front()});
    station.members.push_back(&series);
}

void Qualifier::run_rounds() {
    bench_.progress.begin("first processes");
    int round = 0;
    for (; round < options_.processes && (round == 0 || now_s() < visitor_.end); ++round) {
        if (round == 2) bench_.progress.begin("repeating the plan");
        if (round >= 16 && round % 8 == 0 && session_.seconds() >= shortest_s && is_steady_enough()) break;
        double total_weight = 0;
        for (const auto& station : stations_) total_weight += weight_of(station);
        // A plan of few series can spare time for the many processes that a noisy machine needs.
        const double left_s = visitor_.end - now_s();
        const double rounds = std::clamp(left_s / (0.1 * total_weight), 1.0 * fewest_rounds, 24.0);
        const double round_s = left_s / std::min(rounds, 1.0 * options_.processes);
        for (auto& station : stations_)
            take_turn(station, round, round_s * weight_of(station) / total_weight);
        for (auto& station : stations_) diagnose(station);
    }
    if (options_.soak_s > 0) soak(round);
}

/// It looks at how the times scatter and not at how they differ, so stopping cannot favour a verdict.
bool Qualifier::is_steady_enough() const {
    std::deque<SeriesTimes> pairs;
    std::vector<SeriesTimes*> all;
    for (const auto& series : session_.series) {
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

/// Dear cells leave the later rounds to cheap ones. One that has become far slower shows it in a few visits.
bool Qualifier::is_retired(const Entry& entry) {
    const auto [count, last_s, least_costs] = visits_[entry];
    return (count >= 5 && last_s > session_.options.budget_s / fewest_rounds) ||
           (count >= fewest_rounds && last_s > 0.04 && (entry.second > 0 || entry.first->probe));
}

std::vector<Qualifier::Entry> Qualifier::order_of(const Station& station, int round) {
    std::vector<Entry> order;
    for (auto* series : station.members) {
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

void Qualifier::take_turn(Station& station, int round, double share_s) {
    const auto has_failed = [](const Series* series) { return series->results.failure.has_value(); };
    if (std::ranges::all_of(station.members, has_failed) || (round > 0 && now_s() >= visitor_.end)) return;
    station.begin_turn(round, session_.seed + round);
    const double start = now_s();
    const std::vector<Entry> order = order_of(station, round);
    for (const Entry& entry : order) {
        const bool is_required = round == 0 && entry.second == 0;
        if (!has_failed(entry.first) && !is_retired(entry) && (is_required || now_s() < visitor_.end))
            measure(station, entry);
    }
    if (round == 1) {
        // The first cell paid for the process's start, and would make its series' larger sizes look too
        // costly.
        if (const Series* first = order[0].first;
            !has_failed(first) && first->plan.ramp_sizes.empty() && first->sweep->ramp.size() > 1)
            measure(station, order[0]);
        // Where starting a process takes all the share, there will be fewer rounds.
        const double spent_s = now_s() - start;
        ramp_up(station, now_s() + std::max(share_s - spent_s, 0.4 * std::max(share_s, spent_s)));
        check_remainders(station, share_s / 2);
    }
    station.end_turn();
}

bool Qualifier::measure(Station& station, const Entry& entry) {
    Series& series = *entry.first;
    Cell& cell = series.cells[entry.second];
    // Executions in a row show a fault that comes every few calls; the smallest size is where they are cheap.
    Sampling sampling{.seconds = sampling_s,
                      .checks = 16,
                      .checking_s = entry.second == 0 ? 0.01 : 0.002,
                      .watches_host = true};
    if (series.probe == ProbeKind::compile_time) sampling = {.caches = {}, .watches_host = true};
    const size_t times_before = series.results.times.size();
    const Stopwatch watch;
    const auto costs = station.visit(series, cell, sampling);
    if (!costs) return false;
    cell.expected_execution_s = costs->execution;
    Visits& visits = visits_[entry];
    visits = {visits.count + 1, watch.seconds(),
              visits.count == 0 ? *costs : least_of(visits.least_costs, *costs)};
    series.sweep->record(visits.least_costs, std::span(series.results.times).subspan(times_before));
    return true;
}

void Qualifier::ramp_up(Station& station, double until) {
    std::vector<std::pair<Series*, QualificationSizes>> climbers;
    for (auto* series : station.members) {
        if (!series->plan.ramp_sizes.empty() || series->sweep->measured_count() == 0) continue;
        climbers.emplace_back(series, QualificationSizes(*series->sweep)).second.main.pop_front();
    }
    for (const auto part : {&QualificationSizes::main, &QualificationSizes::between}) {
        for (;;) {
            NextCell cheapest;
            for (auto& [series, ramp_sizes] : climbers) {
                NextCell step = next_step(*series, ramp_sizes.*part, session_.options.timeout_s);
                if (step.seconds >= cheapest.seconds) continue;
                cheapest = std::move(step);
                cheapest.is_negligible =
                    series->record().codelet.memory_at(cheapest.cell.sizes) < ramp_sizes.negligible_bytes;
            }
            if (now_s() + cheapest.seconds > std::min(until, visitor_.end)) break;
            cheapest.ramp_sizes->pop_front();
            const auto take = cheapest.is_negligible ? &Qualifier::scout : &Qualifier::add_cell;
            const Stopwatch watch;
            if ((this->*take)(station, *cheapest.series, cheapest.cell)) continue;
            cheapest.ramp_sizes->clear();
            until += watch.seconds();  // a hang must not cost the others their sizes
        }
    }
}

bool Qualifier::add_cell(Station& station, Series& series, const Cell& cell) {
    if (std::ranges::count(series.cells, cell.sizes, &Cell::sizes) != 0) return true;
    series.cells.push_back(cell);
    if (measure(station, {&series, series.cells.size() - 1})) return true;
    if (!series.results.failure) series.cells.pop_back();
    return false;
}

/// Only a failure is kept.
Visit Qualifier::run_once(Station& station, Series& series, const Cell& cell, const Sampling& sampling) {
    Visit visit = visitor_.visit(station.worker, series, cell, sampling, session_.seed);
    if (visit.failure() != nullptr) {
        series.cells.push_back(cell);
        station.store(series, visit.record);
    }
    return visit;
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
    std::erase_if(all,
                  [&](const Cell& cell) { return visitor_.jobs.refusal(series, cell.sizes).has_value(); });
    return all;
}

/// Each series' first few are part of the plan. The others get `seconds` in all.
void Qualifier::check_remainders(Station& station, double seconds) {
    std::multimap<size_t, std::pair<Series*, Cell>> in_turn;
    for (auto* series : station.members) {
        if (series->probe || series->results.failure || series->is_untried() || pinned_.contains(series))
            continue;
        size_t turn = 0;
        for (auto& cell : remainders_of(*series)) in_turn.emplace(turn++, std::pair(series, std::move(cell)));
    }
    const double until = now_s() + seconds;
    for (const auto& [turn, check] : in_turn) {
        const auto& [series, cell] = check;
        const bool is_planned = turn < fewest_remainders;
        if (!is_planned && now_s() > std::min(until, visitor_.end)) return;
        if (series->results.failure || has_met(series->results, cell.sizes)) continue;
        if (now_s() < visitor_.end) {
            run_once(station, *series, cell, {.caches = {}});
        } else {
            station.store(*series, {cell.sizes, 0, 0, Skipped{budget_ended}});
        }
    }
}

/// Runs a size once, to learn what the next will cost.
bool Qualifier::scout(Station& station, Series& series, const Cell& cell) {
    const Visit visit = run_once(station, series, cell, {.seconds = 0});
    SeriesResults scouted;
    scouted.add(visit.record);
    if (visit.is_measured()) series.sweep->record(visit.costs, scouted.times);
    return visit.is_measured();
}

void Qualifier::diagnose(Station& station) {
    for (auto* series : station.members) {
        SeriesResults& results = series->results;
        if (!results.has_fault() || diagnosed_.contains(series)) continue;
        if (diagnosed_.size() >= diagnoses_required && now_s() >= visitor_.end) return;
        diagnosed_.insert(series);
        const Failure failure = results.failure.value();
        const Cell cell = *std::ranges::find(series->cells, results.failed_at, &Cell::sizes);
        bench_.progress.set_detail("examining " + results.record.codelet.name);
        const double end = std::exchange(visitor_.end, std::max(visitor_.end, now_s() + 5));
        const std::string unoptimised =
            try_unoptimised(visitor_, *series, failure, cell, results.failed_seed);
        if (!unoptimised.empty()) results.record.details[when_unoptimised] = unoptimised;
        // Another kernel may have spoilt the process that it failed in.
        if (failure.phase > Phase::compile && failure.outcome != Outcome::timeout) {
            const Visit visit = run_alone(visitor_, *series, cell, results.failed_seed);
            if (visit.skipped() == nullptr) {
                results.record.details[when_alone] = visit.is_measured() ? "it passes" : "it fails again";
                station.store(*series, visit.record);
            }
        }
        visitor_.end = end;
        bench_.writer->update(results.record);
    }
}

void Qualifier::soak(int round) {
    bench_.progress.begin("soaking");
    visitor_.end = now_s() + options_.soak_s;
    for (bool has_work = true; has_work && now_s() < visitor_.end; ++round) {
        has_work = false;
        for (auto& station : stations_) {
            has_work |= soak_turn(station, round);
            diagnose(station);
        }
    }
}

/// Returns whether anything was left to try.
bool Qualifier::soak_turn(Station& station, int round) {
    if (std::ranges::none_of(station.members, [](const Series* each) { return is_worth_soaking(*each); }))
        return false;
    // Long enough to outweigh a process's start, and short enough that every device gets a turn.
    const double turn_s = std::min(10.0, options_.soak_s / static_cast<double>(stations_.size()));
    const double until = std::min(visitor_.end, now_s() + turn_s);
    const std::vector<Entry> order = order_of(station, round);
    const Sampling sampling{.caches = {},
                            .checks = INT32_MAX,
                            .checking_s = std::min(0.25, 0.5 * turn_s / static_cast<double>(order.size()))};
    station.begin_turn(round, session_.seed + round);
    for (const auto& [series, index] : order) {
        if (now_s() < until && is_worth_soaking(*series))
            station.visit(*series, series->cells[index], sampling);
    }
    station.end_turn();
    return true;
}

}  // namespace perfcal
