#pragma once

#include <string>
#include <vector>

#include "core/codelet_info.h"

namespace perfcal {

/// Parts of a driver that no codelet or transfer reaches. Each is stored as a codelet of that name.
enum class ProbeKind { async_copies, pitched_copy, far_offsets, launch_latency, compile_time };
constexpr auto names(ProbeKind /*tag*/) {
    return std::array{"async_copies", "pitched_copy", "far_offsets", "launch_latency", "compile_time"};
}

/// Names every kind at once on the command line.
inline constexpr std::string_view all_probes = "probes";

/// The variants of `pitched_copy`.
enum class CopyDirection { h2d, d2h, d2d };
constexpr auto names(CopyDirection /*tag*/) {
    return std::array{"h2d", "d2h", "d2d"};
}

/// The others are copies.
constexpr bool runs_a_kernel(ProbeKind kind) {
    return kind == ProbeKind::launch_latency || kind == ProbeKind::compile_time;
}

/// Whether the name is a kind's or `all_probes`, and so not free for a codelet.
bool is_probe_name(std::string_view name);

CodeletInfo probe_info(ProbeKind kind);

/// Of a probe that is a copy; a kernel's are in its manifest.
std::vector<std::string> probe_variants(ProbeKind kind);

}  // namespace perfcal
