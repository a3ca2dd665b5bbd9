#include "core/backend.h"
#include "core/error.h"
#include "core/text.h"
#include "engine/health/device_check.h"
#include "engine/workflows.h"

namespace perfcal::engine {
namespace {

constexpr double pause_between_looks_s = 0.2;
constexpr double shortest_load_s = 0.5;

/// A card's is the first back end that offers it. The host's is all its cores, if they were asked for.
bool is_lead(const DeviceHandle& handle, const std::list<DeviceHandle>& handles) {
    const DeviceHandle* lead = nullptr;
    for (const auto& each : handles) {
        const DeviceIdentity& device = each.info.identity;
        if (!each.is_for_peer_copies() && device.resource == handle.info.identity.resource &&
            (lead == nullptr || device.backend == host_backend))
            lead = &each;
    }
    return lead == &handle;
}

DeviceHandle* peers_of(const DeviceHandle& handle, std::list<DeviceHandle>& handles) {
    const auto found = std::ranges::find_if(handles, [&](const DeviceHandle& each) {
        return each.is_for_peer_copies() && each.info.identity.backend == handle.info.identity.backend;
    });
    return found != handles.end() ? &*found : nullptr;
}

bool is_card(const DeviceCheck& device) {
    return !runs_on_host(device.handle.info.identity);
}

class Checker {
public:
    Checker(Run& run, const CheckRequest& request)
        : run_(run),
          request_(request),
          unbounded_(run.executor, INFINITY),
          handles_(handles_for(run, addresses_of(run.result.series), unbounded_)) {
        for (auto& handle : handles_) {
            if (!handle.is_for_peer_copies())
                devices_.emplace_back(run, handle, peers_of(handle, handles_), devices_,
                                      is_lead(handle, handles_));
        }
        const auto has = [&](bool card) {
            return std::ranges::any_of(devices_,
                                       [&](const DeviceCheck& each) { return is_card(each) == card; });
        };
        // A burn is for the cards, or for the host if there are none, and comes on top of the budget.
        const double budget_s = run.request.budget_s;
        has_cards_ = has(true);
        card_load_s_ = has_cards_ && request.burn_s == 0 ? share::load_on_cards * budget_s : 0;
        host_load_s_ = has(false) && (has_cards_ || request.burn_s == 0) ? share::load_on_host * budget_s : 0;
    }

    void measure() {
        std::vector<Series*> all;
        for (auto& device : devices_) std::ranges::copy(device.all_series(), std::back_inserter(all));
        run_.observer.on_stage("compiling");
        run_.compile_host_code(all, run_.budget);
        // Before any of this run's workers has a context on a card.
        for (auto& handle : handles_) handle.monitor.wait_until_free();
        test_memory();

        // The loads give up half of their time, if the rest needs it.
        const Budget whole = run_.budget.minus(closing_s(run_.request.budget_s));
        const Budget before_loads = whole.minus((card_load_s_ + host_load_s_) / 2);
        run_.observer.on_stage("rates");
        for (auto& device : devices_) device.read_sensors();
        run_jobs([&](DeviceCheck& device) { return device.first_jobs(before_loads); });
        look_again(before_loads.at_most(share::second_looks * run_.request.budget_s));
        hold_loads(whole);
        for (auto& device : devices_) device.read_sensors();
    }

    std::vector<HealthCheck> checks() const {
        std::vector<HealthCheck> all;
        for (const auto& device : devices_) std::ranges::move(device.checks(), std::back_inserter(all));
        return all;
    }

private:
    /// Returns whether there were any.
    bool run_jobs(const std::function<std::vector<ShortJob>(DeviceCheck&)>& jobs_of) {
        std::vector<ShortJob> jobs;
        // The cards first, in case the budget ends.
        for (const bool card : {true, false}) {
            for (auto& device : devices_) {
                if (is_card(device) == card) std::ranges::move(jobs_of(device), std::back_inserter(jobs));
            }
        }
        run_overlapped(run_, jobs);
        return !jobs.empty();
    }

    /// First of all, while no memory is taken.
    void test_memory() {
        run_.observer.on_stage("memory");
        for (auto& device : devices_) device.start_memory_test(share::memory_test * run_.request.budget_s);
        for (auto& device : devices_) device.finish_memory_test();
    }

    void look_again(const Budget& budget) {
        run_.observer.on_stage("rates in doubt");
        while (!budget.is_spent() &&
               run_jobs([&](DeviceCheck& device) { return device.second_looks(budget); }))
            run_.executor.sleep(pause_between_looks_s);
    }

    /// All the cards at once, as a job would have them, and then the host, whose load would starve their
    /// workers.
    void hold_loads(const Budget& whole) {
        const double planned_s = card_load_s_ + host_load_s_;
        const double scale = planned_s > 0 ? std::clamp(whole.left_s() / planned_s, 0.0, 1.0) : 1;
        const double more_s =
            std::clamp((whole.left_s() - planned_s) / 2, 0.0, share::second_looks * run_.request.budget_s);
        for (const bool card : {true, false}) {
            const double own_s = card ? card_load_s_ : host_load_s_;
            const double seconds =
                request_.burn_s > 0 && card == has_cards_ ? request_.burn_s : scale * own_s;
            std::vector<ShortJob> jobs;
            for (auto& device : devices_) {
                const auto job = is_card(device) == card && seconds >= std::min(shortest_load_s, own_s)
                                     ? device.load_job(seconds, more_s)
                                     : std::nullopt;
                if (job) jobs.push_back(*job);
            }
            if (!jobs.empty()) run_.observer.on_stage(card ? "load on the cards" : "load on the host");
            run_overlapped(run_, jobs, /*has_every_card=*/true);
        }
    }

    Run& run_;
    const CheckRequest& request_;
    const Budget unbounded_;  ///< work that has begun is never cut off, which would look like a hang
    std::list<DeviceHandle> handles_;
    std::list<DeviceCheck> devices_;
    bool has_cards_ = false;
    double card_load_s_ = 0;  ///< these two are parts of the budget
    double host_load_s_ = 0;
};

/// Devices that were asked for and are absent; or with none asked for, back ends that should work and do not.
void add_absent(const Request& request, HealthRun& result) {
    for (const auto& each : request.devices.empty() ? result.inventory.unavailable : result.absent) {
        if (!request.devices.empty() || each.is_broken)
            result.checks.push_back({.device = each.backend,
                                     .name = "present",
                                     .cause = each.reason,
                                     .next_step = each.remedy,
                                     .was_prevented = true});
    }
}

/// Whether or not this node has that card, so that one command suits a whole cluster.
bool names_a_peer(const std::string& name) {
    return std::ranges::any_of(backends, [&](const Backend& backend) {
        const std::string start = fmt::format("peer_{}", backend.name);
        return name.starts_with(start) && name != start &&
               name.find_first_not_of("0123456789", start.size()) == std::string::npos;
    });
}

void require_known(const std::vector<std::string>& ignored, const std::deque<Series>& all) {
    std::vector<std::string> known = check_names();
    for (const auto& series : all) {
        if (series.codelet == nullptr) continue;
        const std::string& name = series.record().codelet.name;
        const bool is_rated = std::ranges::any_of(
            rated_codelets(), [&](const RatedCodelet& each) { return name == each.codelet; });
        if (!is_rated && std::ranges::count(known, name) == 0) known.push_back(name);
    }
    for (const auto& name : ignored) {
        if (std::ranges::count(known, name) == 0 && !names_a_peer(name))
            throw Error("--ignore: no check is named '{}'; {}", name, suggest(name, known));
    }
}

}  // namespace

HealthRun check(const Request& request, const CheckRequest& checking, const Context& context) {
    Request whole = request;
    std::ranges::copy(checked_codelets(), std::back_inserter(whole.codelets));
    whole.force = whole.uses_defaults = true;

    HealthRun result;
    Run run(whole, context, result, checking.burn_s);
    std::optional<Checker> checker;
    run.until_stopped([&] {
        run.find_series(Purpose::models, /*keeps_workers=*/true);
        require_known(checking.ignored, result.series);
        drop_other_variants(result.series);
        if (run.start(RunKind::check, std::vector<Absence>{})) checker.emplace(run, checking).measure();
    });
    if (checker) result.checks = checker->checks();
    checker.reset();
    add_absent(request, result);
    for (auto& each : result.checks) {
        each.is_ignored = std::ranges::any_of(checking.ignored, [&](const std::string& name) {
            return each.name == name || (name == "peer" && each.name.starts_with("peer_"));
        });
    }
    run.store(result.checks);
    run.finish();
    return result;
}

}  // namespace perfcal::engine
