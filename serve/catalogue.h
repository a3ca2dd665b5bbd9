#pragma once

#include <memory>
#include <mutex>

#include "serve/snapshot.h"

namespace perfcal {

/// One codelet on one device, from one reading of the database to the next.
class LiveModel {
public:
    /// Null once the database no longer serves it. What it points to lives as long as the catalogue.
    const DeviceModel* current() const { return current_.load(std::memory_order_acquire); }

    /// Keeps the latest times of each band until they are stored.
    void observe(const VariantModel& variant, std::span<const int64_t> sizes, double time_us) const;

private:
    friend class Catalogue;

    /// A ring.
    struct Latest {
        std::vector<ObservedTime> times;
        size_t oldest = 0;
    };
    using Inbox = std::map<std::pair<const VariantModel*, size_t>, Latest>;

    std::atomic<const DeviceModel*> current_ = nullptr;
    mutable std::mutex inbox_mutex_;
    mutable Inbox inbox_;
};

/// A database's models of what tasks cost a runtime, read without their samples. Any thread may call
/// anything.
///
/// A reader takes no lock and leaves no trace, so nothing can tell when a replaced model is out of use: it
/// stays until the catalogue ends. Only a new calibration or stack replaces one; corrections change in place.
class Catalogue {
public:
    /// Throws `Error`. A missing file reads as an empty one.
    explicit Catalogue(const std::filesystem::path& path, Cache cache = Cache::warm,
                       Clock clock = Clock::host);

    /// Throws `Error`, and then changes nothing.
    void reload();

    /// Writes the observations that are waiting. Throws `Error`, and then keeps them.
    void store_observations();

    /// With `under_load`, as measured with every other core busy, where it has been. Null if there is none.
    const LiveModel* find(std::string_view codelet, std::string_view device, bool under_load) const;

    /// What a task runtime should expect: the current model, under load.
    const DeviceModel* for_runtime(std::string_view codelet, std::string_view device) const;

    /// Each model once: by codelet, then by device, an idle one before a loaded one.
    std::vector<const DeviceModel*> models() const;

    /// For each device that has a model, by id: its newest.
    std::vector<const DeviceModel*> devices() const;

    /// The measured machine's; this one's if every time was imported.
    Topology topology() const;

    /// Changes with each reload.
    uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

    const std::filesystem::path& path() const { return path_; }

private:
    using Place = std::pair<std::string, std::string>;  // codelet and device

    /// Idle, then under load.
    template <class T>
    using ByLoad = std::array<T, 2>;

    std::map<Place, ByLoad<std::unique_ptr<Snapshot>>> read() const;
    const DeviceModel* adopt(std::unique_ptr<Snapshot> fresh, const DeviceModel* current);

    std::filesystem::path path_;
    Cache cache_;
    Clock clock_;
    std::atomic<uint64_t> generation_ = 0;
    mutable std::mutex mutex_;  ///< guards the members below, and is never held while the disk is used
    std::map<Place, ByLoad<LiveModel>> live_;
    std::vector<std::unique_ptr<Snapshot>> snapshots_;
};

}  // namespace perfcal
