#include "bench/worker/nvml.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>

#include "core/device_info.h"
#include "core/stopwatch.h"

namespace perfcal {

// Constants and layouts of NVML's interface.
namespace nvml {

constexpr int multiprocessors_clock = 1;
constexpr int memory_clock = 2;

// The other reasons for a low clock are idleness and the administrator's settings.
constexpr unsigned long long power_cap = 0x4;
constexpr unsigned long long hardware_slowdown = 0x8;  // for heat or for the brake
constexpr unsigned long long thermal_slowdowns = 0x20 | 0x40;
constexpr unsigned long long power_brake = 0x80;

constexpr int uncorrected = 1;
constexpr int since_driver_load = 0;

constexpr unsigned most_nvlinks = 36;
constexpr unsigned nvlink_mb_per_s = 90;  // a field
constexpr unsigned remote_switch = 2;

constexpr unsigned exclusive_process = 3;
constexpr unsigned most_processes = 256;

struct Process {
    unsigned pid;
    unsigned long long memory;
    unsigned gpu_instance, compute_instance;
};

struct ProcessSample {
    unsigned pid;
    unsigned long long timestamp_us;
    unsigned percent, memory_percent, encoder_percent, decoder_percent;
};

struct FieldValue {
    unsigned field, scope;
    long long timestamp, latency;
    int type, status;
    unsigned value, rest_of_value;
};

struct PciInfo {
    std::array<char, 16> old_name;
    unsigned domain, bus, device, product, subsystem;
    std::array<char, 32> name;
};

constexpr unsigned busy_percent = 10;
constexpr std::chrono::milliseconds longest_look_back(1100);  // of a utilisation

}  // namespace nvml

// Not every toolkit has nvml.h, so functions are called by name. Each returns 0 on success.
template <class... Args>
bool Nvml::call(const char* name, Args... args) const {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    return function != nullptr && reinterpret_cast<int (*)(Args...)>(function)(args...) == 0;
}

template <class... Args>
unsigned Nvml::number(const char* name, Args... args) const {
    unsigned value = 0;
    return call(name, device_, args..., &value) ? value : 0;
}

Nvml::Nvml(const std::string& pci_address)
    : library_(pci_address.empty() ? nullptr : dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL)) {
    if (!call("nvmlInit_v2") || !call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device_)) {
        library_ = nullptr;
    }
}

std::string Nvml::driver_version() const {
    std::array<char, 80> version{};
    call("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size()});
    return version.data();
}

Rating Nvml::rating() const {
    if (is_partitioned()) return {};
    const auto bits = static_cast<int>(number("nvmlDeviceGetMemoryBusWidth"));
    return {.memory_gb_per_s = bus_gb_per_s(bits, number("nvmlDeviceGetMaxClockInfo", nvml::memory_clock)),
            .memory_bus_bits = bits,
            .link = {static_cast<int>(number("nvmlDeviceGetMaxPcieLinkGeneration")),
                     static_cast<int>(number("nvmlDeviceGetMaxPcieLinkWidth"))}};
}

Sensors Nvml::sensors() const {
    const unsigned long long reasons = throttle_reasons();
    const bool is_hot = (reasons & nvml::thermal_slowdowns) != 0;
    Sensors sensors{.clock_mhz = clock_mhz(),
                    .celsius = static_cast<double>(number("nvmlDeviceGetTemperature", 0)),
                    .watts = number("nvmlDeviceGetPowerUsage") / 1e3,
                    .power_cap_w = number("nvmlDeviceGetEnforcedPowerLimit") / 1e3,
                    .default_power_cap_w = number("nvmlDeviceGetPowerManagementDefaultLimit") / 1e3,
                    .is_at_power_cap = (reasons & nvml::power_cap) != 0,
                    .is_hot = is_hot,
                    .is_braked = (reasons & nvml::power_brake) != 0 ||
                                 ((reasons & nvml::hardware_slowdown) != 0 && !is_hot),
                    .link = {static_cast<int>(number("nvmlDeviceGetCurrPcieLinkGeneration")),
                             static_cast<int>(number("nvmlDeviceGetCurrPcieLinkWidth"))},
                    .nvlinks = nvlinks()};
    if (unsigned long long errors = 0;
        call("nvmlDeviceGetTotalEccErrors", device_, nvml::uncorrected, nvml::since_driver_load, &errors))
        sensors.uncorrected_errors = static_cast<int64_t>(errors);
    read_remapping(sensors);
    return sensors;
}

void Nvml::read_remapping(Sensors& sensors) const {
    unsigned after_corrected = 0;
    unsigned after_uncorrected = 0;
    unsigned is_pending = 0;
    unsigned has_failed = 0;
    if (call("nvmlDeviceGetRemappedRows", device_, &after_corrected, &after_uncorrected, &is_pending,
             &has_failed)) {
        sensors.remapped_rows = int64_t{after_corrected} + after_uncorrected;
    } else if (call("nvmlDeviceGetRetiredPagesPendingStatus", device_, &is_pending)) {
        // Before Ampere. With no room for the list, this gives its length.
        call("nvmlDeviceGetRetiredPages", device_, 0, &after_corrected, nullptr);
        call("nvmlDeviceGetRetiredPages", device_, 1, &after_uncorrected, nullptr);
        sensors.remapped_rows = int64_t{after_corrected} + after_uncorrected;
    }
    sensors.is_remapping_pending = is_pending != 0;
    sensors.has_remapping_failed = has_failed != 0;
}

std::vector<NvLink> Nvml::nvlinks() const {
    nvml::FieldValue speed{.field = nvml::nvlink_mb_per_s};
    if (!call("nvmlDeviceGetFieldValues", device_, 1, &speed) || speed.status != 0) return {};
    std::vector<NvLink> links;
    for (unsigned link = 0; link < nvml::most_nvlinks; ++link) {
        if (number("nvmlDeviceGetNvLinkState", link) == 0) continue;
        nvml::PciInfo remote{};
        const bool is_direct = number("nvmlDeviceGetNvLinkRemoteDeviceType", link) != nvml::remote_switch &&
                               call("nvmlDeviceGetNvLinkRemotePciInfo_v2", device_, link, &remote);
        links.push_back({is_direct ? fmt::format("{}{:04x}:{:02x}:{:02x}.0", pci_resource, remote.domain,
                                                 remote.bus, remote.device)
                                   : "",
                         speed.value / 1e3});
    }
    return links;
}

unsigned long long Nvml::throttle_reasons() const {
    unsigned long long reasons = 0;
    call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons);
    return reasons;
}

bool Nvml::is_throttled() {
    if (now_s() - throttling_read_at_s_ < 0.01) return is_throttled_;
    const unsigned long long reasons = throttle_reasons();
    is_throttled_ = (reasons & (nvml::hardware_slowdown | nvml::thermal_slowdowns | nvml::power_brake)) != 0;
    if (!is_throttled_ && (reasons & nvml::power_cap) != 0) {
        // The cap is still given as a reason for a few tenths of a second after the clock is back.
        const unsigned top_mhz = number("nvmlDeviceGetMaxClockInfo", nvml::multiprocessors_clock);
        is_throttled_ = top_mhz == 0 || clock_mhz() < 0.98 * top_mhz;
    }
    throttling_read_at_s_ = now_s();
    return is_throttled_;
}

double Nvml::clock_mhz() const {
    return number("nvmlDeviceGetClockInfo", nvml::multiprocessors_clock);
}

EnergyCounter Nvml::energy_counter() const {
    const auto read = [this]() -> std::optional<double> {
        unsigned long long millijoules = 0;
        if (!call("nvmlDeviceGetTotalEnergyConsumption", device_, &millijoules)) return std::nullopt;
        return 1e-3 * static_cast<double>(millijoules);
    };
    if (library_ == nullptr)
        return {.absence =
                    "only NVIDIA's counters are known, and libnvidia-ml does not load or lacks this device"};
    if (is_partitioned() || !read())
        return {.absence = "NVML gives no energy count, as on GPUs before Volta and on parts of one"};
    return {.joules = read, .settling_s = 0.1, .window_s = 0.15};
}

bool Nvml::is_exclusive() const {
    return number("nvmlDeviceGetComputeMode") == nvml::exclusive_process;
}

bool Nvml::is_partitioned() const {
    unsigned now = 0;
    unsigned after_reset = 0;
    return call("nvmlDeviceGetMigMode", device_, &now, &after_reset) && now != 0;
}

std::optional<std::set<unsigned>> Nvml::processes() const {
    std::set<unsigned> all;
    for (const char* list :
         {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetGraphicsRunningProcesses_v3"}) {
        std::vector<nvml::Process> found(nvml::most_processes);
        unsigned count = nvml::most_processes;
        if (!call(list, device_, &count, found.data())) return std::nullopt;
        for (unsigned i = 0; i < count; ++i) all.insert(found.at(i).pid);
    }
    return all;
}

std::optional<bool> Nvml::is_any_busy(const std::set<unsigned>& processes) const {
    if (processes.empty()) return false;
    const auto since = std::chrono::system_clock::now().time_since_epoch() - nvml::longest_look_back;
    const unsigned long long since_us = std::chrono::duration_cast<std::chrono::microseconds>(since).count();
    std::vector<nvml::ProcessSample> samples(nvml::most_processes);
    unsigned count = nvml::most_processes;
    if (!call("nvmlDeviceGetProcessUtilization", device_, samples.data(), &count, since_us) || count == 0)
        return std::nullopt;
    samples.resize(count);
    return std::ranges::any_of(samples, [&](const nvml::ProcessSample& sample) {
        return sample.percent >= nvml::busy_percent && processes.contains(sample.pid);
    });
}

bool Nvml::was_busy_lately() const {
    std::array<unsigned, 2> percent{};  // of the time: with a kernel running, and with memory in use
    return call("nvmlDeviceGetUtilizationRates", device_, percent.data()) && percent[0] >= nvml::busy_percent;
}

bool Nvml::is_in_use() const {
    if (is_partitioned() || !was_busy_lately()) return false;
    // That may have been perfcal's last worker, which has gone from the list by now.
    if (const auto listed = processes()) {
        if (const auto is_busy = is_any_busy(*listed)) return *is_busy;
    }
    const auto end = std::chrono::steady_clock::now() + nvml::longest_look_back;
    while (was_busy_lately() && std::chrono::steady_clock::now() < end)
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return was_busy_lately();
}

}  // namespace perfcal
