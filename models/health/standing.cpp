#include "models/health/standing.h"

#include <algorithm>

namespace perfcal {
namespace {

struct Known {
    HealthCheck check;
    bool is_from_check = false;
};

bool is_same_measure(const HealthCheck& a, const HealthCheck& b) {
    return a.device == b.device && a.name == b.name;
}

void add_check(std::vector<Known>& all, const StoredChecks& run) {
    const auto is_about_device = [&](const HealthCheck& old, const HealthCheck& later) {
        // A back end that could not start has a row under its own name.
        return later.device == old.device || backend_of_id(later.device) == old.device;
    };
    std::erase_if(all, [&](const Known& old) {
        const bool is_still_open =
            old.check.is_finding() && std::ranges::any_of(run.checks, [&](const HealthCheck& later) {
                return later.was_prevented && is_same_measure(later, old.check);
            });
        return !is_still_open && std::ranges::any_of(run.checks, [&](const HealthCheck& later) {
            return is_about_device(old.check, later);
        });
    });
    for (const auto& check : run.checks) {
        if (std::ranges::none_of(all, [&](const Known& old) { return is_same_measure(old.check, check); }))
            all.push_back({check, true});
    }
}

void add_calibration(std::vector<Known>& all, const StoredChecks& run) {
    for (const auto& check : run.checks) {
        const auto old =
            std::ranges::find_if(all, [&](const Known& each) { return is_same_measure(each.check, check); });
        if (old == all.end()) {
            all.push_back({check});
        } else if (!old->check.is_ignored &&
                   (check.is_finding() ? !old->is_from_check || !old->check.is_finding()
                                       : !old->is_from_check && check.status == CheckStatus::ok)) {
            *old = {check};
        }
    }
}

}  // namespace

std::map<std::string, Standing> standings_of(const std::vector<StoredChecks>& runs) {
    std::map<std::string, Standing> standings;
    std::map<std::string, std::vector<Known>> known;
    for (const auto& each : runs) {
        const std::string& host = each.run.record.host;
        const bool is_check = each.run.record.kind == RunKind::check;
        is_check ? add_check(known[host], each) : add_calibration(known[host], each);
        if (is_check) standings[host].last_check = each.run;
    }
    for (auto& [host, all] : known) {
        std::ranges::stable_sort(all, {}, [](const Known& each) { return each.check.device; });
        for (auto& each : all) standings[host].checks.push_back(std::move(each.check));
    }
    return standings;
}

}  // namespace perfcal
