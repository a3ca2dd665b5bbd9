#include "engine/health/plan.h"

#include "core/units.h"
#include "host/installation.h"

namespace perfcal::engine {
namespace {

constexpr double longest_unrated_s = 0.02;

/// Every transfer that has no rate of its own is checked under this name.
constexpr const char* name_for_copies = "copies";

const RatedCodelet* rated_as(const Series& series) {
    const auto all = rated_codelets();
    const auto found = std::ranges::find(all, series.record().codelet.name,
                                         [](const RatedCodelet& each) { return std::string(each.codelet); });
    if (found == all.end()) return nullptr;
    // A copy within the host's memory crosses no link, and only CUDA copies between cards directly.
    const DeviceIdentity& device = series.device->identity;
    if (series.codelet == nullptr && runs_on_host(device)) return nullptr;
    return found->workload != Workload::peer_link || capability_of(device) > 0 ? &*found : nullptr;
}

SizeLimits limits_for(Workload workload, const DeviceInfo& device) {
    const bool is_cpu = device.identity.backend == host_backend;
    if (is_gemm(workload)) {
        // A power of two suits a GPU's tiles, and crowds a processor's cache sets.
        if (is_cpu) return {Sizes(3, 45), Sizes(3, 5760)};
        return {Sizes(3, 64), Sizes(3, 8192),
                runs_on_host(device.identity) ? longest_unrated_s : SizeLimits{}.longest_s};
    }
    if (workload != Workload::memory) return {{mib}, {256 * mib}};
    const bool is_worth_more = !runs_on_host(device.identity) || device.rating.memory_gb_per_s > 0;
    return {{1 << 20}, {is_worth_more ? 1 << 26 : 1 << 24}};
}

SizeLimits limits_for_results(const Series& series) {
    if (series.codelet == nullptr) return {{4 * mib + 3}, {4 * mib + 3}};
    const CodeletInfo& codelet = series.codelet->info;
    return {
        .first = codelet.smallest_sizes(), .top = codelet.largest_sizes(), .longest_s = longest_unrated_s};
}

}  // namespace

std::vector<std::string> checked_codelets() {
    std::vector<std::string> words{std::string(all_transfers)};
    const auto built_ins = built_in_manifests();
    for (const auto& rated : rated_codelets()) {
        if (built_ins.contains(rated.codelet)) words.push_back(built_ins.at(rated.codelet));
    }
    return words;
}

void drop_other_variants(std::deque<Series>& all) {
    std::set<std::pair<const DeviceInfo*, const Codelet*>> have_a_library;
    for (const auto& series : all) {
        if (series.codelet != nullptr && rated_as(series) != nullptr && series.variant->program.is_prebuilt())
            have_a_library.emplace(series.device, series.codelet);
    }
    std::erase_if(all, [&](const Series& series) {
        return have_a_library.contains({series.device, series.codelet}) &&
               !series.variant->program.is_prebuilt();
    });
}

std::vector<PlannedTest> plan_tests(const DeviceInfo& device, const std::vector<Series*>& members) {
    std::vector<PlannedTest> tests;
    for (const auto& rated : rated_codelets()) {
        for (Series* series : members) {
            if (rated_as(*series) != &rated) continue;
            const std::string name =
                rated.check + (rated.workload == Workload::peer_link ? "_" + series->path.variant : "");
            if (tests.empty() || tests.back().name != name)
                tests.push_back({name, &rated, {}, limits_for(rated.workload, device)});
            // A link is held against the host memory nearest to it, which the system does not always know.
            auto& ways = tests.back().ways;
            ways.insert(series->path.numa_node == device.numa_node ? ways.begin() : ways.end(), series);
        }
    }
    for (Series* series : members) {
        const bool is_far = series->codelet == nullptr && series->path.numa_node != device.numa_node;
        if (rated_as(*series) != nullptr || is_far) continue;
        tests.push_back({series->codelet != nullptr ? series->record().codelet.name : name_for_copies,
                         nullptr,
                         {series},
                         limits_for_results(*series)});
    }
    return tests;
}

std::vector<std::string> check_names() {
    std::vector<std::string> all{name_for_copies, "clock",      "link_generation", "link_width",
                                 "load",          "load_clock", "memory_errors",   "memory_pattern",
                                 "nvlinks",       "power_cap",  "remapped_rows"};
    for (const auto& rated : rated_codelets()) all.emplace_back(rated.check);
    return all;
}

}  // namespace perfcal::engine
