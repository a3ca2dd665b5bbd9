#include "engine/device_handle.h"

#include "core/backend.h"
#include "engine/smaller_configuration.h"
#include "engine/verification.h"

namespace perfcal::engine {
namespace {

// An execution that is expected to take less than the first is waited for when the budget ends, for the
// second at most. Only its timeout tells a hang from a slow first call.
constexpr double quick_execution_s = 0.02;
constexpr double longest_overrun_s = 15;

constexpr double grace_after_hang_s = 2;
constexpr double grace_s = 5;           // for each phase of a first size, once the budget has ended
constexpr int longest_slow_start = 16;  // executions
constexpr double lazy_loading_s = 5;
constexpr double slowest_reset_bytes_per_s = 2e8;

/// The budget ended while the worker was busy. Every series must run once, so its first size has failed.
std::variant<Measurement, Skipped, Failure> judge_cut_off(const CutOff& cut_off, const Series& series) {
    const std::string cause =
        fmt::format("not finished after {:.1f} s, when the budget had ended", cut_off.seconds_in_phase);
    if (series.is_untried()) return Failure{Outcome::timeout, cut_off.phase, cause};
    const bool is_overdue = cut_off.phase == Phase::execute && cut_off.seconds_in_phase >= longest_overrun_s;
    return Skipped{is_overdue ? cause : budget_ended};
}

/// What may be behind an execution that was stopped; empty if nothing in the manifest suggests a cause.
std::string hint_for_hang(const Job& job) {
    const auto* kernel = std::get_if<KernelJob>(&job);
    if (kernel == nullptr || kernel->call.repetitions.empty()) return "";
    return fmt::format("; its loop may never end, as it goes on while the flag {} is set",
                       kernel->call.arguments[kernel->call.repetitions[0].flag].name);
}

/// The shared libraries that the manifest names for the variant, but for those that keep no state.
std::vector<std::string> named_libraries(const Variant* variant) {
    if (variant == nullptr || !variant->program.has_host_code()) return {};
    if (variant->program.is_prebuilt()) return {variant->program.library};
    std::vector<std::string> libraries;
    std::ranges::copy_if(variant->program.options, std::back_inserter(libraries),
                         [&](const std::string& option) {
                             return option.ends_with(".so") ||
                                    (option.starts_with("-l") && option != "-lm" && option != "-lOpenCL");
                         });
    return libraries;
}

}  // namespace

DeviceHandle::DeviceHandle(Run& run, const DeviceInfo& device, const Budget& budget, const Tick& tick,
                           const std::shared_ptr<Worker>& warm_worker)
    : info(device),
      worker(warm_worker ? warm_worker : run.executor.worker(device.identity.backend)),
      monitor(run, device, *worker),
      timeout_s(run.request.timeout_s),
      compile_timeout_s(run.request.compile_timeout_s),
      run_(run),
      budget_(budget),
      tick_(tick ? tick : run.tick),
      oracle_(
          run,
          [this](const Variant& variant, const CellRequest& request, const Deadlines& limits) {
              send_to_worker(*sent_.series, &variant, request);
              return worker->wait(limits, tick_);
          },
          tick_) {}

double DeviceHandle::reference_timeout_s() const {
    return std::max(10.0, 3 * timeout_s);  // a reference is plain code on one core
}

const Failure* DeviceHandle::start_failure(const Series& series) {
    const std::vector<Failure>& failures = failed_starts_[series.device];
    return failures.size() >= 2 ? &failures.back() : nullptr;
}

Deadlines DeviceHandle::deadlines(const Series& series, const Cell& cell) const {
    const double reset_s = series.record().codelet.memory_at(cell.sizes) / slowest_reset_bytes_per_s;
    Deadlines result{.compile = compile_timeout_s,
                     .reference = reference_timeout_s(),
                     .execution = timeout_s,
                     .lazy_loading = info.has_lazy_loading ? lazy_loading_s : 0,
                     .cut_off_at = budget_.end_s()};
    result.handling += reset_s;
    result.execution_slack += reset_s;
    // Importing a framework, and its compilers, can take as long as any compilation.
    const double importing_s = series.is_python() ? run_.request.compile_timeout_s : 0;
    result.start = std::max(result.start, importing_s);
    if (series.is_untried()) {
        // Loading a large library from a cold disk is slow, and is no fault of the kernel's.
        result.grace = grace_s + result.lazy_loading + importing_s;
        result.execution_grace = run_.timeouts == 0 ? grace_s : grace_after_hang_s;
    } else if (cell.expected_execution_s <= quick_execution_s) {
        result.execution_grace = longest_overrun_s;
    }
    return result;
}

Visit DeviceHandle::measure(Series& series, const Cell& cell, const Sampling& sampling, uint32_t seed,
                            bool widens) {
    tick_();
    for (send(series, cell, sampling, seed, widens);; tick_()) {
        if (auto visit = receive(true)) return std::move(*visit);
    }
}

void DeviceHandle::send(Series& series, const Cell& cell, const Sampling& sampling, uint32_t seed,
                        bool widens) {
    const ActivityTimer timer(Activity::waiting_for_workers);
    run_.jobs.compile_at(series, cell.sizes, compile_timeout_s, tick_);
    sent_ = {&series,
             cell,
             {series.device->ordinal, series.device->memory_bytes, seed, sampling},
             widens,
             deadlines(series, cell),
             run_.jobs.build_failure(series, cell.sizes)};
    if (sent_.early_answer) return;
    sent_.request.job = run_.jobs.make(series, cell.sizes, cell.with_reference, seed);
    sent_.request.outlives_wrong_result = outlives_wrong_results && !runs_on_host(info.identity) &&
                                          !series.variant->program.has_host_code() && !series.is_python();
    if (!series.oracles.empty()) {
        auto prepared = oracle_.prepare(series, cell, sent_.request, sent_.deadlines);
        if (auto* answer = std::get_if<Answer>(&prepared)) {
            sent_.early_answer = std::move(*answer);
            return;
        }
        sent_.oracle_s = std::get<double>(prepared);
    }
    send_to_worker(series, series.variant, sent_.request);
}

std::optional<Visit> DeviceHandle::receive(bool may_wait) {
    Series& series = *sent_.series;
    const Cell& cell = sent_.cell;
    if (sent_.early_answer) {
        run_.jobs.describe_build(series, cell.sizes, std::nullopt);
        const auto* failure = std::get_if<Failure>(&*sent_.early_answer);
        return Visit{
            {cell.sizes, cell.round, 0,
             failure != nullptr ? *failure : judge_cut_off(std::get<CutOff>(*sent_.early_answer), series), 0,
             static_cast<uint32_t>(sent_.request.seed)}};
    }
    const ActivityTimer timer(Activity::waiting_for_workers);
    auto answer = worker->poll(sent_.deadlines, may_wait);
    if (!answer) return std::nullopt;
    if (prepare_retry(*answer)) {
        const Sent first = sent_;
        send(series, first.cell, first.request.sampling, first.request.seed, first.widens);
        return std::nullopt;
    }
    Visit visit = read_answer(sent_, std::move(*answer));
    if (sent_.widens && visit.is_measured() && std::holds_alternative<KernelJob>(sent_.request.job) &&
        !series.probe && cell.with_reference)
        check_wide_integers(sent_, visit);
    return visit;
}

/// Returns whether the cell is to be sent again.
bool DeviceHandle::prepare_retry(const Answer& answer) {
    Series& series = *sent_.series;
    if (const auto* measured = std::get_if<Measured>(&answer);
        measured != nullptr && measured->needs_sensitivity) {
        oracle_.add_sensitivity(series);
        return true;
    }
    const auto* skipped = std::get_if<Skipped>(&answer);
    return skipped != nullptr && skipped->largest_group > 0 && series.may_shrink && !series.has_passed &&
           shrink(series, sent_.cell.sizes, skipped->largest_group);
}

void DeviceHandle::check_wide_integers(Sent sent, Visit& visit) {
    Series& series = *sent.series;
    const Cell& cell = sent.cell;
    CellRequest& request = sent.request;
    const auto& job = std::get<KernelJob>(request.job);
    if (!job.reference || std::ranges::none_of(job.call.arguments, is_free_integer) ||
        std::ranges::any_of(job.call.arguments, &Argument::has_expected))
        return;
    const double usual_s = visit.costs.reference + visit.costs.handling + visit.costs.execution;
    const auto size_class = class_to_widen(series, cell.sizes, !request.sampling.caches.empty(),
                                           budget_.is_spent() ? INFINITY : usual_s);
    if (!size_class) return;

    const HostFunction strict = run_.jobs.strict_reference(*job.reference, compile_timeout_s, tick_);
    if (auto wide = run_.wide_integers().widen(job, strict, visit.record.seed, usual_s, tick_)) {
        const std::string values = WideIntegers::describe(*wide);
        request.sampling = {.caches = {}};
        request.job = std::move(*wide);
        send_to_worker(series, series.variant, request);
        Visit again = read_answer(sent, worker->wait(sent.deadlines, tick_));
        visit.record.trials += again.record.trials;
        if (auto* failure = std::get_if<Failure>(&again.record.result)) {
            failure->cause +=
                fmt::format("; with {} (if that cannot occur, give the argument a 'range')", values);
            visit.record.result = *failure;
            return;
        }
    }
    series.widened.insert(*size_class);
}

void DeviceHandle::send_to_worker(const Series& series, const Variant* variant, const CellRequest& request) {
    const std::vector<std::string> libraries = named_libraries(variant);
    const auto user_of = [&](const std::string& library) -> std::string& {
        return library_users_[{worker->process_count, series.record().codelet.name, library}];
    };
    // Nothing but a new process resets what another variant has left in a library's data.
    if (std::ranges::any_of(libraries, [&](const auto& each) {
            return !user_of(each).empty() && user_of(each) != variant->name;
        }))
        worker->stop();
    run_.cards.send(worker, *series.device, request);
    for (const auto& library : libraries) user_of(library) = variant->name;
}

Visit DeviceHandle::read_answer(const Sent& sent, Answer answer) {
    Series& series = *sent.series;
    const Cell& cell = sent.cell;
    SeriesRecord& record = series.results.record;
    const auto seed = static_cast<uint32_t>(sent.request.seed);
    run_.jobs.describe_build(series, cell.sizes, worker->loaded);

    Visit visit{{cell.sizes, cell.round, worker->process_count, {}, worker->checks, seed}};
    if (auto* measured = std::get_if<Measured>(&answer)) {
        series.has_passed = true;
        series.outputs_have_gaps |= measured->outputs_have_gaps;
        series.is_memorised |= measured->has_fresh_data;
        series.slow_start = std::min(measured->slow_start, longest_slow_start);
        if (sent.request.sampling.measures_power) series.no_power = measured->no_power;
        itemise(measured->activity_times);
        measured->details.merge(record.details);
        record.details = std::move(measured->details);
        visit.record.result = std::move(measured->measurement);
        visit.costs = measured->costs;
        visit.costs.reference += sent.oracle_s;
    } else if (const auto* cut_off = std::get_if<CutOff>(&answer)) {
        visit.record.result = judge_cut_off(*cut_off, series);
    } else if (const auto* skipped = std::get_if<Skipped>(&answer)) {
        visit.record.result = *skipped;
    } else {
        auto& found = std::get<Failure>(answer);
        if (found.outcome == Outcome::timeout && found.phase == Phase::execute)
            found.cause += hint_for_hang(sent.request.job);
        visit.record.result = found;
    }
    const Failure* failure = visit.failure();
    std::vector<Failure>& failed_starts = failed_starts_[series.device];
    failure != nullptr && failure->phase == Phase::start ? failed_starts.push_back(*failure)
                                                         : failed_starts.clear();
    if (failure != nullptr) {
        visit.record.trials += failure->phase == Phase::execute || failure->phase == Phase::prepare ? 1 : 0;
        run_.timeouts += failure->outcome == Outcome::timeout ? 1 : 0;
    }
    return visit;
}

std::list<DeviceHandle> handles_for(Run& run, const std::vector<Series*>& all, const Budget& budget) {
    std::list<DeviceHandle> handles;
    for (auto* series : all) {
        if (series->is_peer_copy()) continue;
        if (handles.empty() || &handles.back().info != series->device)
            handles.emplace_back(run, *series->device, budget, Tick{}, series->warm_worker);
        handles.back().members.push_back(series);
    }
    std::map<std::string, DeviceHandle*> for_peers;
    for (auto* series : all) {
        if (!series->is_peer_copy()) continue;
        DeviceHandle*& handle = for_peers[series->device->identity.backend];
        if (handle == nullptr) handle = &handles.emplace_back(run, *series->device, budget);
        handle->members.push_back(series);
        handle->monitor.watch_too(*series->device);
    }
    return handles;
}

double weight_of(const std::list<DeviceHandle>& handles) {
    double total = 0;
    for (const auto& handle : handles) total += weight_of(handle.members);
    return total;
}

CellRecord nothing_fits(const Series& series) {
    const auto [sizes, skipped] = series.results.smallest_skip();
    const std::string where = series.variant != nullptr ? " (" + series.variant->declared_at + ")" : "";
    return {
        sizes, 0, 0,
        Failure{Outcome::unsupported, Phase::prepare, "no size can be measured: " + skipped.reason + where}};
}

}  // namespace perfcal::engine
