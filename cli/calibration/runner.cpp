#include "cli/calibration/runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "bench/supervisor/discovery.h"
#include "cli/installation.h"
#include "cli/output.h"
#include "models/fitting/fit.h"

namespace perfcal {
namespace {

constexpr double first_sampling_s = 3e-3;
constexpr double grace_s = 5;  // for each phase of a first size, once the budget has ended
constexpr double lazy_loading_s = 5;
constexpr double overdue_s = 2;  // an execution that runs this long, and 100 times its estimate, has hung
constexpr double slowest_reset_bytes_per_s = 2e8;

double reference_limit(const CalibrateOptions& options) {
    return std::max(10.0, 3 * options.timeout_s);
}

/// The budget ended while the worker was busy. That is a hang only if the work should long have been done.
std::variant<Measurement, Skipped, Failure> judge(const CutOff& cut_off, const Series& series,
                                                  const Cell& cell) {
    const bool is_overdue = cut_off.phase == Phase::execute &&
                            cut_off.seconds_in_phase >= std::max(100 * cell.expected_execution_s, overdue_s);
    if (!series.is_untried() && !is_overdue) return Skipped{"the budget ended"};
    return Failure{
        Outcome::timeout, cut_off.phase,
        fmt::format("not finished after {:.1f} s, when the budget had ended", cut_off.seconds_in_phase)};
}

}  // namespace

Runner::Station::Station(const DeviceInfo& info)
    : device(info), worker(worker_executable(private_folder(), info.identity.backend)) {}

double Runner::Station::weight() const {
    double total = 0;
    for (const auto* each : series) {
        if (!each->results.failure) total += each->implied_up_to ? 0.25 : 1;
    }
    // An accelerator is used for larger sizes, whose data takes longer to make, copy and check.
    return device.identity.resource == host_resource ? total : 3 * total;
}

Runner::Runner(const CalibrateOptions& options, const Topology& topology, uint32_t seed, double end,
               RunWriter& writer, Progress& progress, Tick tick)
    : options_(options),
      seed_(seed),
      // What is kept back is for stopping the last worker, the last commit and the summary.
      end_(end - std::min(0.2 + 0.015 * options.budget_s, 3.0)),
      writer_(writer),
      progress_(progress),
      tick_([this, outer = std::move(tick)] {
          outer();
          writer_.commit_if_due();
          progress_.update();
      }),
      fitting_threads_(topology.cores),
      jobs_(topology) {}

void Runner::run(std::deque<Series>& all) {
    progress_.begin("compiling host code");
    jobs_.compile(all, std::min(options_.compile_timeout_s, std::max(end_ - now_s(), 2 * grace_s)), tick_);
    for (auto& series : all) {
        if (stations_.empty() || &stations_.back().device != series.device) {
            stations_.emplace_back(*series.device);
        }
        stations_.back().series.push_back(&series);
        plan_sizes(series);
    }
    fitting_threads_ = std::min(fitting_threads_, static_cast<int>(all.size()));
    for (auto& station : stations_) {
        progress_.begin(fmt::format("{}, first runs", station.device.identity.id));
        for (auto* series : station.series) measure_first_size(station, *series);
    }
    // Each worker ends after its turn, which returns its memory. Time that it leaves goes to the rest.
    for (; !stations_.empty(); stations_.pop_front()) {
        if (stations_.front().weight() > 0 && now_s() < end_) run_campaign(stations_.front());
    }
}

double Runner::fair_share(const Station& station) const {
    double total_weight = 0;
    for (const auto& each : stations_) total_weight += each.weight();
    return total_weight > 0 ? (end_ - now_s()) * station.weight() / total_weight : 0;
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
    end_ = std::max(end_, now_s() + std::min(owed_s, overdue_s));
    ++timeouts_;
}

void Runner::plan_sizes(Series& series) {
    CodeletInfo ranges = series.record().codelet;
    if (series.implied_up_to) ranges.sizes[0].to = *series.implied_up_to;
    series.plan.has_cheap_check = series.codelet != nullptr && series.codelet->check;
    if (series.implied_up_to) series.plan.extent = Sweep::Extent::ladder;
    series.sweep.emplace(ranges, series.plan, [this, &series](const Sizes& sizes) {
        const auto refusal = jobs_.refusal(series, sizes);
        if (refusal) store(series, {sizes, 0, 0, *refusal});
        return !refusal;
    });
}

void Runner::measure_first_size(Station& station, Series& series) {
    auto& ladder = series.sweep->ladder;
    // A device that has twice failed to start would only keep everything else waiting.
    const auto failure =
        station.failed_starts.size() >= 2 ? station.failed_starts.back() : jobs_.build_failure(series);
    if (failure && !ladder.empty()) return store(series, {ladder.front(), 0, 0, *failure});
    if (!ladder.empty()) {
        const Cell cell{.sizes = ladder.front()};
        ladder.pop_front();
        measure(station, series, cell, first_sampling_s);
    }
    if (series.is_untried()) {
        const auto [sizes, skipped] = series.results.smallest_skip();
        const std::string where = series.variant != nullptr ? " (" + series.variant->declared_at + ")" : "";
        store(series, {sizes, 0, 0,
                       Failure{Outcome::unsupported, Phase::prepare,
                               "no size can be measured: " + skipped.reason + where}});
    }
}

void Runner::run_campaign(Station& station) {
    progress_.begin(station.device.identity.id);
    std::erase_if(station.series, [](const Series* series) { return series->sweep->is_stopped(); });
    std::vector<Sweep*> sweeps;
    for (auto* series : station.series) sweeps.push_back(&*series->sweep);
    double seconds = fair_share(station);
    Campaign campaign(sweeps, {.seconds = seconds,
                               .execution_limit_s = options_.timeout_s,
                               .reference_limit_s = reference_limit(options_),
                               .seed = seed_,
                               .target_error = options_.target_error});
    // Counted back from the end, which comes nearer as there is more to fit.
    double for_others = end_ - now_s() - seconds;
    while (const auto cell = campaign.next(end_ - now_s() - for_others)) {
        const int timeouts = timeouts_;
        measure(station, *station.series[cell->sweep], *cell, campaign.sampling_seconds());
        if (timeouts_ == timeouts) continue;
        // Every device bears the time that a hang has cost.
        seconds = fair_share(station);
        campaign.set_seconds(seconds);
        for_others = end_ - now_s() - seconds;
    }
}

Deadlines Runner::deadlines(const Series& series, const Cell& cell) const {
    const double bytes = series.record().codelet.memory_at(cell.sizes);
    Deadlines result;
    result.compile = options_.compile_timeout_s;
    result.reference = reference_limit(options_);
    result.handling += bytes / slowest_reset_bytes_per_s;
    result.execution = options_.timeout_s;
    result.execution_slack += bytes / slowest_reset_bytes_per_s;
    result.lazy_loading = series.device->has_lazy_loading ? lazy_loading_s : 0;
    result.cut_off_at = end_;
    if (series.is_untried()) {
        // Loading a large library from a cold disk is slow, and is no fault of the kernel's.
        result.grace = grace_s + result.lazy_loading;
        result.execution_grace = timeouts_ == 0 ? grace_s : overdue_s;
    } else if (100 * cell.expected_execution_s <= overdue_s) {
        result.execution_grace = overdue_s;
    }
    return result;
}

void Runner::measure(Station& station, Series& series, const Cell& cell, double sampling_s) {
    const SeriesRecord& record = series.record();
    progress_.set_detail(
        fmt::format("{}/{} {}", record.codelet.name, record.variant, record.codelet.describe(cell.sizes)));
    tick_();
    station.worker.send(CellRequest{station.device.ordinal, station.device.memory_bytes, seed_,
                                    Sampling{options_.caches, sampling_s},
                                    jobs_.make(series, cell.sizes, cell.with_reference)});
    const size_t times_before = series.results.times.size();
    Answer answer = station.worker.wait(deadlines(series, cell), tick_);

    CellRecord stored{cell.sizes, cell.round, station.worker.process_count()};
    if (auto* measured = std::get_if<Measured>(&answer)) {
        series.outputs_have_gaps |= measured->outputs_have_gaps;
        series.results.record.details = std::move(measured->details);
        series.results.record.libraries = std::move(measured->libraries);
        stored.result = std::move(measured->measurement);
    } else if (const auto* cut_off = std::get_if<CutOff>(&answer)) {
        stored.result = judge(*cut_off, series, cell);
    } else if (const auto* skipped = std::get_if<Skipped>(&answer)) {
        stored.result = *skipped;
    } else {
        stored.result = std::get<Failure>(answer);
    }
    const auto* failure = std::get_if<Failure>(&stored.result);
    failure != nullptr && failure->phase == Phase::start ? station.failed_starts.push_back(*failure)
                                                         : station.failed_starts.clear();
    store(series, stored);
    if (const auto* measured = std::get_if<Measured>(&answer)) {
        const double fitting_before = fitting_seconds(series);
        series.sweep->record(measured->costs, std::span(series.results.times).subspan(times_before));
        end_ -= fitting_seconds(series) - fitting_before;
    }
}

void Runner::store(Series& series, const CellRecord& cell) {
    series.results.add(cell);
    writer_.add(series.record(), cell);
    if (series.results.failure) {
        series.sweep->stop();
        if (series.results.failure->outcome == Outcome::timeout) make_up_for_timeout();
        progress_.note(describe_failure(series.results));
    }
}

}  // namespace perfcal
