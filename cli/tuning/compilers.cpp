#include "cli/tuning/compilers.h"

#include <algorithm>
#include <thread>

#include "core/backend.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr double least_limit_s = 5;

}  // namespace

Compilers::Compilers(Series series, const Topology& topology, CalibrateOptions& limits, Visitor& visitor,
                     Tick tick)
    : series_(std::move(series)),
      limits_(limits),
      asked_limit_s_(limits.compile_timeout_s),
      visitor_(visitor),
      tick_(std::move(tick)),
      // One core waits for the device, and one runs the search.
      is_beside_timing_(series_.device->identity.resource != host_resource && topology.cores >= 4),
      width_(most_compilers(*series_.device, is_beside_timing_ ? topology.cores - 2 : topology.threads)) {}

const Series& Compilers::with(const Configuration& configuration) {
    series_.results.record.tuning = Tuning::everywhere(configuration);
    return series_;
}

void Compilers::start(const Configuration& configuration) {
    if (is_done(configuration) || std::ranges::count(queue_, configuration) != 0 ||
        std::ranges::count(slots_, std::optional(configuration), &Slot::task) != 0) {
        return;
    }
    queue_.push_back(configuration);
}

void Compilers::note(const Configuration& configuration, const std::optional<Failure>& failure,
                     double seconds) {
    done_.insert(configuration);
    if (failure) failures_[configuration] = *failure;
    if (failure && failure->outcome == Outcome::timeout) return;
    usual_s_ = seconds;
    slowest_s_ = std::max(slowest_s_, seconds);
    limits_.compile_timeout_s = std::min(asked_limit_s_, std::ceil(least_limit_s + 10 * slowest_s_));
}

/// A device's variant has host code too: its reference.
void Compilers::compile_on_host() {
    std::deque<Series> all;
    for (const auto& configuration : queue_) all.push_back(with(configuration));
    const Stopwatch watch;
    visitor_.compile(addresses_of(all));
    if (series_.variant->backend != host_backend) return;
    for (size_t i = 0; i < all.size(); ++i)
        note(queue_[i], visitor_.jobs.build_failure(all[i]), watch.seconds());
    queue_.clear();
}

void Compilers::look_at(Slot& slot) {
    if (slot.task) {
        const auto answer = slot.worker.poll({.compile = limits_.compile_timeout_s});
        if (!answer) return;
        // Any other failure is found again, and judged, when the configuration is tried.
        const auto* failure = std::get_if<Failure>(&*answer);
        const bool is_certain = failure != nullptr && failure->phase == Phase::compile &&
                                failure->outcome != Outcome::launch_error;
        note(*slot.task, is_certain ? std::optional(*failure) : std::nullopt, slot.since_start.seconds());
        slot.task.reset();
    }
    if (queue_.empty()) return;
    slot.worker.send(CompileRequest{series_.device->ordinal, series_.device->identity.hardware,
                                    configured_function(*series_.variant, queue_.front())});
    slot.task = std::move(queue_.front());
    slot.since_start = {};
    queue_.pop_front();
}

void Compilers::advance() {
    if (!queue_.empty()) compile_on_host();
    for (auto& slot : slots_) look_at(slot);
    while (!queue_.empty() && slots_.size() < width_) look_at(slots_.emplace_back(*series_.device));
}

std::vector<Configuration> Compilers::wait_for_any(const std::vector<Configuration>& wanted) {
    for (;;) {
        advance();
        const auto ready = std::ranges::find_if(wanted, [&](const auto& each) { return is_done(each); });
        if (is_beside_timing_ && ready != wanted.end()) return {*ready};
        if (std::ranges::none_of(slots_, [](const Slot& slot) { return slot.task.has_value(); }))
            return wanted;
        tick_();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

void Compilers::compile(const std::vector<Configuration>& all) {
    for (const auto& configuration : all) start(configuration);
    for (const auto& configuration : all) wait_for_any({configuration});
}

const Failure* Compilers::failure_of(const Configuration& configuration) const {
    const auto found = failures_.find(configuration);
    return found != failures_.end() ? &found->second : nullptr;
}

void Compilers::stop() {
    cancel();
    slots_.clear();
}

}  // namespace perfcal
