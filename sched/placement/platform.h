#pragma once

#include <functional>
#include <utility>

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

    /// Whether that route is one copy from the host, whichever memory it leads to.
    bool comes_from_host(MemorySet valid_on) const {
        return (valid_on & only(host_memory)) != 0 && (valid_on & with_peers_) == 0;
    }

    /// The time of that copy to each memory, until the next call. Buffers repeat their sizes, so it is kept.
    std::span<const double> from_host_us(int64_t bytes) const {
        const size_t slot = slot_of({&bytes, 1}, recent_bytes_.size());
        const auto row = std::span(recent_us_).subspan(slot * memory_count(), memory_count());
        if (std::exchange(recent_bytes_[slot], bytes) != bytes) {
            for (size_t to = 1; to < row.size(); ++to) row[to] = time_of(memories_[to].from_host, bytes);
        }
        return row;
    }

    static size_t channel_into(size_t memory) { return 2 * memory; }
    static size_t channel_out_of(size_t memory) { return 2 * memory + 1; }

private:
    static double time_of(const DeviceModel* link, int64_t bytes) {
        bytes = std::max<int64_t>(bytes, 1);
        const auto prediction = link != nullptr ? link->predict({&bytes, 1}) : std::nullopt;
        return prediction ? prediction->estimate.time_us : never;
    }

    /// One of `from_host_us`, without the cost of the others.
    double kept_or_new_us(size_t to, int64_t bytes) const {
        const size_t slot = slot_of({&bytes, 1}, recent_bytes_.size());
        return recent_bytes_[slot] == bytes ? recent_us_[slot * memory_count() + to]
                                            : time_of(memories_[to].from_host, bytes);
    }

    struct Memory {
        std::string owner;
        const DeviceModel* from_host = nullptr;
        const DeviceModel* to_host = nullptr;
        std::vector<const VariantModel*> to_peers;  ///< by memory; null where there is no such link
    };

    std::vector<Device> devices_;
    std::vector<Memory> memories_;
    MemorySet with_peers_ = 0;  ///< those that have a link to another device's
    mutable std::vector<int64_t> recent_bytes_ = std::vector<int64_t>(1024, -1);
    mutable std::vector<double> recent_us_;
};

}  // namespace perfcal
