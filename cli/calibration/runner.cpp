#include "cli/calibration/runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/calibration/precedent.h"
#include "cli/measuring/compile_ahead.h"
#include "cli/output.h"
#include "core/units.h"
#include "models/fitting/fit.h"

namespace perfcal {
namespace {

constexpr double first_sampling_s = 3e-3;
constexpr int most_spot_visits = 3;
constexpr double share_for_energy = 0.5;
constexpr double power_reading_s = 0.45;
constexpr double load_window_s = 0.3;  // the system counts in hundredths

/// Empty if the measurement bears out the series' spots.
std::string describe_miss(const Series& series, const Measurement& measured) {
    auto spot = series.precedent.value().spots.begin();
    for (const auto& timing : measured.timings) {
        if (timing.clock != Clock::host) continue;
        if (const double time_us = summarise(timing).median_us; !spot->agrees_with(time_us)) {
            return fmt::format("a spot check took {} at {}, and the model says {}", format_time(time_us),
                               series.record().codelet.describe(spot->sizes), format_time(spot->time_us));
        }
        ++spot;
    }
    return "";
}

}  // namespace

double Runner::Station::weight() const {
    double total = 0;
    for (const auto* each : series) {
        if (!each->results.failure) total += each->implied_up_to ? 0.25 : 1;
    }
    return total * weight_on(device);
}

Workflow Runner::workflow(Session& session, RunKind kind, std::function<void(std::deque<Series>&)> adjust) {
    const auto run = [&session, kind](const Workbench& bench) {
        Runner runner(session, bench, session.start + session.options.budget_s);
        kind == RunKind::calibration ? runner.renew(addresses_of(session.series))
                                     : runner.run(addresses_of(session.series));
    };
    return {.kind = kind, .adjust = std::move(adjust), .run = run, .reuses_workers = true};
}

Runner::Runner(Session& session, const Workbench& bench, double end)
    : session_(session),
      options_(session.options),
      bench_(bench),
      fitting_threads_(session.inventory.topology.cores),
      visitor_(options_, session.inventory.topology, end, bench.tick) {}

void Runner::renew(const std::vector<Series*>& all) {
    {
        const ActivityTimer timer(Activity::database);
        find_precedents(session_.database.value(), all, options_);
    }
    run(all);
}

void Runner::run(const std::vector<Series*>& all) {
    prepare(all);
    for (auto& station : stations_) {
        bench_.progress.begin(fmt::format("{}, first runs", station.device.identity.id));
        for (auto* series : station.series) measure_first_size(station, *series);
        check_spots(station);
    }
    retire_current();
    // Each worker ends after its turn, which returns its memory. Time that it leaves goes to the rest.
    for (; !stations_.empty(); stations_.pop_front()) {
        if (stations_.front().weight() > 0 && now_s() < visitor_.end) take_turn(stations_.front());
        stations_.front().worker->stop();
    }
}

void Runner::prepare(const std::vector<Series*>& all) {
    bench_.progress.begin("compiling");
    visitor_.compile(all);
    std::vector<Series*> unseen;
    for (auto* series : all) {
        const DeviceInfo& device = *series->device;
        if (stations_.empty() || &stations_.back().device != &device) {
            auto spare = session_.spare_workers.extract(device.identity.backend);
            stations_.push_back({device, spare ? std::move(spare.mapped())
                                               : std::make_unique<Worker>(executable_for(device))});
        }
        stations_.back().series.push_back(series);
        series->earlier_cells = session_.database.value().count_cells_like(series->record());
        if (series->earlier_cells == 0) unseen.push_back(series);
        plan_sizes(*series);
    }
    compile_ahead(unseen, fitting_threads_, std::min(options_.compile_timeout_s, options_.budget_s / 4),
                  bench_.tick);
    fitting_threads_ = std::min(fitting_threads_, static_cast<int>(all.size()));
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
    // Otherwise one hang could leave every other variant passed on the amplitude of one small size.
    double required_s = 0;
    for (const auto& station : stations_) required_s += 0.1 * station.weight();
    visitor_.end = std::max(visitor_.end, now_s() + std::min(required_s, overdue_s));
}

void Runner::plan_sizes(Series& series) {
    const ActivityTimer timer(Activity::choosing_sizes);
    CodeletInfo ranges = series.record().codelet;
    series.plan.has_cheap_check = series.codelet != nullptr && series.codelet->check;
    series.results.record.role = series.implied_up_to ? SeriesRole::link : SeriesRole::model;
    if (series.implied_up_to) {
        ranges.sizes[0].to = *series.implied_up_to;
        series.plan.extent = Sweep::Extent::ramp;
    }
    if (series.precedent) held_[&series] = {};
    series.sweep.emplace(ranges, series.plan, [this, &series](const Sizes& sizes) {
        const auto refusal = visitor_.jobs.refusal(series, sizes);
        if (refusal) keep(series, {{sizes, 0, 0, *refusal}});
        return !refusal;
    });
}

void Runner::measure_first_size(Station& station, Series& series) {
    auto& ramp = series.sweep->ramp;
    if (ramp.empty()) {
        for (const auto& each : std::exchange(held_[&series], {})) store(series, each.record);
        held_.erase(&series);
        return store(series, nothing_fits(series));
    }
    const Cell cell{.sizes = ramp.front()};
    ramp.pop_front();
    const Failure* hopeless = station.failed_starts.verdict();
    keep(series, hopeless != nullptr ? Visit{{cell.sizes, 0, 0, *hopeless}}
                                     : visit(station, series, cell, {options_.caches, first_sampling_s}));
    if (series.is_untried() && !held_.contains(&series)) store(series, nothing_fits(series));
}

void Runner::check_spots(Station& station) {
    // One that misses is visited again after the others, by when a disturbance may have passed.
    for (int round = 1; round <= most_spot_visits; ++round) {
        for (auto* series : station.series) {
            if (held_.contains(series)) check_spot(station, *series, round);
        }
    }
}

void Runner::check_spot(Station& station, Series& series, int round) {
    const auto conclude = [&](SeriesRole role, const std::string& why) {
        series.results.record.role = role;
        series.why_measured = why;
        const auto visits = std::move(held_.extract(&series).mapped());
        for (const auto& each : visits) keep(series, each);
    };
    const Precedent& precedent = series.precedent.value();
    const Spot& first = precedent.spots.front();
    if (held_[&series].back().is_measured() && !visitor_.jobs.refusal(series, first.sizes)) {
        keep(series, visit(station, series,
                           {0, first.sizes, !series.plan.has_cheap_check, round, 1e-6 * first.time_us},
                           {options_.caches, first_sampling_s * round}));
    }
    const CellRecord& cell = held_[&series].back().record;
    const auto* measured = std::get_if<Measurement>(&cell.result);
    if (measured == nullptr || cell.sizes != first.sizes)
        return conclude(SeriesRole::model, "the spot check failed");
    if (!has_same_build(series.record(), precedent.record))
        return conclude(SeriesRole::model, "it is built from other files, or loads other libraries");

    const std::string miss = describe_miss(series, *measured);
    if (!miss.empty()) {
        if (round == most_spot_visits) conclude(SeriesRole::renewal, miss);
    } else if (series.why_measured.empty()) {
        conclude(SeriesRole::spot_check, "");
    } else {
        series.sweep->recall(precedent.times);
        conclude(SeriesRole::model, series.why_measured);
    }
}

void Runner::retire_current() {
    double weight_before = 0;
    double weight = 0;
    bool are_all_renewals = true;
    for (auto& station : stations_) {
        weight_before += station.weight();
        std::erase_if(station.series, [](const Series* each) { return each->is_current(); });
        weight += station.weight();
        for (const auto* series : station.series) {
            are_all_renewals &= series->results.failure || series->record().role == SeriesRole::renewal ||
                                series->why_measured == barely_measured;
        }
    }
    // A few that have drifted or were cut short get what they would have had in a whole run.
    if (are_all_renewals && weight < weight_before)
        visitor_.end = std::min(visitor_.end, now_s() + (visitor_.end - now_s()) * weight / weight_before);
}

void Runner::take_turn(Station& station) {
    bench_.progress.begin(station.device.identity.id);
    std::erase_if(station.series, [](const Series* series) { return series->sweep->is_stopped(); });
    if (station.device.identity.resource == host_resource && !station.device.is_one_core)
        station.host_load.emplace([&station] { return station.worker->cpu_seconds(); });
    std::vector<Series*> metered;
    std::ranges::copy_if(station.series, std::back_inserter(metered), [&](const Series* each) {
        return options_.measures_energy && each->codelet != nullptr;
    });
    // The first reading shows whether there is a counter to keep time for.
    if (!metered.empty() && !read_power(station, *metered.front(), INFINITY) &&
        !metered.front()->no_power.empty()) {
        for (auto* series : metered) series->no_power = metered.front()->no_power;
        metered.clear();
    }
    const double energy_s = metered.empty() ? 0 : share_for_energy * fair_share(station);
    run_chooser(station, metered.empty() ? 1 : 1 - share_for_energy);
    const double end = std::min(visitor_.end, now_s() + std::max(energy_s, fair_share(station)));
    while (!metered.empty())
        std::erase_if(metered, [&](Series* each) { return !read_power(station, *each, end); });
}

void Runner::run_chooser(Station& station, double share) {
    std::vector<Sweep*> sweeps;
    for (auto* series : station.series) sweeps.push_back(&*series->sweep);
    double seconds = share * fair_share(station);
    SizeChooser chooser(sweeps, {.seconds = seconds,
                                 .execution_limit_s = options_.timeout_s,
                                 .reference_limit_s = visitor_.reference_limit_s(),
                                 .seed = session_.seed,
                                 .target_error = options_.target_error});
    // Counted back from the end, which comes nearer as there is more to fit.
    double for_others = visitor_.end - now_s() - seconds;
    const ActivityTimer timer(Activity::choosing_sizes);
    while (const auto cell = chooser.next(visitor_.end - now_s() - for_others)) {
        const int timeouts = visitor_.timeouts;
        Series& series = *station.series[cell->sweep];
        keep(series, visit(station, series, *cell, {options_.caches, chooser.sampling_seconds()}));
        if (visitor_.timeouts == timeouts) continue;
        // Every device bears the time that a hang has cost.
        seconds = share * fair_share(station);
        chooser.set_seconds(seconds);
        for_others = visitor_.end - now_s() - seconds;
    }
}

/// Returns whether it took a reading.
bool Runner::read_power(Station& station, Series& series, double end) {
    const Sweep& sweep = *series.sweep;
    if (sweep.is_stopped() || sweep.measured_count() == 0) return false;
    const auto needs_reference = [&](const Point& point) {
        return point.verification == Verification::full && !series.plan.has_cheap_check;
    };
    const Points points = sweep.points();
    const Point* point = next_power_point(points, [&](const Point& each) {
        const Costs costs = sweep.predict(each.sizes);
        const double seconds = power_reading_s + costs.handling + 8 * costs.execution +
                               (needs_reference(each) ? costs.reference : 0);
        return now_s() + seconds < end && !visitor_.jobs.refusal(series, each.sizes);
    });
    if (point == nullptr) return false;
    const Visit reading =
        visit(station, series, {0, point->sizes, needs_reference(*point), 0, 1e-6 * point->time_us},
              {.caches = options_.caches, .seconds = first_sampling_s, .measures_power = true});
    keep(series, reading);
    return reading.is_measured() && series.no_power.empty();
}

Visit Runner::visit(Station& station, Series& series, const Cell& cell, const Sampling& sampling) {
    const SeriesRecord& record = series.record();
    bench_.progress.set_detail(
        fmt::format("{}/{} {}", record.codelet.name, record.variant, record.codelet.describe(cell.sizes)));
    Visit result = visitor_.visit(*station.worker, series, cell, sampling, session_.seed);
    station.failed_starts.note(result);
    if (station.host_load && station.host_load->seconds() > load_window_s) {
        station.is_host_shared = station.host_load->of_others() > 0;
        station.host_load->restart();
    }
    if (auto* measurement = std::get_if<Measurement>(&result.record.result);
        measurement != nullptr && station.is_host_shared) {
        for (auto& timing : measurement->timings) {
            for (uint8_t& tags : timing.tags) tags |= tag_shared;
        }
    }
    return result;
}

void Runner::keep(Series& series, const Visit& visit) {
    if (held_.contains(&series)) return held_[&series].push_back(visit);
    const size_t times_before = series.results.times.size();
    store(series, visit.record);
    if (!visit.is_measured() || series.is_current()) return;
    const double fitting_before = fitting_seconds(series);
    series.sweep->record(visit.costs, std::span(series.results.times).subspan(times_before));
    visitor_.end -= fitting_seconds(series) - fitting_before;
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
