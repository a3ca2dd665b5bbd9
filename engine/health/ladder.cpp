#include "engine/health/ladder.h"

#include "engine/verification.h"

namespace perfcal::engine {
namespace {

constexpr double trial_s = 0.04;
constexpr double greatest_step = 4096;  // in work, since a small size says little of a large one's time
constexpr double longest_reference_s = 1;
constexpr double most_flops_for_reference = 1e8;  // where a check can stand in

// Throttling is no disturbance here: it is among the things that a check looks for.
constexpr uint8_t by_others = tag_preempted | tag_shared | tag_over_quota;

double work_of(const CodeletInfo& codelet, const Sizes& sizes) {
    const double counted = std::max(codelet.flops_at(sizes), codelet.bytes_at(sizes));
    return counted > 0 ? counted : std::pow(std::max(codelet.memory_at(sizes), volume(sizes)), 1.5);
}

}  // namespace

double rate_of(const CodeletInfo& codelet, const Sizes& sizes, double time_us) {
    return std::max(codelet.flops_at(sizes), codelet.bytes_at(sizes)) / time_us / 1e3;
}

Ladder::Ladder(Run& run, DeviceHandle& own_device, std::vector<Series*> own_ways, SizeLimits limits,
               bool is_stored)
    : device(own_device),
      ways(std::move(own_ways)),
      run_(run),
      limits_(std::move(limits)),
      is_stored_(is_stored) {}

Sizes Ladder::sizes_at(int rung) const {
    Sizes sizes;
    for (size_t i = 0; i < limits_.first.size(); ++i) {
        const double size = std::min(std::ldexp(static_cast<double>(limits_.first[i]), rung),
                                     static_cast<double>(limits_.top[i]));
        sizes.push_back(nearest_allowed(ways[0]->record().codelet.sizes[i], size));
    }
    return sizes;
}

bool Ladder::fits(const Series& series, int rung) const {
    return rung < too_high_ && !run_.jobs.refusal(series, sizes_at(rung));
}

std::optional<int> Ladder::first_rung(const Series& series) {
    for (int rung = 0; rung < too_high_; ++rung) {
        if (fits(series, rung)) return rung;
    }
    if (!skipped) skipped = run_.jobs.refusal(series, sizes_at(0));
    return std::nullopt;
}

std::optional<int> Ladder::higher_rung(const Series& series) const {
    const CodeletInfo& codelet = series.record().codelet;
    const double time_s = 1e-6 * std::ranges::min(trials, {}, &RateTrial::time_us).time_us;
    std::optional<int> highest;
    for (int rung = rung_ + 1; rung < too_high_; ++rung) {
        const double step = work_of(codelet, sizes_at(rung)) / work_of(codelet, sizes_at(rung_));
        if (step * time_s > limits_.longest_s || step > greatest_step ||
            (!series.plan.has_cheap_check && step * reference_s_ > longest_reference_s))
            break;
        if (sizes_at(rung) != sizes_at(rung - 1) && fits(series, rung)) highest = rung;
    }
    return highest;
}

ShortJob Ladder::job(const Budget& budget) {
    Series& series = *ways[turns_++ % ways.size()];
    const auto next = [this, &series, budget,
                       has_run = false]() mutable -> std::optional<std::pair<Cell, Sampling>> {
        if (budget.is_spent() || failed() != nullptr || device.start_failure(series) != nullptr ||
            (skipped && skipped->is_busy && has_run))
            return std::nullopt;
        auto rung = trials.empty() ? first_rung(series) : higher_rung(series);
        if (!rung && !trials.empty() && !has_run) rung = rung_;
        if (!rung) return std::nullopt;
        has_run = true;
        sent_rung_ = *rung;
        const Sizes sizes = sizes_at(*rung);
        const bool is_top = sizes == sizes_at(too_high_);
        device.monitor.restart();
        return std::pair(Cell{sizes, runs_reference(series.plan, {most_flops_for_reference},
                                                    series.record().codelet.flops_at(sizes))},
                         Sampling{.seconds = trials.empty() && !is_top ? trial_s / 20 : trial_s,
                                  .tries_fresh_data = false,
                                  .one_suffices_s = limits_.longest_s,
                                  .counts_cycles = series.codelet != nullptr});
    };
    return {&device, &series, next, [this, &series](const Visit& visit) { keep(series, visit); }};
}

void Ladder::keep(Series& series, const Visit& visit) {
    is_stored_ ? run_.store(series, visit.record) : series.results.add(visit.record);
    skipped = visit.skipped() != nullptr ? std::optional(*visit.skipped()) : std::nullopt;
    if (skipped && !skipped->is_busy) too_high_ = sent_rung_;
    if (!visit.is_measured()) return;
    if (std::exchange(rung_, sent_rung_) != sent_rung_) trials.clear();
    reference_s_ = visit.costs.reference;
    trials.push_back(trial_of(series, visit.record));
}

RateTrial Ladder::trial_of(const Series& series, const CellRecord& cell) const {
    const auto& measurement = std::get<Measurement>(cell.result);
    // The device's clock comes last, if it has one.
    const bool has_bad_timer = (summarise(measurement.timings.back()).doubts & tag_bad_timer) != 0;
    const Timing& timing = has_bad_timer ? measurement.timings.front() : measurement.timings.back();
    const TimingSummary summary = summarise(timing);
    const double fastest_us = std::ranges::min(timing.samples_us);
    const CodeletInfo& codelet = series.record().codelet;
    const auto disturbed =
        std::ranges::count_if(timing.tags, [](uint8_t tags) { return (tags & by_others) != 0; });
    return {.at_s = run_.elapsed_s(),
            .time_us = fastest_us,
            .rate = rate_of(codelet, cell.sizes, fastest_us),
            .usual_rate = rate_of(codelet, cell.sizes, summary.median_us),
            .clock_mhz = has_bad_timer ? 0 : measurement.machine_state.clock_mhz,
            .is_disturbed = 2 * disturbed > std::ssize(timing.tags) || device.monitor.load() > 0};
}

Sizes Ladder::sizes_for_a_load() const {
    const CodeletInfo& codelet = ways[0]->record().codelet;
    Sizes sizes = sizes_at(rung_);
    Sizes doubled = sizes;
    for (size_t i = 0; i < sizes.size(); ++i) doubled[i] = std::min(2 * sizes[i], codelet.sizes[i].to);
    const double time_s = 1e-6 * trials.back().time_us * work_of(codelet, doubled) / work_of(codelet, sizes);
    const bool is_memory_ample =
        static_cast<double>(device.info.memory_bytes) >= 2 * codelet.memory_at(doubled);
    return time_s <= limits_.longest_s && is_memory_ample && too_high_ > rung_ + 1 &&
                   !run_.jobs.refusal(*ways[0], doubled)
               ? doubled
               : sizes;
}

const Series* Ladder::failed() const {
    const auto found =
        std::ranges::find_if(ways, [](const Series* each) { return each->results.failure.has_value(); });
    return found != ways.end() ? *found : nullptr;
}

}  // namespace perfcal::engine
