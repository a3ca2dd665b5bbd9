#include "engine/health/load_test.h"

#include <climits>

#include "engine/health/failures.h"

namespace perfcal::engine {

LoadTest::LoadTest(Run& run, Ladder& product, std::function<Sensors()> read_sensors)
    : run_(run), product_(product), series_(*product.ways.front()), read_sensors_(std::move(read_sensors)) {}

ShortJob LoadTest::job(double seconds, double more_s) {
    late_s_ = 2 * seconds / 3;
    const double cell_s = std::clamp(seconds / 10, 0.1, 1.0);
    const Cell cell{.sizes = product_.sizes_for_a_load(), .with_reference = false};
    const Sampling sampling{.seconds = cell_s / 10,
                            .precision = 0,
                            .checks = INT_MAX,
                            .checking_s = 0.7 * cell_s,
                            .tries_fresh_data = false,
                            .one_suffices_s = cell_s / 10,
                            .must_repeat = true};
    const auto next = [=, this]() -> std::optional<std::pair<Cell, Sampling>> {
        if (!start_s_) start_s_ = run_.elapsed_s();
        const double spent_s = run_.elapsed_s() - *start_s_;
        const auto is_in_doubt = [&] { return health_of(checks().front()) != Health::healthy; };
        if (last_ || (spent_s >= seconds && (spent_s >= seconds + more_s || !is_in_doubt())))
            return std::nullopt;
        product_.device.monitor.restart();
        return std::pair(cell, sampling);
    };
    return {&product_.device, &series_, next, [this](const Visit& visit) { keep(visit); }};
}

void LoadTest::keep(const Visit& visit) {
    // Its times are those of a throttled device, so only a failure is stored.
    if (visit.failure() != nullptr) run_.store(series_, visit.record);
    if (!visit.is_measured()) {
        last_ = visit;
        return;
    }
    RateTrial trial = product_.trial_of(series_, visit.record);
    trial.at_s -= start_s_.value();
    readings_.push_back({trial, read_sensors_()});
}

std::vector<HealthCheck> LoadTest::checks() const {
    const DeviceInfo& device = product_.device.info;
    const HealthCheck blank{.device = device.identity.id, .name = "load", .unit = "GFlop/s"};
    if (last_ && last_->skipped() != nullptr) return {judge_skip(blank, *last_->skipped())};
    if (last_) {
        const double after_s = readings_.empty() ? 0 : readings_.back().trial.at_s;
        return {judge_failure(
            blank, *last_->failure(),
            fmt::format("after {:.0f} s of load, {}", after_s, describe_failure(series_.results)))};
    }
    if (readings_.empty() || readings_.back().trial.at_s < late_s_) return {not_reached(blank)};
    return judge_load(device, readings_, late_s_, best_rate(product_.trials));
}

}  // namespace perfcal::engine
