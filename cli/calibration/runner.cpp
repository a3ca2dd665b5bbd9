#include "cli/calibration/runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output.h"
#include "models/fitting/fit.h"

namespace perfcal {
namespace {

constexpr double first_sampling_s = 3e-3;

}  // namespace

double Runner::Station::weight() const {
    double total = 0;
    for (const auto* each : series) {
        if (!each->results.failure) total += each->implied_up_to ? 0.25 : 1;
    }
    // An accelerator is used for larger sizes, whose data takes longer to make, copy and check.
    return device.identity.resource == host_resource ? total : 3 * total;
}

Workflow Runner::workflow(Session& session, RunKind kind, std::function<void(std::deque<Series>&)> adjust) {
    return {kind, std::move(adjust), [&session](const Workbench& bench) {
                Runner(session, bench, session.start + session.options.budget_s)
                    .run(addresses_of(session.series));
            }};
}

Runner::Runner(Session& session, const Workbench& bench, double end)
    : database_(session.database.value()),
      options_(session.options),
      seed_(session.seed),
      bench_(bench),
      fitting_threads_(session.inventory.topology.cores),
      visitor_(options_, session.inventory.topology, end, bench.tick) {}

void Runner::run(const std::vector<Series*>& all) {
    bench_.progress.begin("compiling host code");
    visitor_.compile(all);
    for (auto* series : all) {
        if (stations_.empty() || &stations_.back().device != series->device)
            stations_.emplace_back(*series->device);
        stations_.back().series.push_back(series);
        series->earlier_cells = database_.count_cells_like(series->record());
        plan_sizes(*series);
    }
    fitting_threads_ = std::min(fitting_threads_, static_cast<int>(all.size()));
    for (auto& station : stations_) {
        bench_.progress.begin(fmt::format("{}, first runs", station.device.identity.id));
        for (auto* series : station.series) measure_first_size(station, *series);
    }
    // Each worker ends after its turn, which returns its memory. Time that it leaves goes to the rest.
    for (; !stations_.empty(); stations_.pop_front()) {
        if (stations_.front().weight() > 0 && now_s() < visitor_.end) run_campaign(stations_.front());
    }
}

double Runner::fair_share(const Station& station) const {
    double total_weight = 0;
    for (const auto& each : stations_) total_weight += each.weight();
    return total_weight > 0 ? (visitor_.end - now_s()) * station.weight() / total_weight : 0;
}

double Runner::fitting_seconds(const Series& series) const {
    const Sweep& sweep = *series.sweep;
    if (sweep.measured_count() == 0 || sweep.plan().extent == Sweep::Extent::revisits) return 0;
    const double each = expected_fit_seconds(
        sweep.measured_count() + static_cast<size_t>(series.earlier_cells), sweep.codelet().sizes.size());
    return each * static_cast<double>(sweep.timings_per_cell()) / fitting_threads_;
}

void Runner::make_up_for_timeout() {
    // Otherwise one hang could leave every other variant passed on the strength of one small size.
    double owed_s = 0;
    for (const auto& station : stations_) owed_s += 0.1 * station.weight();
    visitor_.end = std::max(visitor_.end, now_s() + std::min(owed_s, overdue_s));
}

void Runner::plan_sizes(Series& series) {
    CodeletInfo ranges = series.record().codelet;
    if (series.implied_up_to) ranges.sizes[0].to = *series.implied_up_to;
    series.plan.has_cheap_check = series.codelet != nullptr && series.codelet->check;
    if (series.implied_up_to) series.plan.extent = Sweep::Extent::ladder;
    series.sweep.emplace(ranges, series.plan, [this, &series](const Sizes& sizes) {
        const auto refusal = visitor_.jobs.refusal(series, sizes);
        if (refusal) store(series, {sizes, 0, 0, *refusal});
        return !refusal;
    });
}

void Runner::measure_first_size(Station& station, Series& series) {
    auto& ladder = series.sweep->ladder;
    // A device that has twice failed to start would only keep everything else waiting.
    if (station.failed_starts.size() >= 2 && !ladder.empty())
        return store(series, {ladder.front(), 0, 0, station.failed_starts.back()});
    if (!ladder.empty()) {
        const Cell cell{.sizes = ladder.front()};
        ladder.pop_front();
        measure(station, series, cell, first_sampling_s);
    }
    if (series.is_untried()) store(series, nothing_fits(series));
}

void Runner::run_campaign(Station& station) {
    bench_.progress.begin(station.device.identity.id);
    std::erase_if(station.series, [](const Series* series) { return series->sweep->is_stopped(); });
    std::vector<Sweep*> sweeps;
    for (auto* series : station.series) sweeps.push_back(&*series->sweep);
    double seconds = fair_share(station);
    Campaign campaign(sweeps, {.seconds = seconds,
                               .execution_limit_s = options_.timeout_s,
                               .reference_limit_s = visitor_.reference_limit_s(),
                               .seed = seed_,
                               .target_error = options_.target_error});
    // Counted back from the end, which comes nearer as there is more to fit.
    double for_others = visitor_.end - now_s() - seconds;
    while (const auto cell = campaign.next(visitor_.end - now_s() - for_others)) {
        const int timeouts = visitor_.timeouts;
        measure(station, *station.series[cell->sweep], *cell, campaign.sampling_seconds());
        if (visitor_.timeouts == timeouts) continue;
        // Every device bears the time that a hang has cost.
        seconds = fair_share(station);
        campaign.set_seconds(seconds);
        for_others = visitor_.end - now_s() - seconds;
    }
}

void Runner::measure(Station& station, Series& series, const Cell& cell, double sampling_s) {
    const SeriesRecord& record = series.record();
    bench_.progress.set_detail(
        fmt::format("{}/{} {}", record.codelet.name, record.variant, record.codelet.describe(cell.sizes)));
    const size_t times_before = series.results.times.size();
    const Visit visit = visitor_.visit(station.worker, series, cell, {options_.caches, sampling_s}, seed_);
    const Failure* failure = visit.failure();
    failure != nullptr && failure->phase == Phase::start ? station.failed_starts.push_back(*failure)
                                                         : station.failed_starts.clear();
    store(series, visit.record);
    if (visit.is_measured()) {
        const double fitting_before = fitting_seconds(series);
        series.sweep->record(visit.costs, std::span(series.results.times).subspan(times_before));
        visitor_.end -= fitting_seconds(series) - fitting_before;
    }
}

void Runner::store(Series& series, const CellRecord& cell) {
    series.results.add(cell);
    bench_.writer->add(series.record(), cell);
    if (series.results.failure) {
        series.sweep->stop();
        if (series.results.failure->outcome == Outcome::timeout) make_up_for_timeout();
        bench_.progress.note(describe_failure(series.results));
    }
}

}  // namespace perfcal
