#pragma once

#include <map>
#include <optional>

#include "models/history.h"

namespace perfcal {

/// What the times mean. Times of different conditions are never pooled.
struct Conditions {
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    bool prefer_loaded = false;  ///< which to serve where a device has both a loaded and an idle model
};

struct VariantModel {
    std::string name;
    Configuration configuration;
    History history;
    std::string stale_reason;  ///< empty if it is current

    /// A failure on the same stack, at a size that no later run has passed.
    std::optional<Failure> open_failure;
};

struct Prediction {
    Estimate estimate;
    const VariantModel* variant = nullptr;
};

/// One codelet on one device.
struct DeviceModel {
    CodeletInfo codelet;
    DeviceIdentity device;
    std::string host;
    bool loaded = false;
    std::vector<VariantModel> variants;  ///< at least one

    /// The fastest variant; one that has failed, or was not measured this far, only if there is no other.
    Prediction predict(std::span<const int64_t> sizes) const;
};

/// The models that stored series give. It does not change once made, so any number of threads may read it.
///
/// For each codelet and device it serves one stack: this host's before another's, a current one before a
/// stale one, then the newest. All runs of that stack are pooled, so a quick one adds to a long one, and a
/// series that failed gives no times.
class Snapshot {
public:
    /// `series` are oldest first.
    Snapshot(const std::vector<SeriesResults>& series, const Conditions& conditions);

    const DeviceModel* find(std::string_view codelet, std::string_view device) const;

    /// One for each device that has the codelet.
    std::vector<const DeviceModel*> find_all(std::string_view codelet) const;

    /// By codelet, then by device.
    const std::vector<DeviceModel>& models() const { return models_; }

private:
    std::vector<DeviceModel> models_;
};

}  // namespace perfcal
