#pragma once

#include <string>

#include "bench/worker/energy.h"

namespace perfcal {

/// What NVIDIA's management library says of one GPU. Without that library, every answer is empty or false.
class Nvml {
public:
    explicit Nvml(const std::string& pci_address);

    /// "580.178.04"
    std::string driver_version() const;

    /// The best that the GPU and its slot can do, such as "PCIe 5 x16"; the current state varies with load.
    std::string link() const;

    /// Asking takes longer than a short kernel's samples, so an answer stands for some milliseconds.
    bool is_throttled();
    double clock_mhz() const;

    /// Of the whole board. It refers to this object.
    EnergyCounter energy_counter() const;

    /// Whether another process is running work on it. Ask before this one has a context.
    bool is_in_use() const;

private:
    template <class... Args>
    bool call(const char* name, Args... args) const;

    void* library_;
    void* device_ = nullptr;
    double throttling_read_at_s_ = 0;
    bool is_throttled_ = false;
};

inline bool is_nvidia_card_in_use(const std::string& pci) {
    return Nvml(pci).is_in_use();
}

}  // namespace perfcal
