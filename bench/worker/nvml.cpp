#include "bench/worker/nvml.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>

#include "core/stopwatch.h"

namespace perfcal {

constexpr int multiprocessors_clock = 1;

// Not every toolkit has nvml.h, so functions are called by name. Each returns 0 on success.
template <class... Args>
bool Nvml::call(const char* name, Args... args) const {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    return function != nullptr && reinterpret_cast<int (*)(Args...)>(function)(args...) == 0;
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

std::string Nvml::link() const {
    unsigned generation = 0;
    unsigned width = 0;
    const bool is_known = call("nvmlDeviceGetMaxPcieLinkGeneration", device_, &generation) &&
                          call("nvmlDeviceGetMaxPcieLinkWidth", device_, &width);
    return is_known ? fmt::format("PCIe {} x{}", generation, width) : "";
}

bool Nvml::is_throttled() {
    if (now_s() - throttling_read_at_s_ < 0.01) return is_throttled_;
    // The hardware's slowdown, both thermal slowdowns and the power brake. The other reasons, but for the
    // power cap, are idleness and the administrator's settings.
    constexpr unsigned long long slowdowns = 0x8 | 0x20 | 0x40 | 0x80;
    constexpr unsigned long long power_cap = 0x4;
    unsigned long long reasons = 0;
    call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons);
    // The cap is still given as a reason for a few tenths of a second after the clock is back.
    unsigned top_mhz = 0;
    is_throttled_ = (reasons & slowdowns) != 0 ||
                    ((reasons & power_cap) != 0 &&
                     (!call("nvmlDeviceGetMaxClockInfo", device_, multiprocessors_clock, &top_mhz) ||
                      clock_mhz() < 0.98 * top_mhz));
    throttling_read_at_s_ = now_s();
    return is_throttled_;
}

double Nvml::clock_mhz() const {
    unsigned megahertz = 0;
    call("nvmlDeviceGetClockInfo", device_, multiprocessors_clock, &megahertz);
    return megahertz;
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
    if (!read())
        return {.absence = "NVML gives no energy count, as on GPUs before Volta and on parts of one"};
    return {.joules = read, .settling_s = 0.1, .window_s = 0.15};
}

bool Nvml::is_in_use() const {
    // Utilisation looks back up to a second, to when perfcal's last worker may have been the user. With no
    // room for the list, these calls succeed only if it is empty.
    unsigned room = 0;
    if (call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &room, nullptr) &&
        call("nvmlDeviceGetGraphicsRunningProcesses_v3", device_, &room, nullptr)) {
        return false;
    }
    std::array<unsigned, 2> percent{};  // of the time: with a kernel running, and with memory in use
    return call("nvmlDeviceGetUtilizationRates", device_, percent.data()) && percent[0] >= 10;
}

}  // namespace perfcal
