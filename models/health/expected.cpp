#include "models/health/expected.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace perfcal {
namespace {

using ByPrecision = std::array<double, 7>;  // in the order of `Workload`

/// One of NVIDIA's.
struct Architecture {
    double capability;

    /// Of one multiprocessor in one cycle, with dense matrices. It is 0 where cards of one architecture are
    /// sold with different rates. That of fp64 is its tensor cores'; without those, the driver gives its
    /// ratio to fp32.
    ByPrecision flops;

    /// The share of that which a large product gets from cuBLAS.
    ByPrecision shares;

    /// The share of its boost clock that tensor cores leave it, which counts where the clock is not known.
    double tensor_clock_share = 1;
};

// Only Hopper's shares have been measured. The others lie below the rates that their users publish.
constexpr ByPrecision hopper_shares{0.95, 0.79, 0.93, 0.91, 0.91, 0.91, 0.9};
constexpr ByPrecision cautious_shares{0.8, 0.8, 0.7, 0.7, 0.7, 0.6, 0.6};
constexpr ByPrecision shares_with_a_shared_pipe{0.8, 0.55};  // half of fp32's units also do the integer work

constexpr std::array<Architecture, 11> architectures{{
    {6.0, {0, 128}, cautious_shares},
    {6.1, {0, 256}, cautious_shares},
    {7.0, {0, 128, 0, 1024}, cautious_shares},
    {7.5, {0, 128}, cautious_shares},
    {8.0, {128, 128, 1024, 2048, 2048, 0, 4096}, cautious_shares},
    {8.6, {0, 256}, shares_with_a_shared_pipe},
    {8.9, {0, 256}, shares_with_a_shared_pipe},
    {9.0, {256, 256, 2048, 4096, 4096, 8192, 8192}, hopper_shares, 0.78},
    {10.0, {0, 256, 4096, 8192, 8192, 16384, 16384}, cautious_shares},
    {10.3, {0, 256, 4096, 8192, 8192, 16384}, cautious_shares},
    {12.0, {0, 256}, shares_with_a_shared_pipe},
}};

// Work that takes a fifth longer runs at 83%. Sound cards differ by a few per cent, and processors by more.
constexpr double usual_least_share = 0.89;
constexpr double least_share_on_one_core = 0.87;

// How well a BLAS or a loop uses all the cores of a large machine varies far more.
constexpr double least_share_on_all_cores = 0.5;

const Architecture* architecture_of(const DeviceInfo& device) {
    const auto* found =
        std::ranges::find(architectures, capability_of(device.identity), &Architecture::capability);
    return found != architectures.end() ? found : nullptr;
}

Expectation of_gpu_gemm(Workload workload, const DeviceInfo& device, double clock_mhz) {
    const Architecture* architecture = architecture_of(device);
    if (architecture == nullptr) return {};
    const Rating& rating = device.rating;
    const auto place = static_cast<size_t>(workload);
    double flops = architecture->flops.at(place);
    if (workload == Workload::fp64 && (flops == 0 || rating.fp32_per_fp64 != 2))
        flops = rating.fp32_per_fp64 > 0 ? architecture->flops[1] / rating.fp32_per_fp64 : 0;
    if (clock_mhz == 0)
        clock_mhz = rating.clock_mhz * (workload > Workload::fp32 ? architecture->tensor_clock_share : 1);
    const double peak = rating.multiprocessors * flops * clock_mhz / 1e3;
    return {peak * architecture->shares.at(place), usual_least_share};
}

Expectation of_host_gemm(Workload workload, const DeviceInfo& device, const Peaks& peaks) {
    const double peak = (workload == Workload::fp32 ? 2 : 1) * peaks.fp64_gflop_per_s;
    if (!device.is_one_core) return {0.75 * peak, least_share_on_all_cores};
    // Caches keep up with AVX2's arithmetic better than with AVX-512's, and least with Zen 5's in double
    // precision. No other kind has been measured.
    const int bits = peaks.is_narrow ? 256 : device.rating.vector_bits;
    const bool is_amds = device.identity.name.find("AMD") != std::string::npos;
    const double wide_share = is_amds && workload == Workload::fp64 ? 0.76 : 0.87;
    return {(bits == 256 ? 0.9 : bits == 512 ? wide_share : 0.8) * peak, least_share_on_one_core};
}

Expectation of_memory(const DeviceInfo& device) {
    constexpr int least_bits_of_hbm = 1024;
    const Rating& rating = device.rating;
    // The host also reads what the triad writes, which is not counted. GDDR spends some of its bus on ECC.
    if (device.identity.backend == host_backend)
        return {0.55 * rating.memory_gb_per_s, least_share_on_all_cores};
    return {(rating.memory_bus_bits >= least_bits_of_hbm ? 0.9 : 0.78) * rating.memory_gb_per_s,
            usual_least_share};
}

Expectation of_link(const PcieLink& link) {
    if (!link.is_known()) return {};
    // In GB/s a lane, once the line's code is taken off. The share is what the packets' headers leave.
    const double lane =
        link.generation <= 2 ? 0.25 * link.generation : std::ldexp(128.0 / 130, link.generation - 3);
    return {(link.generation >= 5 ? 0.87 : 0.8) * lane * link.width, usual_least_share};
}

}  // namespace

std::span<const RatedCodelet> rated_codelets() {
    using enum Workload;
    static constexpr std::array<RatedCodelet, 11> all{{
        {"dgemm", "dgemm", fp64},
        {"sgemm", "sgemm", fp32},
        {"gemm_tf32", "gemm_tf32", tf32},
        {"gemm_fp16", "gemm_fp16", fp16},
        {"gemm_bf16", "gemm_bf16", bf16},
        {"gemm_fp8", "gemm_fp8", fp8},
        {"gemm_int8", "gemm_int8", int8},
        {"triad", "memory", memory},
        {"h2d_pinned", "link_h2d", host_link},
        {"d2h_pinned", "link_d2h", host_link},
        {"peer", "peer", peer_link},
    }};
    return all;
}

std::optional<Expectation> expected_rate(Workload workload, const DeviceInfo& device, const Peaks& peaks) {
    Expectation expected;
    if (is_gemm(workload)) {
        expected = device.identity.backend == host_backend ? of_host_gemm(workload, device, peaks)
                                                           : of_gpu_gemm(workload, device, peaks.clock_mhz);
    } else if (workload == Workload::memory) {
        expected = of_memory(device);
    } else {
        expected = workload == Workload::host_link
                       ? of_link(device.rating.link)
                       : Expectation{0.76 * peaks.nvlink_gb_per_s, usual_least_share};
    }
    return expected.rate > 0 ? std::optional(expected) : std::nullopt;
}

std::string why_unknown(Workload workload, const DeviceInfo& device) {
    if (workload == Workload::peer_link) return "only NVLink has a rate that does not depend on the board";
    if (workload == Workload::host_link) return "the link's generation and width are not exposed";
    if (workload == Workload::memory)
        return device.is_one_core ? "the memory's rated speed does not say what one core can reach"
                                  : "the memory's speed is not exposed";
    if (device.identity.backend == host_backend) return "the processor's peak could not be measured";
    if (capability_of(device.identity) == 0) return "without a vendor's library, no rate can be expected";
    if (architecture_of(device) == nullptr)
        return fmt::format("perfcal does not know the architecture {:.1f}", capability_of(device.identity));
    return "cards of this architecture differ in that rate";
}

bool is_long_enough(const DeviceInfo& device, double time_us) {
    return time_us >= (runs_on_host(device.identity) && !device.is_one_core ? 5000 : 200);
}

}  // namespace perfcal
