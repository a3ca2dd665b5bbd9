#include "bench/cuda/nvml.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>

namespace perfcal::cuda {

// Not every toolkit has nvml.h, so functions are called by name. Each returns 0 on success.
template <class... Args>
bool Nvml::call(const char* name, Args... args) const {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    return function != nullptr && reinterpret_cast<int (*)(Args...)>(function)(args...) == 0;
}

Nvml::Nvml(const std::string& pci_address) : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL)) {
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

bool Nvml::is_throttled() const {
    // The power cap, the hardware's slowdown, both thermal slowdowns and the power brake. The other
    // reasons are idleness and the administrator's settings.
    constexpr unsigned long long power_or_heat = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;
    unsigned long long reasons = 0;
    return call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons) &&
           (reasons & power_or_heat) != 0;
}

}  // namespace perfcal::cuda
