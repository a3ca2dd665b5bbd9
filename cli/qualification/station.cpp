#include "cli/qualification/station.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "cli/output.h"
#include "host/machine.h"

namespace perfcal {
namespace {

constexpr std::chrono::duration<double> moment{0.1};

bool was_disturbed(const Measurement& measurement) {
    return std::ranges::any_of(measurement.timings, [](const Timing& timing) {
        return summarise(timing).doubts != 0 &&
               2 * std::ranges::count(timing.tags, tag_preempted) > std::ssize(timing.tags);
    });
}

}  // namespace

bool has_met(const SeriesResults& series, const Sizes& sizes) {
    return std::ranges::count(series.skipped, sizes, &std::pair<Sizes, Skipped>::first) != 0 ||
           std::ranges::count(series.times, sizes, &StoredTime::sizes) != 0;
}

Station::Station(const DeviceInfo& info, Visitor& visitor, const Workbench& bench, double wait_limit_s)
    : device(info),
      worker(executable_for(info)),
      visitor_(visitor),
      bench_(bench),
      wait_limit_s_(wait_limit_s),
      wait_limit_with_host_s_(wait_limit_s / 5) {}

bool Station::wait_a_moment() {
    if (wait_limit_s_ <= 0) return false;
    wait_limit_s_ -= moment.count();
    bench_.progress.set_detail(device.identity.id + " is busy; waiting");
    bench_.tick();
    std::this_thread::sleep_for(moment);
    return true;
}

bool Station::is_gpu_in_use() {
    worker.send(UseRequest{device.identity.resource});
    const Answer answer = worker.wait({}, bench_.tick);
    return std::holds_alternative<Use>(answer) && std::get<Use>(answer).by_others;
}

void Station::wait_for_idle_cores() {
    for (; was_busy_ && wait_limit_with_host_s_ > 0; wait_limit_with_host_s_ -= moment.count()) {
        bench_.tick();
        const HostLoad load;
        std::this_thread::sleep_for(moment);
        was_busy_ = load.of_others() > 0;
    }
}

void Station::begin_turn(int round, uint32_t seed) {
    round_ = round;
    seed_ = seed;
    refusal_.reset();
    if (!is_on_host()) {
        do {
            was_busy_ = is_gpu_in_use();
        } while (was_busy_ && wait_a_moment());
    } else if (!device.is_one_core) {  // one can be had among busy ones, and its samples tell when it was not
        wait_for_idle_cores();
    }
    host_load_.restart();
}

std::optional<Costs> Station::visit(Series& series, Cell cell, const Sampling& sampling) {
    cell.round = round_;
    bench_.progress.set_detail(fmt::format("process {}, {} {}", round_ + 1, series_label(series.record()),
                                           series.record().codelet.describe(cell.sizes)));
    Visit visit{{cell.sizes, round_}};
    if (const Failure* hopeless = failed_starts_.verdict()) {
        visit.record.result = *hopeless;
    } else if (refusal_) {
        visit.record.result = *refusal_;
    } else {
        do {
            visit = visitor_.visit(worker, series, cell, sampling, seed_);
            refusal_ = visit.skipped() != nullptr && visit.skipped()->is_busy
                           ? std::optional(*visit.skipped())
                           : std::nullopt;
        } while (refusal_ && wait_a_moment());
    }
    failed_starts_.note(visit);

    auto* measurement = std::get_if<Measurement>(&visit.record.result);
    if (measurement == nullptr) {
        if (visit.failure() != nullptr || !has_met(series.results, cell.sizes)) store(series, visit.record);
        return std::nullopt;
    }
    if (series.probe == ProbeKind::compile_time) {
        measurement->timings = {{.samples_us = {1e6 * visit.costs.first_use}, .tags = {0}}};
    }
    series.results.add(visit.record);
    measured_.emplace_back(&series, std::move(visit.record));
    return visit.costs;
}

void Station::end_turn() {
    worker.stop();
    const double load = is_on_host() ? host_load_.of_others() : was_busy_ ? 1 : 0;
    was_busy_ = load > 0;
    for (auto& [series, cell] : std::exchange(measured_, {})) {
        auto& measurement = std::get<Measurement>(cell.result);
        if (!device.is_one_core) {
            measurement.machine_state.load = static_cast<float>(load);
        } else if (was_disturbed(measurement)) {
            measurement.machine_state.load = static_cast<float>(std::max(load, 1.0 / usable_threads()));
        }
        bench_.writer->add(series->record(), std::move(cell));
    }
}

void Station::store(Series& series, const CellRecord& cell) {
    series.results.add(cell);
    bench_.writer->add(series.record(), cell);
    const auto* failure = std::get_if<Failure>(&cell.result);
    if (failure == nullptr) return;
    if (series.results.failures == 1) bench_.progress.note(describe_failure(series.results));
    // Otherwise one hang could leave every other variant passed on the amplitude of one small size.
    if (failure->outcome == Outcome::timeout && series.results.failures == 1) {
        visitor_.end = std::max(visitor_.end, now_s() + overdue_s);
    }
}

}  // namespace perfcal
