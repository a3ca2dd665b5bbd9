#include <fmt/format.h>

#include "models/health/state.h"

namespace perfcal {
namespace {

constexpr const char* not_exposed = "the machine does not expose it";

/// `ok` if both numbers are known, where a 0 is not, and the first reaches that share of the second.
HealthCheck at_least(double least_share, HealthCheck check) {
    for (auto* number : {&check.measured, &check.expected}) {
        if (*number == 0) number->reset();
    }
    const auto share = check.share();
    check.status = !share ? CheckStatus::unknown : *share < least_share ? CheckStatus::low : CheckStatus::ok;
    if (check.status == CheckStatus::low) return check;
    check.cause = share ? "" : not_exposed;
    check.next_step.clear();
    return check;
}

HealthCheck judge_errors(const DeviceInfo& device, const std::optional<int64_t>& errors) {
    const std::string& id = device.identity.id;
    if (!errors)
        return {id,
                "memory_errors",
                {},
                0,
                "uncorrected",
                CheckStatus::unknown,
                "its memory has no ECC, or the count is not exposed"};
    HealthCheck check{id, "memory_errors", static_cast<double>(*errors), 0, "uncorrected", CheckStatus::ok};
    if (*errors == 0) return check;
    check.status = CheckStatus::failed;
    check.cause = "its memory has had errors that ECC could not correct";
    check.next_step = runs_on_host(device.identity) ? "find the module in the OS kernel's log, and replace it"
                                                    : "reset the card, and replace it if they come back";
    return check;
}

HealthCheck judge_remapping(const DeviceInfo& device, const Sensors& sensors) {
    HealthCheck check{
        .device = device.identity.id, .name = "remapped_rows", .unit = "rows", .cause = not_exposed};
    if (!sensors.remapped_rows) return check;
    check.measured = static_cast<double>(*sensors.remapped_rows);
    if (sensors.has_remapping_failed) {
        check.status = CheckStatus::failed;
        check.cause = "its memory has a bad row, and no spare one left for it";
        check.next_step = "replace the card";
    } else if (sensors.is_remapping_pending) {
        check.status = CheckStatus::low;
        check.cause = "a bad row of its memory is waiting to be replaced by a spare one";
        check.next_step = "reset the card, or reboot";
    } else {
        check.status = CheckStatus::ok;
        check.cause.clear();
    }
    return check;
}

}  // namespace

std::vector<HealthCheck> judge_sensors(const DeviceInfo& device, const Sensors& sensors) {
    std::vector checks{judge_errors(device, sensors.uncorrected_errors)};
    if (runs_on_host(device.identity)) return checks;
    checks.push_back(judge_remapping(device, sensors));
    checks.push_back(
        at_least(0.98, {device.identity.id,
                        "power_cap",
                        sensors.power_cap_w,
                        sensors.default_power_cap_w,
                        "W",
                        {},
                        "its power cap is set below the default",
                        "restore it with `nvidia-smi -pl`, or give --ignore power_cap if it is meant"}));
    return checks;
}

std::vector<HealthCheck> judge_link(const DeviceInfo& device, const PcieLink& busiest) {
    const std::string& id = device.identity.id;
    const PcieLink& best = device.rating.link;
    return {at_least(1, {id,
                         "link_width",
                         busiest.width,
                         best.width,
                         "lanes",
                         {},
                         "its PCIe link has trained to fewer lanes, or its slot has no more",
                         "reseat the card and its riser, or move it to a full slot"}),
            at_least(1, {id,
                         "link_generation",
                         busiest.generation,
                         best.generation,
                         "PCIe",
                         {},
                         "its PCIe link has fallen back to a lower speed, as after errors",
                         "reseat the card and its riser, and check the slot's speed in the firmware"})};
}

std::optional<HealthCheck> judge_nvlinks(const DeviceInfo& device, size_t count, size_t most_of_twins) {
    if (most_of_twins == 0) return std::nullopt;
    HealthCheck check{
        device.identity.id, "nvlinks", static_cast<double>(count), static_cast<double>(most_of_twins), "up",
        CheckStatus::ok};
    if (count >= most_of_twins) return check;
    check.status = CheckStatus::low;
    check.cause = "fewer of its NVLinks are up than on an identical card in this node";
    check.next_step = "see `nvidia-smi nvlink -s`; reset the card, and reseat it or its bridge";
    return check;
}

HealthCheck judge_clock(const DeviceInfo& device, double megahertz) {
    const bool is_host = runs_on_host(device.identity);
    return at_least(
        0.85,
        {device.identity.id,
         "clock",
         megahertz,
         device.rating.clock_mhz,
         "MHz",
         {},
         is_host ? "the processor stays below its base clock, for its governor, its power supply or its heat"
                 : "its clock is locked low, or held down even for light work",
         is_host ? "check the cpufreq governor and limits, and the board's event log"
                 : "see `nvidia-smi -q -d CLOCK,PERFORMANCE`; `nvidia-smi -rgc` and `-rac` undo a lock"});
}

}  // namespace perfcal
