#include "bench/worker/core_kinds.h"

#include <set>

#include "core/text.h"

namespace perfcal {
namespace {

/// Favoured cores turbo up to some 5% above their twins; efficiency cores are rated 10% or more below.
constexpr double least_share_of_twin = 0.9;

Properties properties_of_kind(hwloc_topology_t map, int kind) {
    int rank = -1;
    unsigned count = 0;
    hwloc_info_s* infos = nullptr;
    if (kind < 0 || hwloc_cpukinds_get_info(map, kind, nullptr, &rank, &count, &infos, 0) != 0) return {};
    Properties properties{{"Rank", std::to_string(rank + 1)}};
    for (unsigned i = 0; i < count; ++i) properties[infos[i].name] = infos[i].value;
    return properties;
}

bool has_unequal_capacities(hwloc_topology_t map) {
    std::set<std::string> capacities;
    for (int kind = 0; kind < hwloc_cpukinds_get_nr(map, 0); ++kind)
        capacities.insert(value_of(properties_of_kind(map, kind), "LinuxCapacity"));
    return capacities.size() > 1;
}

}  // namespace

Properties core_kind_properties(hwloc_topology_t map, hwloc_const_cpuset_t threads) {
    return properties_of_kind(map, hwloc_cpukinds_get_by_cpuset(map, threads, 0));
}

CoreSpeed CoreSpeed::of(hwloc_topology_t map, hwloc_const_cpuset_t threads) {
    const Properties kind = core_kind_properties(map, threads);
    CoreSpeed speed{.is_big = value_of(kind, "CoreType") != "IntelAtom"};
    const auto number = [&](const char* name) { return parse_plain(value_of(kind, name)).value_or(0); };
    const double capacity = number("LinuxCapacity");
    const double mhz = number("FrequencyMaxMHz") > 0 ? number("FrequencyMaxMHz") : number("FrequencyBaseMHz");
    // Linux gives x86 cores the full capacity unless it knows better, and then their clocks tell them apart.
    if (capacity > 0 && has_unequal_capacities(map)) {
        speed.rating = capacity;
    } else {
        speed.rating = mhz > 0 ? mhz : number("Rank");
    }
    return speed;
}

bool CoreSpeed::is_far_below(const CoreSpeed& fastest) const {
    return is_big != fastest.is_big || (rating > 0 && rating < least_share_of_twin * fastest.rating);
}

}  // namespace perfcal
