#include "engine/qualification/turn.h"

namespace perfcal::engine {
namespace {

bool was_disturbed(const Measurement& measurement) {
    return std::ranges::any_of(measurement.timings, [](const Timing& timing) {
        return summarise(timing).doubts != 0 &&
               2 * std::ranges::count(timing.tags, tag_preempted) > std::ssize(timing.tags);
    });
}

}  // namespace

bool has_result_at(const SeriesResults& series, const Sizes& sizes) {
    return std::ranges::count(series.skipped, sizes, &std::pair<Sizes, Skipped>::first) != 0 ||
           std::ranges::count(series.times, sizes, &StoredTime::sizes) != 0;
}

void Turn::take(Run& run, DeviceHandle& device, Budget& budget, int round,
                const std::function<void(Turn&)>& work) {
    Turn turn(run, device, budget, round);
    device.monitor.wait_until_free();
    try {
        work(turn);
    } catch (...) {
        turn.end();
        throw;
    }
    turn.end();
}

std::optional<Costs> Turn::measure(Series& series, Cell cell, const Sampling& sampling) {
    cell.round = round_;
    run_.observer.on_detail(fmt::format("round {}, {} {}", round_ + 1, series_label(series.record()),
                                        series.record().codelet.describe(cell.sizes)));
    Visit visit{{cell.sizes, round_}};
    if (const Failure* failure = device.start_failure(series)) {
        visit.record.result = *failure;
    } else if (refusal_) {
        visit.record.result = *refusal_;
    } else {
        do {
            visit = device.measure(series, cell, sampling, run_.result.seed + round_);
            refusal_ = visit.skipped() != nullptr && visit.skipped()->is_busy
                           ? std::optional(*visit.skipped())
                           : std::nullopt;
        } while (refusal_ && device.monitor.wait_a_moment());
    }
    auto* measurement = std::get_if<Measurement>(&visit.record.result);
    if (measurement == nullptr) {
        if (visit.failure() != nullptr || !has_result_at(series.results, cell.sizes))
            store_unmeasured(series, visit.record);
        return std::nullopt;
    }
    if (series.probe == ProbeKind::compile_time)
        measurement->timings = {{.samples_us = {1e6 * visit.costs.first_use}, .tags = {0}}};
    series.results.add(visit.record);
    measured_.emplace_back(&series, std::move(visit.record));
    return visit.costs;
}

Visit Turn::try_once(Series& series, const Cell& cell, const Sampling& sampling) {
    Visit visit = device.measure(series, cell, sampling, run_.result.seed);
    if (visit.failure() != nullptr) {
        series.cells.push_back(cell);
        store_unmeasured(series, visit.record);
    }
    return visit;
}

void Turn::store_unmeasured(Series& series, const CellRecord& cell) {
    run_.store(series, cell);
    const auto* failure = std::get_if<Failure>(&cell.result);
    if (failure != nullptr && failure->outcome == Outcome::timeout && series.results.failures == 1)
        budget_ = budget_.at_least(after_a_hang_s);
}

void Turn::end() {
    device.worker->stop();
    const double load = device.monitor.load();
    for (auto& [series, cell] : measured_) {
        auto& measurement = std::get<Measurement>(cell.result);
        if (!device.info.is_one_core) {
            measurement.machine_state.load = static_cast<float>(load);
        } else if (was_disturbed(measurement)) {
            measurement.machine_state.load =
                static_cast<float>(std::max(load, 1.0 / run_.topology().threads));
        }
        run_.writer->add(series->record(), std::move(cell));
    }
}

}  // namespace perfcal::engine
