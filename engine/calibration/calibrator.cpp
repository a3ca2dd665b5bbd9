#include "engine/calibration/calibrator.h"

#include "core/units.h"
#include "engine/compile_pool.h"
#include "engine/sizes/single_sizes.h"
#include "engine/verification.h"
#include "models/fitting/fit.h"

namespace perfcal::engine {
namespace {

constexpr double first_sampling_s = 3e-3;
constexpr int most_spot_visits = 3;
constexpr double power_reading_s = 0.45;
constexpr double load_window_s = 0.3;  // the system counts in hundredths

/// How the measurement contradicts the series' earlier model, if it does.
Reason find_miss(const Series& series, const Measurement& measured) {
    auto spot = series.earlier_model.value().spots.begin();
    for (const auto& timing : measured.timings) {
        if (timing.clock != Clock::host) continue;
        if (const double time_us = summarise(timing).median_us;
            side_missed(spot->expected, {time_us}) != Drift::none) {
            return {fmt::format("a spot check took {} at {}, and the model says {}", format_time(time_us),
                                series.record().codelet.describe(spot->sizes),
                                format_time(spot->expected.time_us))};
        }
        ++spot;
    }
    return {};
}

}  // namespace

Calibrator::Calibrator(Run& run, const std::vector<Series*>& all, const Budget& budget)
    : run_(run),
      request_(run.request),
      all_(all),
      budget_(budget.minus(closing_s(request_.budget_s))),
      devices_(handles_for(run, all, budget_)) {}

void Calibrator::measure_what_is_needed() {
    {
        const ActivityTimer timer(Activity::database);
        find_earlier_models(run_.database.value(), all_, request_);
    }
    measure_all();
}

void Calibrator::measure_all() {
    prepare();
    for (auto& device : devices_) {
        run_.observer.on_stage(device.info.identity.id + ", first runs");
        for (auto* series : device.members) measure_first_size(device, *series);
        // One that misses is visited again after the others, by when a disturbance may have passed.
        for (int round = 1; round <= most_spot_visits; ++round) {
            for (auto* series : device.members) check_spot(device, *series, round);
        }
    }
    drop_current();
    // Each worker ends after its turn, which returns its memory. Time that it leaves goes to the rest.
    for (; !devices_.empty(); devices_.pop_front()) {
        if (turn_s(devices_.front()) > 0) take_turn(devices_.front());
        devices_.front().worker->stop();
    }
}

void Calibrator::prepare() {
    run_.timeouts = 0;  // a search cuts many configurations short
    run_.observer.on_stage("compiling");
    run_.compile_host_code(all_, budget_);
    std::vector<Series*> unseen;
    for (auto* series : all_) {
        series->earlier_cells = run_.database.value().count_cells_like(series->record());
        if (series->earlier_cells == 0) unseen.push_back(series);
        plan_sizes(*series);
    }
    compile_ahead(
        run_, unseen,
        {run_.executor, std::min(request_.compile_timeout_s, share::compiling_ahead * request_.budget_s)});
}

double Calibrator::turn_s(const DeviceHandle& device) const {
    const double weight = weight_of(device.members);
    return weight > 0 ? budget_.left_s() * weight / weight_of(devices_) : 0;
}

double Calibrator::fitting_s(const Series& series) const {
    const Sweep& sweep = *series.sweep;
    if (sweep.measured_count() == 0 || sweep.plan().extent == Sweep::Extent::revisits) return 0;
    const double each = expected_fit_seconds(
        sweep.measured_count() + static_cast<size_t>(series.earlier_cells), sweep.codelet().sizes.size());
    const auto threads = std::min<ptrdiff_t>(run_.topology().cores, std::ssize(all_));
    return each * static_cast<double>(sweep.timings_per_cell()) / static_cast<double>(threads);
}

void Calibrator::plan_sizes(Series& series) {
    const ActivityTimer timer(Activity::choosing_sizes);
    CodeletInfo ranges = series.record().codelet;
    series.results.record.role = series.implied_up_to ? SeriesRole::link : SeriesRole::model;
    if (series.implied_up_to) {
        ranges.sizes[0].to = *series.implied_up_to;
        series.plan.extent = Sweep::Extent::ramp;
    }
    if (series.earlier_model) pending_[&series] = {};
    series.sweep.emplace(ranges, series.plan, [this, &series](const Sizes& sizes) {
        const auto refusal = run_.jobs.refusal(series, sizes);
        if (refusal) keep(series, {{sizes, 0, 0, *refusal}});
        return !refusal;
    });
}

void Calibrator::measure_first_size(DeviceHandle& device, Series& series) {
    auto& ramp = series.sweep->ramp;
    if (ramp.empty()) {
        for (const auto& each : std::exchange(pending_[&series], {})) store(series, each.record);
        pending_.erase(&series);
        return store(series, nothing_fits(series));
    }
    const Cell cell{.sizes = ramp.front()};
    ramp.pop_front();
    const Failure* failure = device.start_failure();
    keep(series, failure != nullptr ? Visit{{cell.sizes, 0, 0, *failure}}
                                    : visit(device, series, cell, {request_.caches, first_sampling_s}));
    if (series.is_untried() && !pending_.contains(&series)) store(series, nothing_fits(series));
}

void Calibrator::check_spot(DeviceHandle& device, Series& series, int round) {
    if (!pending_.contains(&series)) return;
    const auto conclude = [&](SeriesRole role, const Reason& reason) {
        series.results.record.role = role;
        series.reason = reason;
        const auto visits = std::move(pending_.extract(&series).mapped());
        for (const auto& each : visits) keep(series, each);
    };
    const EarlierModel& earlier = series.earlier_model.value();
    const SpotCheck& spot = earlier.spots.front();
    if (pending_[&series].back().is_measured() && !run_.jobs.refusal(series, spot.sizes)) {
        const Cell cell{0, spot.sizes, runs_reference(series.plan, for_spot_check), round,
                        1e-6 * spot.expected.time_us};
        keep(series, visit(device, series, cell, {request_.caches, first_sampling_s * round}));
    }
    const CellRecord& cell = pending_[&series].back().record;
    const auto* measured = std::get_if<Measurement>(&cell.result);
    if (measured == nullptr || cell.sizes != spot.sizes)
        return conclude(SeriesRole::model, {"the spot check failed"});
    if (!has_same_build(series.record(), earlier.record))
        return conclude(SeriesRole::model, {"it is built from other files, or loads other libraries"});
    if (const Reason miss = find_miss(series, *measured); miss.is_given()) {
        if (round == most_spot_visits) conclude(SeriesRole::renewal, miss);
    } else if (series.reason.is_given()) {
        series.sweep->recall(earlier.times);
        conclude(SeriesRole::model, series.reason);
    } else {
        conclude(SeriesRole::spot_check, {});
    }
}

void Calibrator::drop_current() {
    const double weight_before = weight_of(devices_);
    for (auto& device : devices_)
        std::erase_if(device.members, [](const Series* each) { return each->is_current(); });
    const bool has_only_repairs = std::ranges::all_of(all_, [](const Series* each) {
        return each->is_current() || each->results.failure || each->record().role == SeriesRole::renewal ||
               each->reason.kind == Reason::Kind::too_few_sizes;
    });
    // A few that have drifted or were cut short get what they would have had in a whole run.
    if (has_only_repairs && weight_before > 0)
        budget_ = budget_.at_most(budget_.left_s() * weight_of(devices_) / weight_before);
}

void Calibrator::take_turn(DeviceHandle& device) {
    run_.observer.on_stage(device.info.identity.id);
    std::erase_if(device.members, [](const Series* series) { return series->sweep->is_stopped(); });
    is_host_shared_ =
        runs_on_host(device.info.identity) && !device.info.is_one_core ? std::optional(false) : std::nullopt;
    device.monitor.restart();
    std::vector<Series*> metered;
    std::ranges::copy_if(device.members, std::back_inserter(metered), [&](const Series* each) {
        return request_.measures_energy && each->codelet != nullptr;
    });
    // The first reading shows whether there is a counter to keep time for.
    if (!metered.empty() && !read_power(device, *metered.front(), {run_.executor, INFINITY}) &&
        !metered.front()->no_power.empty()) {
        for (auto* series : metered) series->no_power = metered.front()->no_power;
        metered.clear();
    }
    const double energy_share = metered.empty() ? 0 : share::energy;
    const double energy_s = energy_share * turn_s(device);
    measure_chosen_sizes(device, 1 - energy_share);
    const Budget for_energy = budget_.at_most(std::max(energy_s, turn_s(device)));
    while (!metered.empty())
        std::erase_if(metered, [&](Series* each) { return !read_power(device, *each, for_energy); });
}

void Calibrator::measure_chosen_sizes(DeviceHandle& device, double share_of_turn) {
    std::vector<Sweep*> sweeps;
    for (auto* series : device.members) sweeps.push_back(&*series->sweep);
    double seconds = share_of_turn * turn_s(device);
    SizeChooser chooser(sweeps, {seconds, device.timeout_s, device.reference_timeout_s(), run_.result.seed,
                                 request_.target_error});
    // Counted back from the end, which comes nearer as there is more to fit.
    double for_others_s = budget_.left_s() - seconds;
    const ActivityTimer timer(Activity::choosing_sizes);
    while (const auto cell = chooser.next(budget_.left_s() - for_others_s)) {
        const int timeouts = run_.timeouts;
        Series& series = *device.members[cell->sweep];
        keep(series, visit(device, series, *cell, {request_.caches, chooser.sampling_seconds()}));
        if (run_.timeouts == timeouts) continue;
        // Every device bears the time that a hang has cost.
        seconds = share_of_turn * turn_s(device);
        chooser.set_seconds(seconds);
        for_others_s = budget_.left_s() - seconds;
    }
}

/// Returns whether it took a reading.
bool Calibrator::read_power(DeviceHandle& device, Series& series, const Budget& budget) {
    const Sweep& sweep = *series.sweep;
    if (sweep.is_stopped() || sweep.measured_count() == 0) return false;
    const auto with_reference = [&](const Point& point) {
        return runs_reference(series.plan, for_power_reading(point.verification));
    };
    const Points points = sweep.points();
    const Point* point = next_power_point(points, [&](const Point& each) {
        const Costs costs = sweep.predict(each.sizes);
        const double seconds = power_reading_s + costs.handling + 8 * costs.execution +
                               (with_reference(each) ? costs.reference : 0);
        return seconds < budget.left_s() && !run_.jobs.refusal(series, each.sizes);
    });
    if (point == nullptr) return false;
    const Visit reading =
        visit(device, series, {0, point->sizes, with_reference(*point), 0, 1e-6 * point->time_us},
              {.caches = request_.caches, .seconds = first_sampling_s, .measures_power = true});
    keep(series, reading);
    return reading.is_measured() && series.no_power.empty();
}

Visit Calibrator::visit(DeviceHandle& device, Series& series, const Cell& cell, const Sampling& sampling) {
    const SeriesRecord& record = series.record();
    run_.observer.on_detail(
        fmt::format("{}/{} {}", record.codelet.name, record.variant, record.codelet.describe(cell.sizes)));
    Visit result = device.measure(series, cell, sampling, run_.result.seed);
    if (is_host_shared_ && device.monitor.seconds() > load_window_s) {
        is_host_shared_ = device.monitor.load() > 0;
        device.monitor.restart();
    }
    if (auto* measurement = std::get_if<Measurement>(&result.record.result);
        measurement != nullptr && is_host_shared_.value_or(false)) {
        for (auto& timing : measurement->timings) {
            for (uint8_t& tags : timing.tags) tags |= tag_shared;
        }
    }
    return result;
}

void Calibrator::keep(Series& series, const Visit& visit) {
    if (pending_.contains(&series)) return pending_[&series].push_back(visit);
    const size_t times_before = series.results.times.size();
    store(series, visit.record);
    if (!visit.is_measured() || series.is_current()) return;
    const double fitting_before_s = fitting_s(series);
    series.sweep->record(visit.costs, std::span(series.results.times).subspan(times_before));
    budget_ = budget_.minus(fitting_s(series) - fitting_before_s);
}

void Calibrator::store(Series& series, const CellRecord& cell) {
    run_.store(series, cell);
    if (!series.results.failure) return;
    series.sweep->stop();
    if (series.results.failure->outcome == Outcome::timeout)
        budget_ = budget_.at_least(std::min(least_seconds(weight_of(devices_)), after_a_hang_s));
}

}  // namespace perfcal::engine
