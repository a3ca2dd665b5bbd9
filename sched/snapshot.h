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

/// The series of one codelet on one device, oldest first.
using Group = std::vector<const SeriesResults*>;

/// By codelet, then by device.
std::vector<Group> group_series(const std::vector<SeriesResults>& all);

/// The series in which the record's code last failed on its stack, unless a later one passed at that size.
const SeriesResults* open_failure(const Group& group, const SeriesRecord& record);

struct VariantModel {
    std::string name;
    Configuration configuration;
    History history;
    std::string stale_reason;  ///< empty if it is current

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

    /// The fastest variant. One that has failed, is stale or was not measured this far is a last resort.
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
