#include "engine/health/device_check.h"

#include "core/units.h"
#include "engine/health/failures.h"

namespace perfcal::engine {
namespace {

// The host's memory is in use by the system, and a test of all of it would take minutes. This much tests
// the way to it.
constexpr int64_t most_tested_on_host = 256 * mib;

/// The work that draws the most power comes first. On the host, double precision has the sharper check.
std::vector<Workload> loads_for(const DeviceInfo& device) {
    if (device.identity.backend == host_backend) return {Workload::fp64};
    return {Workload::bf16, Workload::fp16, Workload::fp32};
}

/// Unless the ladder has a trial and no failure.
std::optional<HealthCheck> judge_obstacle(const Ladder& ladder, const HealthCheck& blank) {
    if (const Series* failed = ladder.failed())
        return judge_failure(blank, failed->results.failure.value(), describe_failure(failed->results));
    if (!ladder.trials.empty()) return std::nullopt;
    return ladder.skipped ? judge_skip(blank, *ladder.skipped) : not_reached(blank);
}

}  // namespace

DeviceCheck::DeviceCheck(Run& run, DeviceHandle& own_handle, DeviceHandle* for_peers,
                         const std::list<DeviceCheck>& all, bool own_is_lead)
    : handle(own_handle), is_lead(own_is_lead), run_(run), all_(all) {
    std::vector<Series*> members = handle.members;
    if (for_peers != nullptr)
        std::ranges::copy_if(for_peers->members, std::back_inserter(members),
                             [&](const Series* each) { return each->device == &info(); });
    for (auto& [name, rated, ways, limits] : plan_tests(info(), members)) {
        DeviceHandle& runner = for_peers != nullptr && ways[0]->is_peer_copy() ? *for_peers : handle;
        tests_.push_back({name, rated, {run, runner, std::move(ways), std::move(limits)}});
    }
    for (const auto kind : peaks_of(info())) loops_.try_emplace(kind, run, handle, kind);
    if (info().is_one_core) loops_.try_emplace(HostLoop::Kind::clock, run, handle, HostLoop::Kind::clock);
}

std::vector<Series*> DeviceCheck::all_series() {
    std::vector<Series*> series = handle.members;
    for (auto& [kind, loop] : loops_) series.push_back(&loop.series);
    return series;
}

/// Looser than a calibration's twins: a card with a narrow link or lost memory must still be compared.
bool DeviceCheck::is_twin_of(const DeviceCheck& other) const {
    const DeviceIdentity& a = info().identity;
    const DeviceIdentity& b = other.info().identity;
    return this != &other && a.backend != host_backend && a.backend == b.backend && a.name == b.name &&
           a.driver == b.driver && value_of(a.hardware, "cores") == value_of(b.hardware, "cores");
}

bool DeviceCheck::has_memory_test() const {
    return is_lead || (runs_on_host(info().identity) && info().identity.backend != host_backend);
}

void DeviceCheck::start_memory_test(double seconds) {
    if (!has_memory_test()) return;
    // To take all the memory of a card that is in use could end another program.
    if (!runs_on_host(info().identity) && handle.monitor.load() > 0) {
        memory_test_ = Skipped{.is_busy = true};
        return;
    }
    const int64_t total = info().capacity.total;
    // A driver that does not tell how much is free may page, and never refuse.
    const int64_t on_card = capability_of(info().identity) > 0 ? total : total / 10 * 9;
    const int64_t most_bytes = info().rating.shares_host_memory
                                   ? std::min(most_tested_on_host, run_.executor.available_memory() / 4)
                                   : on_card;
    run_.cards.send(
        handle.worker, info(),
        {info().ordinal, info().memory_bytes, run_.result.seed, {}, MemoryJob{most_bytes, seconds}});
}

void DeviceCheck::finish_memory_test() {
    if (has_memory_test() && !memory_test_) memory_test_ = handle.worker->wait({}, run_.tick);
}

Sensors DeviceCheck::read_sensors() {
    if (!is_lead || sensor_failure_) return {};
    handle.worker->send(SensorRequest{info().identity.resource});
    const Answer answer = handle.worker->wait({.start = run_.request.timeout_s}, run_.tick);
    if (const auto* failure = std::get_if<Failure>(&answer)) sensor_failure_ = *failure;
    if (const auto* sensors = std::get_if<Sensors>(&answer)) return sensors_.emplace(*sensors);
    return {};
}

ShortJob DeviceCheck::job_of(Test& test, const Budget& budget) {
    ShortJob job = test.ladder.job(budget);
    if (test.rated == nullptr || test.rated->workload != Workload::host_link) return job;
    job.keep = [this, keep = job.keep](const Visit& visit) {
        keep(visit);
        const PcieLink link = visit.is_measured() ? read_sensors().link : PcieLink{};
        busiest_link_ = {std::max(busiest_link_.generation, link.generation),
                         std::max(busiest_link_.width, link.width)};
    };
    return job;
}

std::vector<ShortJob> DeviceCheck::first_jobs(const Budget& budget) {
    std::vector<ShortJob> jobs;
    for (auto& [kind, loop] : loops_) jobs.push_back(loop.ladder.job(budget));
    for (auto& test : tests_) jobs.push_back(job_of(test, budget));
    return jobs;
}

std::vector<ShortJob> DeviceCheck::second_looks(const Budget& budget) {
    std::vector<ShortJob> jobs;
    std::set<HostLoop::Kind> wanted;
    for (auto& test : tests_) {
        if (!judge(test).wants_more) continue;
        jobs.push_back(job_of(test, budget));
        // Beside the products, so that both meet the same moments.
        if (is_gemm(test.rated->workload)) wanted.insert(peak_for(*test.ladder.ways[0]));
    }
    if (info().is_one_core && judge_clock().value().wants_more) wanted.insert(HostLoop::Kind::clock);
    for (auto& [kind, loop] : loops_) {
        if (wanted.contains(kind)) jobs.push_back(loop.ladder.job(budget));
    }
    return jobs;
}

std::optional<ShortJob> DeviceCheck::load_job(double seconds, double more_s) {
    for (const Workload workload : is_lead ? loads_for(info()) : std::vector<Workload>{}) {
        for (auto& test : tests_) {
            if (test.rated == nullptr || test.rated->workload != workload || judge_obstacle(test.ladder, {}))
                continue;
            return load_.emplace(run_, test.ladder, [this] { return read_sensors(); }).job(seconds, more_s);
        }
    }
    return std::nullopt;
}

double DeviceCheck::nvlink_gb_per_s(const Test& test) const {
    const auto peer = std::ranges::find(all_, test.ladder.ways[0]->path.variant,
                                        [](const DeviceCheck& each) { return each.info().identity.id; });
    if (!sensors_ || peer == all_.end() || !peer->sensors_) return 0;
    // A switch joins them no faster than the slower one is joined to it.
    const auto total = [](const DeviceCheck& from, const DeviceCheck& to) {
        double gb_per_s = 0;
        for (const auto& link : from.sensors_.value().nvlinks)
            gb_per_s += link.peer.empty() || link.peer == to.info().identity.resource ? link.gb_per_s : 0;
        return gb_per_s;
    };
    return std::min(total(*this, *peer), total(*peer, *this));
}

RateJudgement DeviceCheck::judge(const Test& test) const {
    HealthCheck blank{.device = info().identity.id,
                      .name = test.name,
                      .unit = test.rated != nullptr ? test.rated->unit() : ""};
    if (auto check = judge_obstacle(test.ladder, blank)) return {*check};
    if (test.rated == nullptr) {
        blank.status = CheckStatus::ok;
        return {blank};
    }
    RateEvidence evidence{*test.rated, info(), test.ladder.trials};
    const Series& series = *test.ladder.ways[0];
    if (!loops_.empty() && is_gemm(test.rated->workload)) {
        const Ladder& peak = loops_.at(peak_for(series)).ladder;
        blank.measured = test.ladder.trials.back().rate;
        if (auto check = judge_obstacle(peak, blank)) return {*check};
        evidence.peaks.fp64_gflop_per_s = best_rate(peak.trials);
        evidence.peaks.is_narrow = peak_for(series) == HostLoop::Kind::narrow_peak;
        if (evidence.peaks.fp64_gflop_per_s == 0) return {prevented_by_others(blank), true};
    }
    const bool is_peer = test.rated->workload == Workload::peer_link;
    if (is_peer) evidence.peaks.nvlink_gb_per_s = nvlink_gb_per_s(test);
    for (const auto& other : all_) {
        // Which pairs of cards share a switch is the board's design.
        const auto same = std::ranges::find(other.tests_, test.name, &Test::name);
        if (!is_peer && is_twin_of(other) && same != other.tests_.end() && best_rate(same->ladder.trials) > 0)
            evidence.twins.push_back(best_rate(same->ladder.trials));
    }
    RateJudgement judgement = judge_rate(evidence);
    judgement.check.name = test.name;
    mention_narrow_code(judgement.check, series);
    return judgement;
}

HealthCheck DeviceCheck::judge_memory_test() const {
    HealthCheck check{.device = info().identity.id, .name = "memory_pattern", .unit = "GiB"};
    if (!memory_test_) return not_reached(check);
    if (const auto* skipped = std::get_if<Skipped>(&*memory_test_)) return judge_skip(check, *skipped);
    if (const auto* failure = std::get_if<Failure>(&*memory_test_)) {
        check = judge_failure(
            check, *failure,
            fmt::format("{} ({}): {}", name_of(failure->outcome), name_of(failure->phase), failure->cause));
        if (check.status == CheckStatus::failed)
            check.next_step =
                "its memory or its driver is at fault: keep jobs off it, and run the vendor's diagnostics";
        return check;
    }
    const auto& measured = std::get<Measured>(*memory_test_);
    check.status = CheckStatus::ok;
    check.measured = static_cast<double>(measured.tested_bytes) / gib;
    if (measured.free_bytes > 0 && !info().rating.shares_host_memory)
        check.expected = static_cast<double>(measured.free_bytes) / gib;
    return check;
}

std::optional<RateJudgement> DeviceCheck::judge_clock() const {
    if (!info().is_one_core) {
        double megahertz = 0;
        for (const auto& test : tests_) {
            for (const auto& trial : test.ladder.trials)
                megahertz = std::max(megahertz, trial.is_disturbed ? 0 : trial.clock_mhz);
        }
        return megahertz > 0 ? std::optional(RateJudgement{perfcal::judge_clock(info(), megahertz)})
                             : std::nullopt;
    }
    const HealthCheck blank{.device = info().identity.id, .name = "clock", .unit = "MHz"};
    const Ladder& ladder = loops_.at(HostLoop::Kind::clock).ladder;
    if (auto check = judge_obstacle(ladder, blank)) return RateJudgement{*check};
    if (best_rate(ladder.trials) == 0) return RateJudgement{prevented_by_others(blank), true};
    const HealthCheck check = perfcal::judge_clock(info(), 1e3 * best_rate(ladder.trials));
    return RateJudgement{check, check.is_finding()};
}

void DeviceCheck::add_state_checks(std::vector<HealthCheck>& checks) const {
    const std::string& id = info().identity.id;
    if (sensors_ && !sensor_failure_) {
        std::ranges::move(judge_sensors(info(), *sensors_), std::back_inserter(checks));
    } else {
        HealthCheck check = not_reached({.device = id, .name = "memory_errors", .unit = "uncorrected"});
        if (sensor_failure_) {
            check.cause = "its sensors could not be read: " + sensor_failure_->cause;
            check.next_step = "see whether the vendor's own tool can read them";
        }
        checks.push_back(check);
    }
    if (runs_on_host(info().identity) || !sensors_) return;
    std::ranges::move(judge_link(info(), busiest_link_), std::back_inserter(checks));
    size_t most_links = 0;
    for (const auto& other : all_) {
        if (is_twin_of(other) && other.sensors_)
            most_links = std::max(most_links, other.sensors_->nvlinks.size());
    }
    if (auto check = judge_nvlinks(info(), sensors_->nvlinks.size(), most_links)) checks.push_back(*check);
}

std::vector<HealthCheck> DeviceCheck::checks() const {
    std::vector<HealthCheck> checks;
    for (const auto& test : tests_) {
        HealthCheck check = judge(test).check;
        // Several tests of results may share a name, and the worst stands for them.
        const auto same = std::ranges::find(checks, check.name, &HealthCheck::name);
        if (same == checks.end()) {
            checks.push_back(std::move(check));
        } else if (health_of(check) > health_of(*same)) {
            *same = std::move(check);
        }
    }
    if (const auto clock = judge_clock()) checks.push_back(clock->check);
    if (is_lead) {
        const HealthCheck blank{.device = info().identity.id, .name = "load", .unit = "GFlop/s"};
        std::ranges::move(load_ ? load_->checks() : std::vector{not_reached(blank)},
                          std::back_inserter(checks));
    }
    if (has_memory_test()) checks.push_back(judge_memory_test());
    if (is_lead) add_state_checks(checks);
    return checks;
}

}  // namespace perfcal::engine
