#include "engine/calibration/calibrator.h"

#include "core/units.h"
#include "engine/calibration/twins.h"
#include "engine/compile_pool.h"
#include "engine/sizes/single_sizes.h"
#include "engine/verification.h"
#include "models/fitting/fit.h"

namespace perfcal::engine {
namespace {

constexpr double first_sampling_s = 3e-3;
constexpr double longest_settling_s = 1;
constexpr double rough_precision = 0.05;
constexpr int most_spot_visits = 3;
constexpr int most_twin_tests = 8;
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

bool is_twin(const DeviceHandle& device) {
    return 2 * std::ranges::count(device.members, nullptr, &Series::lead) < std::ssize(device.members);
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
    measure_first_sizes();
    for (auto& device : devices_) {
        // One that misses is visited again after the others, by when a disturbance may have passed.
        for (int round = 1; round <= most_spot_visits; ++round) {
            for (auto* series : device.members) check_spot(device, *series, round);
        }
    }
    drop_current();
    find_twins(all_, request_);
    const ActivityTimer timer(Activity::choosing_sizes);
    Allocator allocator(run_, devices_, budget_.left_s());
    for (const auto& device : devices_)
        for_energy_s_ += metered_of(device).empty() ? 0 : share::energy * even_part_s(device);
    if (devices_.size() > 1) take_first_look(allocator);
    // Each worker ends after its turn, which returns its memory.
    for (; !devices_.empty(); devices_.pop_front()) {
        // The first look may have been too short to tell.
        if (is_twin(devices_.front()) && !std::exchange(have_leads_ended_, true)) test_twins();
        take_turn(devices_.front(), allocator);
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

double Calibrator::even_part_s(const DeviceHandle& device) const {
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
        // Only those of the ramp, which is planned first: a requirement may refuse thousands of the others.
        if (refusal && !series.sweep) keep(series, {{sizes, 0, 0, *refusal}});
        return !refusal;
    });
}

void Calibrator::measure_first_sizes() {
    run_.observer.on_stage("first sizes");
    std::vector<ShortJob> jobs;
    for (auto& device : devices_) {
        for (auto* series : device.members) {
            if (!series->sweep->ramp.empty()) {
                jobs.push_back(first_size_job(device, *series));
                continue;
            }
            for (const auto& each : std::exchange(pending_[series], {})) store(*series, each.record);
            pending_.erase(series);
            store(*series, nothing_fits(*series));
        }
    }
    run_overlapped(run_, jobs);
}

ShortJob Calibrator::first_size_job(DeviceHandle& device, Series& series) {
    const Cell cell{series.sweep->ramp.front()};
    series.sweep->ramp.pop_front();
    // Samples that have settled end the timing long before this.
    const double settling_s =
        std::clamp(share::settling * request_.budget_s / static_cast<double>(all_.size()), first_sampling_s,
                   longest_settling_s);
    const Sampling sampling{request_.caches, series.earlier_model ? first_sampling_s : settling_s,
                            rough_precision};
    const auto keep_first = [this, &series](const Visit& visit) {
        keep(series, visit);
        if (series.is_untried() && !pending_.contains(&series)) store(series, nothing_fits(series));
    };
    const auto next = [=, &device, &series,
                       is_sent = false]() mutable -> std::optional<std::pair<Cell, Sampling>> {
        if (std::exchange(is_sent, true)) return std::nullopt;
        const Failure* failure = device.start_failure(series);
        if (failure == nullptr) return std::pair(cell, sampling);
        keep_first({{cell.sizes, 0, 0, *failure}});
        return std::nullopt;
    };
    return {&device, &series, next, keep_first};
}

void Calibrator::check_spot(DeviceHandle& device, Series& series, int round) {
    if (!pending_.contains(&series)) return;
    const auto conclude = [&](SeriesRole role, const Reason& reason) {
        series.results.record.role = role;
        series.reason = reason;
        const auto visits = std::move(pending_.extract(&series).mapped());
        for (const auto& each : visits) keep(series, each);
        if (series.is_untried()) store(series, nothing_fits(series));
    };
    const EarlierModel& earlier = series.earlier_model.value();
    const SpotCheck& spot = earlier.spots.front();
    if (pending_[&series].back().is_measured() && !run_.jobs.refusal(series, spot.sizes)) {
        const Cell cell{spot.sizes, runs_reference(series.plan, for_spot_check), round,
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
    } else {
        conclude(series.reason.is_given() ? SeriesRole::model : SeriesRole::spot_check, series.reason);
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

void Calibrator::take_first_look(Allocator& allocator) {
    const auto weight_of_leads = [](const DeviceHandle& device) {
        std::vector<Series*> leads = device.members;
        std::erase_if(leads, [](const Series* each) { return each->lead != nullptr; });
        return is_twin(device) && !device.is_for_peer_copies() ? 0 : weight_of(leads);
    };
    double weight = 0;
    for (const auto& device : devices_) weight += weight_of_leads(device);
    // Until a lead has reached sizes that can tell, time is kept back for each of its twins.
    const double seconds =
        (std::ranges::any_of(devices_, is_twin) ? 2 : 1) * share::first_look * budget_.left_s();
    for (auto& device : devices_) {
        if (weight_of_leads(device) == 0) continue;
        begin_turn(device);
        measure_chosen_sizes(device, allocator, budget_.at_most(seconds * weight_of_leads(device) / weight));
    }
    test_twins();
    // Time that the others leave goes to the last, so that is the one with the most use for it. But a card's
    // demand grows as its steps and waves show, so it goes before the host can spend the time on less. A twin
    // follows its lead, which may yet fail.
    allocator.update_price(budget_.left_s() - for_energy_s_);
    std::map<const DeviceHandle*, std::tuple<bool, bool, double>> ranks;
    for (const auto& device : devices_)
        ranks[&device] = {is_twin(device), runs_on_host(device.info.identity), allocator.demand_s(device)};
    devices_.sort([&](const auto& a, const auto& b) { return ranks.at(&a) < ranks.at(&b); });
}

/// Each goes straight to the largest size that its lead has so far or, if that has ended, to one that can
/// tell.
void Calibrator::test_twins() {
    std::vector<ShortJob> jobs;
    for (auto& device : devices_) {
        for (auto* series : device.members) {
            if (series->lead == nullptr) continue;
            const auto next = [this, series, visits = 0]() mutable { return twin_test(*series, visits++); };
            jobs.push_back(
                {&device, series, next, [this, series](const Visit& visit) { keep(*series, visit); }});
        }
    }
    if (!jobs.empty()) run_.observer.on_stage("identical GPUs");
    run_overlapped(run_, jobs);
}

std::optional<std::pair<Cell, Sampling>> Calibrator::twin_test(Series& series, int visits) {
    const Sweep& lead = series.lead->sweep.value();
    Sweep& own = series.sweep.value();
    const auto [agreement, doubted] = compare_with_lead(series, request_.target_error);
    const bool is_first = visits == 0 && (!have_leads_ended_ || agreement == Agreement::untested) &&
                          volume(lead.largest()) > volume(own.largest());
    if (agreement == Agreement::agrees) own.skip_to_largest();
    if (budget_.is_spent() || own.is_stopped() || (!is_first && agreement != Agreement::in_doubt) ||
        visits == most_twin_tests)
        return std::nullopt;
    const Sizes sizes = !is_first ? doubted : have_leads_ended_ ? telling_sizes(series) : lead.largest();
    if (!own.admits(sizes)) return std::nullopt;
    const Verification before = std::ranges::find(lead.times(), sizes, &StoredTime::sizes)->verification;
    return std::pair(Cell{sizes, is_first && runs_reference(series.plan, for_known_size(before)), visits,
                          lead.predict(sizes).execution},
                     Sampling{request_.caches, first_sampling_s});
}

/// Once it has ramped up. One that does not share has no lead from then on.
void Calibrator::settle_twin(DeviceHandle& device, Series& series) {
    for (int visits = 1; const auto test = twin_test(series, visits); ++visits)
        keep(series, visit(device, series, test->first, test->second));
    if (compare_with_lead(series, request_.target_error).agreement != Agreement::agrees) {
        series.lead = nullptr;
        return;
    }
    series.results.record.details[same_as] = series.lead->record().device.id;
    run_.writer->update(series.record());
}

void Calibrator::begin_turn(DeviceHandle& device) {
    run_.observer.on_stage(device.is_for_peer_copies() ? "peer copies" : device.info.identity.id);
    is_host_shared_ =
        runs_on_host(device.info.identity) && !device.info.is_one_core ? std::optional(false) : std::nullopt;
    device.monitor.restart();
}

std::vector<Series*> Calibrator::metered_of(const DeviceHandle& device) const {
    std::vector<Series*> metered;
    std::ranges::copy_if(device.members, std::back_inserter(metered), [&](const Series* each) {
        return request_.measures_energy && each->codelet != nullptr && !each->sweep->is_stopped();
    });
    return metered;
}

void Calibrator::take_turn(DeviceHandle& device, Allocator& allocator) {
    begin_turn(device);
    std::vector<Series*> metered = metered_of(device);
    const double energy_s =
        metered.empty() ? 0 : for_energy_s_ * weight_of(device.members) / weight_of(devices_);
    // The first reading shows whether there is a counter to keep time for.
    if (!metered.empty() && !read_power(device, *metered.front(), {run_.executor, INFINITY}) &&
        !metered.front()->no_power.empty()) {
        for (auto* series : metered) series->no_power = metered.front()->no_power;
        metered.clear();
    }
    for_energy_s_ -= metered.empty() ? energy_s : 0;
    measure_chosen_sizes(device, allocator, std::nullopt);
    if (std::ranges::any_of(device.members, &Series::lead)) {
        for (auto* series : device.members) {
            if (series->lead != nullptr) settle_twin(device, *series);
        }
        allocator.update_price(budget_.left_s() - for_energy_s_);
        measure_chosen_sizes(device, allocator, std::nullopt);
    }
    for_energy_s_ -= metered.empty() ? 0 : energy_s;
    const Budget for_energy =
        budget_.at_most(std::max(energy_s, (devices_.size() == 1 ? 1 : share::energy) * even_part_s(device)));
    while (!metered.empty())
        std::erase_if(metered, [&](Series* each) { return !read_power(device, *each, for_energy); });
}

void Calibrator::measure_chosen_sizes(DeviceHandle& device, Allocator& allocator,
                                      const std::optional<Budget>& turn) {
    for (;;) {
        const double left_s = budget_.left_s() - for_energy_s_;
        auto choice = allocator.next(device, turn ? std::min(turn->left_s(), left_s) : left_s, left_s);
        if (!choice) return;
        Series& series = *choice->series;
        Sampling& sampling = choice->sampling;
        sampling.caches = request_.caches;
        sampling.tries_fresh_data |= series.is_memorised;
        sampling.slow_start = series.slow_start;
        const double start_s = run_.executor.now_s();
        const Visit visited = visit(device, series, choice->offer.cell, sampling);
        const double seconds = run_.executor.now_s() - start_s - visited.costs.reference;
        keep(series, visited);
        allocator.note(*choice, seconds);
    }
}

/// Returns whether it took a reading.
bool Calibrator::read_power(DeviceHandle& device, Series& series, const Budget& budget) {
    const Sweep& sweep = *series.sweep;
    if (sweep.is_stopped() || sweep.measured_count() == 0) return false;
    const auto with_reference = [&](const Point& point) {
        return runs_reference(series.plan, for_known_size(point.verification));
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
        visit(device, series, {point->sizes, with_reference(*point), 0, 1e-6 * point->time_us},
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
