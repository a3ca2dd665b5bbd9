#include "core/probe.h"

#include "core/units.h"

namespace perfcal {

bool is_probe_name(std::string_view name) {
    return name == all_probes || from_name<ProbeKind>(name);
}

CodeletInfo probe_info(ProbeKind kind) {
    const auto info = [&](const char* description, const SizeRange& range, const char* bytes) {
        return CodeletInfo{std::string(name_of(kind)), description, "", {range}, "", bytes};
    };
    switch (kind) {
        case ProbeKind::async_copies:
            return info("up, across and down again on each of four streams", {"bytes", kib, mib}, "12*bytes");
        case ProbeKind::pitched_copy:
            return info("rows of 1001 bytes between different pitches", {"rows", 1, 4 * kib}, "1001*rows");
        case ProbeKind::far_offsets:
            return info("copies across and beyond an offset", {"offset", 2 * gib, 4 * gib, 2 * gib}, "");
        case ProbeKind::launch_latency: return info("a kernel with next to no work", {"n", 32, 32}, "");
        case ProbeKind::compile_time: break;
    }
    return info("building and first running a kernel that no cache has seen", {"n", 32, 32}, "");
}

std::vector<std::string> probe_variants(ProbeKind kind) {
    if (kind != ProbeKind::pitched_copy) return {"round_trip"};
    constexpr auto directions = names(CopyDirection{});
    return {directions.begin(), directions.end()};
}

}  // namespace perfcal
