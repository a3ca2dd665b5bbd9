#pragma once

#include <set>
#include <string>

#include "bench/worker/energy.h"
#include "core/rating.h"

namespace perfcal {

/// What NVIDIA's management library says of one GPU. Without that library, every answer is empty or false.
class Nvml {
public:
    explicit Nvml(const std::string& pci_address);

    /// "580.178.04"
    std::string driver_version() const;

    /// Its link and its memory bus.
    Rating rating() const;

    Sensors sensors() const;

    /// Asking takes longer than a short kernel's samples, so an answer stands for some milliseconds. NVML
    /// itself may learn of throttling a few tenths of a second late.
    bool is_throttled();
    double clock_mhz() const;

    /// Of the whole board. It refers to this object.
    EnergyCounter energy_counter() const;

    /// Whether another process is running work on it. Ask before this one has a context.
    bool is_in_use() const;

    /// Whether it takes one process at a time.
    bool is_exclusive() const;

    /// Whether MIG has split it. What NVML says of its work and its memory is then of all the parts.
    bool is_partitioned() const;

private:
    template <class... Args>
    bool call(const char* name, Args... args) const;

    /// What a function gives through its last parameter, after the device and these; 0 if it fails.
    template <class... Args>
    unsigned number(const char* name, Args... args) const;

    /// Nothing if NVML does not tell.
    std::optional<std::set<unsigned>> processes() const;
    std::optional<bool> is_any_busy(const std::set<unsigned>& processes) const;

    bool was_busy_lately() const;
    unsigned long long throttle_reasons() const;
    std::vector<NvLink> nvlinks() const;
    void read_remapping(Sensors& sensors) const;

    void* library_;
    void* device_ = nullptr;
    double throttling_read_at_s_ = 0;
    bool is_throttled_ = false;
};

/// Data moves on both edges of the clock.
inline double bus_gb_per_s(int bits, double clock_mhz) {
    return 2 * clock_mhz * bits / 8e3;
}

inline bool is_nvidia_card_in_use(const std::string& pci) {
    return Nvml(pci).is_in_use();
}

}  // namespace perfcal
