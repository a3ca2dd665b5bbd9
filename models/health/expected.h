#pragma once

#include <span>

#include "core/device_info.h"

namespace perfcal {

/// The work whose rate shows how sound a part of a machine is.
enum class Workload { fp64, fp32, tf32, fp16, bf16, fp8, int8, memory, host_link, peer_link };

constexpr bool is_gemm(Workload workload) {
    return workload < Workload::memory;
}

/// A built-in or a transfer that has an expected rate.
struct RatedCodelet {
    const char* codelet;
    const char* check;
    Workload workload;

    const char* unit() const { return is_gemm(workload) ? "GFlop/s" : "GB/s"; }
};

/// In the order in which they are shown.
std::span<const RatedCodelet> rated_codelets();

/// What is known of a device beside its rating. A 0 is unknown.
struct Peaks {
    double clock_mhz = 0;         ///< that the work ran at; else it is taken from a GPU's boost clock
    double fp64_gflop_per_s = 0;  ///< of the host's cores, by a loop
    bool is_narrow = false;       ///< that loop left AVX-512 unused, as the BLAS does
    double nvlink_gb_per_s = 0;   ///< of all those to the peer
};

struct Expectation {
    double rate = 0;         ///< that a sound device reaches: its peak, times the share that such work gets
    double least_share = 0;  ///< of that, below which it is `low`
};

/// Nothing where the machine does not tell enough.
std::optional<Expectation> expected_rate(Workload workload, const DeviceInfo& device, const Peaks& peaks);

/// A clause that says what is missing then.
std::string why_unknown(Workload workload, const DeviceInfo& device);

/// Whether launching and waking threads are a small part of so long an execution.
bool is_long_enough(const DeviceInfo& device, double time_us);

}  // namespace perfcal
