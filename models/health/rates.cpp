#include "models/health/rates.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/statistics.h"

namespace perfcal {
namespace {

// Of the expected rate. No neighbour on a shared machine, and no ill-chosen size, costs this much.
constexpr double gross_share = 0.55;

// A rate that is not that low must stay low over this many trials and seconds.
constexpr size_t fewest_trials = 4;
constexpr double least_span_s = 3;

// If the usual trial is this far below the best, something else is at work, such as another virtual machine.
constexpr double steady_share = 0.9;

// Behind another socket and a shared switch, sound virtual machines get as little as 55%.
constexpr double least_share_on_hidden_path = 0.45;

// Identical cards differ in the clock that their power allows.
constexpr double least_share_of_twins = 0.86;

/// A likely cause, and the next step.
std::pair<std::string, std::string> explain(Workload workload, const DeviceInfo& device) {
    if (workload == Workload::host_link)
        return {"the card's PCIe link or switch is degraded, or an IOMMU slows it",
                "see `lspci -vv` for the link and ACS; reseat the card and its riser"};
    if (workload == Workload::peer_link)
        return {"the copy does not take NVLink, or a link has errors",
                "see `nvidia-smi topo -m` and `nvidia-smi nvlink -e`, and check the fabric manager"};
    if (device.identity.backend != host_backend) {
        if (workload == Workload::memory)
            return {"its memory runs at a low clock, is hot, or is correcting errors",
                    "compare its memory clock and temperature with the rated ones; if they are right, have "
                    "it replaced"};
        return {"cuBLAS uses slow code, or the card is sold with this precision restricted",
                "install a cuBLAS that is as new as the card; if the rate stays, ask the vendor"};
    }
    if (workload == Workload::memory)
        return {
            "memory channels are slow or unevenly filled",
            "compare the modules with the board's manual, and check the firmware's NUMA and power settings"};
    if (device.is_one_core)
        return {"the BLAS uses code for an older processor, or no optimised code",
                "unset OPENBLAS_CORETYPE, or install a BLAS that knows this processor"};
    return {"the BLAS uses code for an older processor, or too few threads",
            "unset OPENBLAS_CORETYPE, or install a threaded BLAS that knows this processor"};
}

HealthCheck check_of(const RatedCodelet& rated, const DeviceInfo& device, double rate) {
    return {.device = device.identity.id, .name = rated.check, .measured = rate, .unit = rated.unit()};
}

HealthCheck too_short(HealthCheck check) {
    check.cause = "the largest size measured is too small to show it";
    return check;
}

/// The one that comes nearest to what its own clock leads to expect.
RateTrial best_of(const std::vector<RateTrial>& trials, Workload workload) {
    return std::ranges::max(trials, {}, [&](const RateTrial& trial) {
        return is_gemm(workload) && trial.clock_mhz > 0 ? trial.rate / trial.clock_mhz : trial.rate;
    });
}

/// Of a check that is below its limit, whose cause is given.
RateJudgement confirm(HealthCheck check, const std::vector<RateTrial>& clean, bool may_have_neighbours) {
    std::vector<double> rates;
    for (const auto& trial : clean) rates.push_back(trial.rate);
    const bool is_gross = check.share() < gross_share;
    const bool has_lasted =
        is_gross ? clean.size() >= 2
                 : clean.size() >= fewest_trials && clean.back().at_s - clean.front().at_s >= least_span_s;
    if (!has_lasted) {
        check.cause = "it looked low, and there were too few undisturbed trials to tell";
        check.next_step = "run it again on an idle machine, with a longer --budget";
    } else if (!is_gross && may_have_neighbours && median(rates) < steady_share * std::ranges::max(rates)) {
        check.cause = "it is low and unsteady, as when another virtual machine shares the hardware";
        check.next_step = "run it again later";
    } else {
        check.status = CheckStatus::low;
    }
    check.was_prevented = check.status != CheckStatus::low;
    return {check, !(is_gross && has_lasted)};
}

}  // namespace

double best_rate(const std::vector<RateTrial>& trials) {
    double best = 0;
    for (const auto& trial : trials) best = trial.is_disturbed ? best : std::max(best, trial.rate);
    return best;
}

HealthCheck prevented_by_others(HealthCheck check) {
    check.status = CheckStatus::unknown;
    check.was_prevented = true;
    check.cause = "the device is busy: another program uses it, or a CPU quota stops this one";
    check.next_step = "run it again when the machine is idle";
    return check;
}

RateJudgement judge_rate(const RateEvidence& evidence) {
    const auto& [rated, device, trials, known_peaks, twins] = evidence;
    std::vector<RateTrial> clean = trials;
    std::erase_if(clean, [](const RateTrial& trial) { return trial.is_disturbed; });
    const RateTrial best = best_of(clean.empty() ? trials : clean, rated.workload);
    Peaks peaks = known_peaks;
    peaks.clock_mhz = best.clock_mhz;
    const auto own = expected_rate(rated.workload, device, peaks);
    HealthCheck check = check_of(rated, device, best.rate);
    if (!own && twins.empty()) {
        check.cause = why_unknown(rated.workload, device);
        return {check};
    }
    check.expected = own ? own->rate : median(twins);
    if (clean.empty()) return {prevented_by_others(check), true};

    const bool is_hidden = rated.workload == Workload::host_link && device.rating.is_path_hidden;
    const bool is_below_own =
        own && best.rate < (is_hidden ? least_share_on_hidden_path : own->least_share) * own->rate;
    const bool is_below_twins =
        !twins.empty() &&
        best_rate(clean) < (is_hidden ? least_share_on_hidden_path : least_share_of_twins) * median(twins);
    if (is_below_own || is_below_twins) {
        if (!is_long_enough(device, best.time_us)) return {too_short(check)};
        std::tie(check.cause, check.next_step) = explain(rated.workload, device);
        if (!is_below_own) {
            check.measured = best_rate(clean);
            check.expected = median(twins);
            check.cause =
                "it is slower than the identical devices in this node, so its cooling, its power or the card "
                "itself differs";
            check.next_step =
                "compare its clocks and temperature with theirs; swap two cards to tell the card from its "
                "slot";
        }
        return confirm(check, clean, runs_on_host(device.identity) || rated.workload == Workload::host_link);
    }
    if (is_hidden && own && best.rate < own->least_share * own->rate) {
        check.cause =
            "a virtual machine hides the sockets and switches that the copy passes, and they can cost this "
            "much";
        return {check, clean.size() < fewest_trials};
    }
    check.status = CheckStatus::ok;
    if (own && is_gemm(rated.workload) && best.clock_mhz > 0)
        check.cause = fmt::format("at {:.0f} MHz", best.clock_mhz);
    // One measurement of the host's peak may itself be low.
    return {check, peaks.fp64_gflop_per_s > 0 && clean.size() < 3};
}

std::optional<HealthCheck> judge_calibrated_rate(const RatedCodelet& rated, const DeviceInfo& device,
                                                 const RateTrial& trial, const Peaks& peaks) {
    const auto own = expected_rate(rated.workload, device, peaks);
    if (!own) return std::nullopt;
    HealthCheck check = check_of(rated, device, trial.usual_rate);
    check.expected = own->rate;
    const bool is_hidden = rated.workload == Workload::host_link && device.rating.is_path_hidden;
    if (trial.rate / own->rate >=
        std::min(gross_share, is_hidden ? least_share_on_hidden_path : own->least_share)) {
        check.status = CheckStatus::ok;
    } else if (trial.is_disturbed) {
        check.cause = "it was throttled or disturbed";
    } else if (!is_long_enough(device, trial.time_us)) {
        check = too_short(check);
    } else {
        check.status = CheckStatus::low;
        std::tie(check.cause, check.next_step) = explain(rated.workload, device);
    }
    return check;
}

}  // namespace perfcal
