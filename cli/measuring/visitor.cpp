#include "cli/measuring/visitor.h"

#include <fmt/core.h>

#include <algorithm>

#include "bench/supervisor/discovery.h"
#include "core/backend.h"
#include "core/stopwatch.h"
#include "core/units.h"
#include "host/installation.h"

namespace perfcal {
namespace {

constexpr double grace_s = 5;  // for each phase of a first size, once the budget has ended
constexpr double lazy_loading_s = 5;
constexpr double costliest_wide_check_s =
    0.02;  // for one execution with its reference, beyond the first size
constexpr double slowest_reset_bytes_per_s = 2e8;

/// The budget ended while the worker was busy. That is a hang only if the work should long have been done.
std::variant<Measurement, Skipped, Failure> judge_cut_off(const CutOff& cut_off, const Series& series,
                                                          const Cell& cell) {
    const bool is_overdue = cut_off.phase == Phase::execute &&
                            cut_off.seconds_in_phase >= std::max(100 * cell.expected_execution_s, overdue_s);
    if (!series.is_untried() && !is_overdue) return Skipped{budget_ended};
    return Failure{
        Outcome::timeout, cut_off.phase,
        fmt::format("not finished after {:.1f} s, when the budget had ended", cut_off.seconds_in_phase)};
}

/// The shared libraries that the manifest names for the series' variant, but for those that keep no state.
std::vector<std::string> named_libraries(const Series& series) {
    if (series.variant == nullptr) return {};
    const Function& function = series.variant->function;
    if (function.is_library) return {function.path};
    std::vector<std::string> libraries;
    std::ranges::copy_if(function.options, std::back_inserter(libraries), [&](const std::string& option) {
        return series.variant->backend == host_backend &&
               (option.ends_with(".so") || (option.starts_with("-l") && option != "-lm"));
    });
    return libraries;
}

}  // namespace

Visitor::Visitor(const CalibrateOptions& options, const Topology& topology, double budget_end, Tick tick)
    : jobs(topology),
      end(budget_end - std::min(0.2 + 0.015 * options.budget_s, 3.0)),
      options_(options),
      tick_(std::move(tick)),
      wide_integers_(tick_) {}

void Visitor::compile(const std::vector<Series*>& all) {
    const ActivityTimer timer(Activity::compiling);
    jobs.compile(all, std::min(options_.compile_timeout_s, std::max(end - now_s(), 2 * grace_s)), tick_);
}

double Visitor::reference_limit_s() const {
    return std::max(10.0, 3 * options_.timeout_s);
}

Deadlines Visitor::deadlines(const Series& series, const Cell& cell) const {
    const double bytes = series.record().codelet.memory_at(cell.sizes);
    Deadlines result;
    result.compile = options_.compile_timeout_s;
    result.reference = reference_limit_s();
    result.handling += bytes / slowest_reset_bytes_per_s;
    result.execution = options_.timeout_s;
    result.execution_slack += bytes / slowest_reset_bytes_per_s;
    result.lazy_loading = series.device->has_lazy_loading ? lazy_loading_s : 0;
    result.cut_off_at = end;
    if (series.is_untried()) {
        // Loading a large library from a cold disk is slow, and is no fault of the kernel's.
        result.grace = grace_s + result.lazy_loading;
        result.execution_grace = timeouts == 0 ? grace_s : overdue_s;
    } else if (100 * cell.expected_execution_s <= overdue_s) {
        result.execution_grace = overdue_s;
    }
    return result;
}

Visit Visitor::visit(Worker& worker, Series& series, const Cell& cell, const Sampling& sampling,
                     uint32_t seed, bool widens) {
    if (auto failure = jobs.build_failure(series)) {
        jobs.describe_build(series, std::nullopt);
        return {{cell.sizes, cell.round, 0, *failure, 0, seed}};
    }
    tick_();
    const ActivityTimer timer(Activity::waiting_for_workers);
    const CellRequest request{series.device->ordinal, series.device->memory_bytes, seed, sampling,
                              jobs.make(series, cell.sizes, cell.with_reference, seed)};
    Visit visit = run_job(worker, series, cell, request);
    if (widens && visit.is_measured() && series.codelet != nullptr && !series.probe && cell.with_reference)
        check_wide_integers(worker, series, cell, request, visit);
    return visit;
}

void Visitor::check_wide_integers(Worker& worker, Series& series, const Cell& cell, CellRequest request,
                                  Visit& visit) {
    const auto& job = std::get<KernelJob>(request.job);
    if (std::ranges::none_of(job.call.arguments, is_free_integer)) return;
    const bool is_pinned = std::ranges::count(series.plan.pins, cell.sizes) != 0;
    // A size that was named, or chosen for its remainder, stands for itself. Any other stands for those of
    // its remainder by four within a factor of four, as kernels change their method with both.
    const bool is_chosen = request.sampling.caches.empty() || is_pinned ||
                           std::ranges::count(series.plan.ramp_sizes, cell.sizes) != 0;
    const std::pair kind(
        series.record().tuning.at(cell.sizes),
        is_chosen ? cell.sizes : Sizes{0, std::ilogb(volume(cell.sizes)) / 2, cell.sizes.back() % 4});
    const double usual_s = visit.costs.reference + visit.costs.handling + visit.costs.execution;
    const bool is_required = series.is_untried() || is_pinned;
    if (series.widened.contains(kind) ||
        (!is_required && (usual_s > costliest_wide_check_s || now_s() > end)))
        return;

    const Function strict = jobs.strict_reference(*series.codelet, options_.compile_timeout_s, tick_);
    if (auto wide = wide_integers_.widen(job, strict, visit.record.seed, usual_s)) {
        const std::string values = WideIntegers::describe(*wide);
        request.sampling = {.caches = {}};
        request.job = std::move(*wide);
        Visit again = run_job(worker, series, cell, std::move(request));
        visit.record.trials += again.record.trials;
        if (auto* failure = std::get_if<Failure>(&again.record.result)) {
            failure->cause +=
                fmt::format("; with {} (if that cannot occur, give the argument a 'range')", values);
            visit.record.result = *failure;
            return;
        }
    }
    series.widened.insert(kind);
}

Visit Visitor::run_job(Worker& worker, Series& series, const Cell& cell, CellRequest request) {
    const auto seed = static_cast<uint32_t>(request.seed);
    const bool measures_power = request.sampling.measures_power;
    const std::vector<std::string> libraries = named_libraries(series);
    const auto user_of = [&](const std::string& library) -> std::string& {
        return library_users_[{&worker, worker.process_count(), series.record().codelet.name, library}];
    };
    // Nothing but a new process resets what another variant has left in a library's data.
    if (std::ranges::any_of(libraries, [&](const auto& each) {
            return !user_of(each).empty() && user_of(each) != series.record().variant;
        }))
        worker.stop();
    worker.send(std::move(request));
    for (const auto& library : libraries) user_of(library) = series.record().variant;
    Answer answer = worker.wait(deadlines(series, cell), tick_);
    jobs.describe_build(series, worker.loaded());

    Visit visit{{cell.sizes, cell.round, worker.process_count(), {}, worker.checks(), seed}};
    if (auto* measured = std::get_if<Measured>(&answer)) {
        SeriesRecord& record = series.results.record;
        series.outputs_have_gaps |= measured->outputs_have_gaps;
        if (measures_power) series.no_power = measured->no_power;
        itemise(measured->activity_times);
        measured->details.merge(record.details);
        record.details = std::move(measured->details);
        visit.record.result = std::move(measured->measurement);
        visit.costs = measured->costs;
    } else if (const auto* cut_off = std::get_if<CutOff>(&answer)) {
        visit.record.result = judge_cut_off(*cut_off, series, cell);
    } else if (const auto* skipped = std::get_if<Skipped>(&answer)) {
        visit.record.result = *skipped;
    } else {
        visit.record.result = std::get<Failure>(answer);
    }
    if (const Failure* failure = visit.failure()) {
        visit.record.trials += failure->phase == Phase::execute || failure->phase == Phase::prepare ? 1 : 0;
        timeouts += failure->outcome == Outcome::timeout ? 1 : 0;
    }
    return visit;
}

std::filesystem::path executable_for(const DeviceInfo& device) {
    return worker_executable(private_folder(), device.identity.backend);
}

size_t most_compilers(const DeviceInfo& device, int cores) {
    // A context may hold a quarter of this.
    constexpr int64_t device_bytes_for_each = 2 * gib;
    return std::clamp<int64_t>(
        device.compiles_in_context ? device.memory_bytes / device_bytes_for_each : cores, 1,
        std::clamp(cores, 1, 14));
}

CellRecord nothing_fits(const Series& series) {
    const auto [sizes, skipped] = series.results.smallest_skip();
    const std::string where = series.variant != nullptr ? " (" + series.variant->declared_at + ")" : "";
    return {
        sizes, 0, 0,
        Failure{Outcome::unsupported, Phase::prepare, "no size can be measured: " + skipped.reason + where}};
}

}  // namespace perfcal
