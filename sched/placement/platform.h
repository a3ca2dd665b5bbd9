#pragma once

#include <functional>

#include "core/transfer.h"
#include "serve/snapshot.h"

namespace perfcal {

/// The curves that carry a task's data to a device and back.
struct Links {
    TransferKind to_device;
    TransferKind to_host;

    std::vector<std::string> names() const {
        return {std::string(name_of(to_device)), std::string(name_of(to_host))};
    }
};

inline constexpr Links pinned_links{TransferKind::h2d_pinned, TransferKind::d2h_pinned};
inline constexpr Links pageable_links{TransferKind::h2d_pageable, TransferKind::d2h_pageable};

/// The time of what cannot be done.
inline constexpr double never = std::numeric_limits<double>::infinity();

/// Has a bit for each memory.
using MemorySet = uint64_t;
inline constexpr size_t host_memory = 0;
inline constexpr size_t most_memories = 64;

constexpr MemorySet only(size_t memory) {
    return MemorySet{1} << memory;
}

/// Where a cache of so many slots keeps what it knows of these sizes.
inline size_t slot_of(std::span<const int64_t> sizes, size_t slots) {
    return (MeasuredTimes::hash_of(sizes) >> 32) * slots >> 32;
}

/// Devices, the hardware and memories that they use, and the links between those. For one thread at a time;
/// it does not follow a catalogue's reloads.
class Platform {
public:
    using Lookup = std::function<const DeviceModel*(std::string_view codelet, std::string_view device)>;

    struct Device {
        DeviceIdentity identity;
        size_t memory = host_memory;
        size_t hardware = 0;       ///< equal for devices that are the same hardware
        bool is_one_core = false;  ///< any other device takes all of its hardware
        Capacity capacity;         ///< of a memory of its own, as its link knows it
    };

    /// A channel carries one copy at a time. Each device's memory has one in and one out.
    struct Copy {
        size_t channel = 0;
        size_t to = host_memory;
        double time_us = 0;
    };

    struct Route {
        size_t from = host_memory;
        std::array<Copy, 2> steps;
        size_t step_count = 0;
        double time_us = never;

        std::span<const Copy> copies() const { return std::span(steps).first(step_count); }
    };

    /// Throws `Error` if there are too many.
    Platform(const std::vector<DeviceIdentity>& identities, const Lookup& lookup, const Links& links);

    const std::vector<Device>& devices() const { return devices_; }
    size_t memory_count() const { return memories_.size(); }
    size_t channel_count() const { return 2 * memories_.size(); }

    /// "to cuda0"
    std::string channel_name(size_t channel) const;

    /// Whether data can get to the model's device and back: an unmeasured link is not a free one.
    bool is_linked(size_t device, const DeviceModel& model) const;

    /// The quickest way to a memory that is not among those where the data is valid: direct, or through the
    /// host.
    Route route(MemorySet valid_on, size_t to, int64_t bytes) const;

    /// Whether that route can only be one copy from the host, which takes `from_host_us`.
    bool comes_from_host(MemorySet valid_on, size_t to) const {
        return (valid_on & only(host_memory)) != 0 && (valid_on & memories_[to].peers) == 0;
    }
    double from_host_us(size_t to, int64_t bytes) const { return memories_[to].from_host.time_us(bytes); }

    static size_t channel_into(size_t memory) { return 2 * memory; }
    static size_t channel_out_of(size_t memory) { return 2 * memory + 1; }

private:
    /// The times of one channel's copies to or from the host.
    class Link {
    public:
        explicit Link(const DeviceModel* own_model = nullptr) : model(own_model) {}

        double time_us(int64_t bytes) const {
            Recent& recent = recent_[slot_of({&bytes, 1}, recent_.size())];
            if (recent.bytes != bytes) recent = {bytes, predict_us(bytes)};
            return recent.time_us;
        }

        const DeviceModel* model;

    private:
        struct Recent {
            int64_t bytes = -1;
            double time_us = never;
        };

        double predict_us(int64_t bytes) const {
            bytes = std::max<int64_t>(bytes, 1);
            const auto prediction = model != nullptr ? model->predict({&bytes, 1}) : std::nullopt;
            return prediction ? prediction->estimate.time_us : never;
        }

        mutable std::array<Recent, 128> recent_;  ///< buffers repeat their sizes
    };

    struct Memory {
        std::string owner;
        Link from_host;
        Link to_host;
        std::vector<const VariantModel*> to_peers;  ///< by memory; null where there is no such link
        MemorySet peers = 0;                        ///< that have a link to this one
    };

    std::vector<Device> devices_;
    std::vector<Memory> memories_;
};

}  // namespace perfcal
